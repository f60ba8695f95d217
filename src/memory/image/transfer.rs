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
    runtime::{HostRect, TrackedEvent, Transfer},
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
                let host = Self::packed(bytes.as_mut_ptr().cast(), region);
                self.transfer(queue, Download, region, Some(host))
            })
        }
    }

    /// Waits for earlier writes, and copies the pixels into `host`, which has their number.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read(&self, queue: &Queue, host: &mut [P::Value]) -> Result<()> {
        check_lengths("read", self.pixel_count(), host.len())?;
        let host = Self::packed(host.as_mut_ptr(), self.whole());
        // SAFETY: the lengths agree, and `host` is ours to write.
        unsafe { self.transfer(queue, Download, self.whole(), Some(host)) }
    }

    /// Overwrites the pixels with `host`, which has their number.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write(&mut self, queue: &Queue, host: &[P::Value]) -> Result<()> {
        check_lengths("write", host.len(), self.pixel_count())?;
        let host = Self::packed(host.as_ptr(), self.whole());
        // SAFETY: the lengths agree, and `host` is only read.
        unsafe { self.transfer(queue, Upload, self.whole(), Some(host)) }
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
        let host = Self::window("destination", &raw mut *host, to, region)?;
        // SAFETY: the window lies within `host`, which is ours to write while the call blocks.
        unsafe { self.transfer(queue, Download, region, host) }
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
        let host = Self::window("source", host, from, region)?;
        // SAFETY: the window lies within `host`, which is only read while the call blocks.
        unsafe { self.transfer(queue, Upload, region, host) }
    }

    /// Starts a [`read`](Self::read) into memory that the result owns until it is done. An error
    /// hands back `host`.
    pub fn start_read<H>(&self, queue: &Queue, host: H) -> Result<Pending<H>, Refused<H>>
    where
        H: HostMemoryMut<Element = P::Value>,
    {
        Pending::new(queue, host, |host| {
            check_lengths("read", self.pixel_count(), host.len())?;
            let host = Self::packed(host.as_mut_ptr(), self.whole());
            // SAFETY: the lengths agree, and `Pending` keeps the memory until the event has ended.
            unsafe { self.start(queue, Download, self.whole(), Some(host)) }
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
            let host = Self::packed(host.as_ptr(), self.whole());
            // SAFETY: as in `start_read`, and `host` is only read.
            unsafe { self.start(queue, Upload, self.whole(), Some(host)) }
        })
    }

    /// Starts a [`read_rect`](Self::read_rect) into memory that the result owns until it is done.
    /// An error hands back `host`.
    pub fn start_read_rect<H: HostMemoryMut<Element = P::Value>>(
        &self,
        queue: &Queue,
        from: K::Size,
        host: H,
        to: Window,
        size: K::Size,
    ) -> Result<Pending<H>, Refused<H>> {
        Pending::new(queue, host, |host| {
            let region = self.region("source", from, size)?;
            let host = Self::window("destination", &raw mut **host, to, region)?;
            // SAFETY: the window lies within the memory, which `Pending` keeps until the end.
            unsafe { self.start(queue, Download, region, host) }
        })
    }

    /// Starts a [`write_rect`](Self::write_rect) from memory that the result owns until it is done.
    /// An error hands back `host`.
    pub fn start_write_rect<H: HostMemory<Element = P::Value>>(
        &mut self,
        queue: &Queue,
        to: K::Size,
        host: H,
        from: Window,
        size: K::Size,
    ) -> Result<Pending<H>, Refused<H>> {
        Pending::new(queue, host, |host| {
            let region = self.region("destination", to, size)?;
            let host = Self::window("source", &raw const **host, from, region)?;
            // SAFETY: as in `start_read_rect`, and the memory is only read.
            unsafe { self.start(queue, Upload, region, host) }
        })
    }

    /// The size of a region, with its width in bytes.
    fn size_in_bytes(Region { size: [width, height, depth], .. }: Region) -> [usize; 3] {
        [width * size_of::<P::Value>(), height, depth]
    }

    fn packed(start: *const P::Value, region: Region) -> HostRect {
        HostRect::packed(start.cast(), Self::size_in_bytes(region))
    }

    /// Checks that the rectangle fits in `window` of `host`. `None` if it is empty.
    fn window(
        side: &'static str,
        host: *const [P::Value],
        window: Window,
        region: Region,
    ) -> Result<Option<HostRect>> {
        let bytes = host.len() * size_of::<P::Value>();
        let layout = window.layout::<P::Value>(side, 0, bytes, region.size)?;
        Ok(layout.map(|layout| HostRect::within(host.cast(), layout, Self::size_in_bytes(region))))
    }

    /// # Safety
    ///
    /// As for [`Transfer::run`]. `host` is `None` if the region is empty. To upload, the caller must
    /// have `&mut self`.
    #[inline]
    unsafe fn transfer(
        &self,
        queue: &Queue,
        direction: Direction,
        region: Region,
        host: Option<HostRect>,
    ) -> Result<()> {
        let Some(host) = host else { return queue.state.prepare_access(&[self.resource.read()]) };
        // SAFETY: the caller's promise.
        self.with_transfer(direction, region, host, |transfer| unsafe {
            transfer.run(&queue.state)
        })
    }

    /// # Safety
    ///
    /// As for [`transfer`](Self::transfer), until the event has ended.
    unsafe fn start(
        &self,
        queue: &Queue,
        direction: Direction,
        region: Region,
        host: Option<HostRect>,
    ) -> Result<Arc<TrackedEvent>> {
        let queue = &queue.state;
        let Some(host) = host else {
            return queue.prepare_access(&[self.resource.read()]).and_then(|()| queue.marker());
        };
        // SAFETY: the caller's promise.
        self.with_transfer(direction, region, host, |transfer| unsafe { transfer.start(queue) })
    }

    #[inline]
    fn with_transfer<R>(
        &self,
        direction: Direction,
        region: Region,
        host: HostRect,
        submit: impl FnOnce(Transfer<'_>) -> R,
    ) -> R {
        let (label, access) = match direction {
            Download => ("read image", self.resource.read()),
            Upload => ("write image", self.resource.write()),
        };
        let element = size_of::<P::Value>();
        let in_pixels = |[x, y, z]: [usize; 3]| [x / element, y, z];
        submit(Transfer {
            label,
            direction,
            access,
            host,
            element,
            enqueue: &|args, corner, host| {
                let origin = [0, 1, 2].map(|d| region.origin[d] + in_pixels(corner)[d]);
                let part = Region { origin, size: in_pixels(host.size) };
                // SAFETY: a transfer gives memory that lasts until the command has ended.
                unsafe { args.transfer_image(direction, &self.memory, part, Self::pixels(host)) }
            },
        })
    }

    fn pixels(host: HostRect) -> HostPixels {
        let [width, height, _] = host.size;
        let is_packed = [host.row_pitch, host.slice_pitch] == [width, width * height];
        let [row_pitch, slice_pitch] = match K::CODE {
            _ if is_packed => [0, 0],
            sys::CL_MEM_OBJECT_IMAGE2D_ARRAY | sys::CL_MEM_OBJECT_IMAGE3D => {
                [host.row_pitch, host.slice_pitch]
            }
            // Each of its rows is a slice.
            sys::CL_MEM_OBJECT_IMAGE1D_ARRAY => [host.row_pitch; 2],
            _ => [host.row_pitch, 0],
        };
        HostPixels { start: host.start(), row_pitch, slice_pitch }
    }
}
