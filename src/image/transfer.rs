//! Transfers between images and the host.

use std::{ffi::c_void, sync::Arc};

use super::{Image, ImageKind, Pixel, region::Region};
use crate::{
    error::Result,
    event::Event,
    ffi::sys,
    memory::{HostMemory, HostMemoryMut, Pending, Window, check_lengths, filled_vec},
    queue::Queue,
    runtime::{Command, Completion, Fence, enqueue},
};

#[derive(Clone, Copy)]
enum Direction {
    Read,
    Write,
}

/// The host's side of a transfer. The numbers are in bytes, and a pitch of 0 means no gaps.
#[derive(Clone, Copy, Default)]
struct Layout {
    offset: usize,
    row_pitch: usize,
    slice_pitch: usize,
}

impl<P: Pixel, K: ImageKind> Image<P, K> {
    /// Waits for earlier writes, and copies the pixels into a new vector.
    pub fn to_vec(&self, queue: &Queue) -> Result<Vec<P::Value>> {
        // SAFETY: the read blocks, and writes as many pixels as the vector has room for.
        unsafe {
            filled_vec(self.pixel_count(), |bytes| {
                self.transfer_whole(queue, Direction::Read, bytes.as_mut_ptr().cast())
            })
        }
    }

    /// Waits for earlier writes, and copies the pixels into `host`, which has their number.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read(&self, queue: &Queue, host: &mut [P::Value]) -> Result<()> {
        check_lengths("read", self.pixel_count(), host.len())?;
        // SAFETY: the lengths agree, and `host` is ours to write.
        unsafe { self.transfer_whole(queue, Direction::Read, host.as_mut_ptr().cast()) }
    }

    /// Overwrites the pixels with `host`, which has their number.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write(&mut self, queue: &Queue, host: &[P::Value]) -> Result<()> {
        check_lengths("write", host.len(), self.pixel_count())?;
        // SAFETY: the lengths agree, and `host` is only read.
        unsafe { self.transfer_whole(queue, Direction::Write, host.as_ptr().cast_mut().cast()) }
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
        let Some(layout) = Self::layout("destination", to, host, region)? else {
            return queue.state.admit(&[self.resource.read()]);
        };
        let host = host.as_mut_ptr().cast();
        // SAFETY: the window lies within `host`, which is ours to write while the call blocks.
        unsafe { self.transfer(queue, Direction::Read, region, host, layout, Completion::Blocking) }
            .map(drop)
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
        let Some(layout) = Self::layout("source", from, host, region)? else {
            return queue.state.admit(&[self.resource.write()]);
        };
        let host = host.as_ptr().cast_mut().cast();
        // SAFETY: the window lies within `host`, which is only read while the call blocks.
        unsafe {
            self.transfer(queue, Direction::Write, region, host, layout, Completion::Blocking)
        }
        .map(drop)
    }

    /// Starts a [`read`](Self::read) into memory that the result owns until it is done.
    pub fn start_read<H>(&self, queue: &Queue, host: H) -> Result<Pending<H>>
    where
        H: HostMemoryMut<Element = P::Value>,
    {
        check_lengths("read", self.pixel_count(), host.len())?;
        // SAFETY: the lengths agree, and `Pending` keeps the memory until the event has ended.
        Pending::new(host, |host| unsafe {
            self.start(queue, Direction::Read, host.as_mut_ptr().cast())
        })
    }

    /// Starts a [`write`](Self::write) from memory that the result owns until it is done.
    pub fn start_write<H>(&mut self, queue: &Queue, host: H) -> Result<Pending<H>>
    where
        H: HostMemory<Element = P::Value>,
    {
        check_lengths("write", host.len(), self.pixel_count())?;
        // SAFETY: the lengths agree, and `Pending` keeps the memory until the event has ended.
        Pending::new(host, |host| unsafe {
            self.start(queue, Direction::Write, host.as_ptr().cast_mut().cast())
        })
    }

    /// Checks that the rectangle fits in `window` of `host`. `None` if it is empty.
    fn layout(
        side: &'static str,
        window: Window,
        host: &[P::Value],
        region: Region,
    ) -> Result<Option<Layout>> {
        let side = window.side::<P::Value>(side, 0, size_of_val(host), region.size)?;
        Ok(side.map(|side| Layout {
            offset: side.origin[0]
                + side.origin[1] * side.row_pitch
                + side.origin[2] * side.slice_pitch,
            row_pitch: side.row_pitch,
            slice_pitch: match K::CODE {
                sys::CL_MEM_OBJECT_IMAGE2D_ARRAY | sys::CL_MEM_OBJECT_IMAGE3D => side.slice_pitch,
                // Each of its rows is a slice.
                sys::CL_MEM_OBJECT_IMAGE1D_ARRAY => side.row_pitch,
                _ => 0,
            },
        }))
    }

    #[inline]
    unsafe fn transfer_whole(
        &self,
        queue: &Queue,
        direction: Direction,
        host: *mut c_void,
    ) -> Result<()> {
        // SAFETY: the caller gives room for all the pixels, and the call blocks.
        unsafe {
            self.transfer(
                queue,
                direction,
                self.whole(),
                host,
                Layout::default(),
                Completion::Blocking,
            )
        }
        .map(drop)
    }

    unsafe fn start(
        &self,
        queue: &Queue,
        direction: Direction,
        host: *mut c_void,
    ) -> Result<Event> {
        // SAFETY: the caller gives room for all the pixels, until the event has ended.
        let fence = unsafe {
            self.transfer(
                queue,
                direction,
                self.whole(),
                host,
                Layout::default(),
                Completion::Fenced,
            )?
        };
        let fence = fence.expect("a fenced command has a fence");
        // An error would tell the caller that its memory is free. The wait flushes again.
        let _ = fence.flush();
        Ok(Event::new(&queue.state.context, fence))
    }

    /// # Safety
    ///
    /// `host` must hold the region, which is not empty, in this layout until the command has ended.
    /// To write, the caller must have `&mut self`.
    #[inline]
    unsafe fn transfer(
        &self,
        queue: &Queue,
        direction: Direction,
        region: Region,
        host: *mut c_void,
        layout: Layout,
        completion: Completion,
    ) -> Result<Option<Arc<Fence>>> {
        let (label, access) = match direction {
            Direction::Read => ("read image", self.resource.read()),
            Direction::Write => ("write image", self.resource.write()),
        };
        let (image, origin, size) = (self.as_raw(), region.origin.as_ptr(), region.size.as_ptr());
        let (host, row, slice) =
            (host.wrapping_byte_add(layout.offset), layout.row_pitch, layout.slice_pitch);
        // SAFETY: the region lies within the image, and the caller vouches for `host`.
        queue.state.submit(Command::new(label, &[access]).completion(completion), |s| unsafe {
            match direction {
                Direction::Read => enqueue!(
                    s.clEnqueueReadImage(image, s.blocking, origin, size, row, slice, host)
                ),
                Direction::Write => enqueue!(
                    s.clEnqueueWriteImage(image, s.blocking, origin, size, row, slice, host)
                ),
            }
        })
    }
}
