//! Transfers between images and the host.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::{Image, ImageKind, Pixel};
use crate::{
    error::{Refused, Result},
    ffi::{
        Direction::{self, Download, Upload},
        HostPixels, Region, sys,
    },
    memory::{HostMemory, HostMemoryMut, Pending, Window, check_lengths, filled_vec},
    queue::Queue,
    runtime::{
        Command,
        Completion::{self, Blocking, WithEvent},
        TrackedEvent,
    },
};

impl<P: Pixel, K: ImageKind> Image<P, K> {
    /// Waits for earlier writes, and copies the pixels into a new vector.
    pub fn to_vec(&self, queue: &Queue) -> Result<Vec<P::Value>> {
        self.region_to_vec(queue, self.whole())
    }

    /// The region must not be empty.
    pub(super) fn region_to_vec(&self, queue: &Queue, region: Region) -> Result<Vec<P::Value>> {
        // SAFETY: the read blocks, and writes as many pixels as the vector has room for.
        unsafe {
            filled_vec(queue, region.pixels(), |bytes| {
                let host = HostPixels::packed(bytes.as_mut_ptr());
                self.transfer(queue, Download, region, host, Blocking).map(drop)
            })
        }
    }

    /// Waits for earlier writes, and copies the pixels into `host`, which has their number.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read(&self, queue: &Queue, host: &mut [P::Value]) -> Result<()> {
        check_lengths("read", self.pixel_count(), host.len())?;
        let host = HostPixels::packed(host.as_mut_ptr());
        // SAFETY: the lengths agree, and `host` is ours to write.
        unsafe { self.transfer(queue, Download, self.whole(), host, Blocking) }.map(drop)
    }

    /// Overwrites the pixels with `host`, which has their number.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write(&mut self, queue: &Queue, host: &[P::Value]) -> Result<()> {
        check_lengths("write", host.len(), self.pixel_count())?;
        let host = HostPixels::packed(host.as_ptr());
        // SAFETY: the lengths agree, and `host` is only read.
        unsafe { self.transfer(queue, Upload, self.whole(), host, Blocking) }.map(drop)
    }

    /// Copies the rectangle of `size` at `from` to the window `to` of `host`, and waits for that.
    pub fn read_rect(
        &self,
        queue: &Queue,
        from: K::Size,
        host: &mut [P::Value],
        to: Window,
        size: K::Size,
    ) -> Result<()> {
        let region = self.region("source", from, size)?;
        let Some(host) = Self::window("destination", &raw mut *host, to, region)? else {
            return queue.state.prepare_access(&[self.resource.read()]);
        };
        // SAFETY: the window lies within `host`, which is ours to write while the call blocks.
        unsafe { self.transfer(queue, Download, region, host, Blocking) }.map(drop)
    }

    /// Copies a rectangle of `size` from the window `from` of `host` to the pixels at `to`.
    pub fn write_rect(
        &mut self,
        queue: &Queue,
        to: K::Size,
        host: &[P::Value],
        from: Window,
        size: K::Size,
    ) -> Result<()> {
        let region = self.region("destination", to, size)?;
        let Some(host) = Self::window("source", host, from, region)? else {
            return queue.state.prepare_access(&[self.resource.write()]);
        };
        // SAFETY: the window lies within `host`, which is only read while the call blocks.
        unsafe { self.transfer(queue, Upload, region, host, Blocking) }.map(drop)
    }

    /// Starts a [`read`](Self::read) into memory that the result owns until it is done. An error
    /// hands back `host`.
    pub fn start_read<H>(&self, queue: &Queue, host: H) -> Result<Pending<H>, Refused<H>>
    where
        H: HostMemoryMut<Element = P::Value>,
    {
        Pending::new(queue, host, |host| {
            check_lengths("read", self.pixel_count(), host.len())?;
            // SAFETY: the lengths agree, and `Pending` keeps the memory until the event has ended.
            unsafe { self.start(queue, Download, HostPixels::packed(host.as_mut_ptr())) }
        })
    }

    /// Starts a [`write`](Self::write) from memory that the result owns until it is done. An error
    /// hands back `host`.
    pub fn start_write<H>(&mut self, queue: &Queue, host: H) -> Result<Pending<H>, Refused<H>>
    where
        H: HostMemory<Element = P::Value>,
    {
        Pending::new(queue, host, |host| {
            check_lengths("write", host.len(), self.pixel_count())?;
            // SAFETY: as in `start_read`, and `host` is only read.
            unsafe { self.start(queue, Upload, HostPixels::packed(host.as_ptr())) }
        })
    }

    /// Checks that the rectangle fits in `window` of `host`. `None` if it is empty.
    fn window(
        side: &'static str,
        host: *const [P::Value],
        window: Window,
        region: Region,
    ) -> Result<Option<HostPixels>> {
        let bytes = host.len() * size_of::<P::Value>();
        Ok(window.layout::<P::Value>(side, 0, bytes, region.size)?.map(|layout| HostPixels {
            start: host.cast::<u8>().cast_mut().wrapping_add(layout.offset_of([0; 3])),
            row_pitch: layout.row_pitch,
            slice_pitch: match K::CODE {
                sys::CL_MEM_OBJECT_IMAGE2D_ARRAY | sys::CL_MEM_OBJECT_IMAGE3D => layout.slice_pitch,
                // Each of its rows is a slice.
                sys::CL_MEM_OBJECT_IMAGE1D_ARRAY => layout.row_pitch,
                _ => 0,
            },
        }))
    }

    unsafe fn start(
        &self,
        queue: &Queue,
        direction: Direction,
        host: HostPixels,
    ) -> Result<Arc<TrackedEvent>> {
        // SAFETY: the caller gives room for all the pixels, until the event has ended.
        let event = unsafe { self.transfer(queue, direction, self.whole(), host, WithEvent)? };
        Ok(event.expect("the command was submitted with an event"))
    }

    /// # Safety
    ///
    /// `host` must hold the region, which is not empty, until the command has ended. To upload, the
    /// caller must have `&mut self`.
    #[inline]
    unsafe fn transfer(
        &self,
        queue: &Queue,
        direction: Direction,
        region: Region,
        host: HostPixels,
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        let (label, access) = match direction {
            Download => ("read image", self.resource.read()),
            Upload => ("write image", self.resource.write()),
        };
        // SAFETY: the caller vouches for `host`.
        queue.state.submit(
            Command::new(label, &[access])
                .bytes(region.pixels() * size_of::<P::Value>())
                .completion(completion),
            |args| unsafe { args.transfer_image(direction, &self.memory, region, host) },
        )
    }
}
