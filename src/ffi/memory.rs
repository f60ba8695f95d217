//! The calls on buffers and pipes.
//!
//! A command that touches only memory objects is safe, since drivers refuse a range that lies
//! outside its object. One that touches the host's memory is not, unless it borrows that memory and
//! blocks.

use std::ptr::{null, null_mut};

use super::{EnqueueArgs, Handle, Raw, enqueue, kind, query, sys};
use crate::error::Result;

type Memory = Handle<kind::Memory>;

/// Which way a transfer goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    /// From the host to a device.
    Upload,
    Download,
}

/// What the host does with mapped memory.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub(crate) enum MapAccess {
    Read = sys::CL_MAP_READ,
    ReadWrite = sys::CL_MAP_READ | sys::CL_MAP_WRITE,
    /// The mapping starts uninitialised.
    Overwrite = sys::CL_MAP_WRITE_INVALIDATE_REGION,
}

/// Where a rectangle lies in linear memory. `origin[0]` and the pitches are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct RectLayout {
    pub(crate) origin: [usize; 3],
    pub(crate) row_pitch: usize,
    pub(crate) slice_pitch: usize,
}

impl RectLayout {
    /// The byte at `corner` of the rectangle.
    pub(crate) fn offset_of(&self, corner: [usize; 3]) -> usize {
        let [x, y, z] = [0, 1, 2].map(|d| self.origin[d] + corner[d]);
        x + y * self.row_pitch + z * self.slice_pitch
    }
}

/// Memory that a command maps for the host.
#[derive(Clone, Copy)]
pub(crate) struct Mapping {
    /// `None` for shared virtual memory.
    pub(super) object: Option<Raw>,
    pub(crate) start: Raw,
}

impl Handle<kind::Context> {
    /// The contents are uninitialised.
    pub(crate) fn create_buffer(&self, flags: u64, bytes: usize) -> Result<Memory> {
        let api = self.api();
        // SAFETY: the driver gets no host memory, and the new reference is ours.
        unsafe { Ok(Handle::own(api, api.clCreateBuffer(self.raw(), flags, bytes, null_mut())?)) }
    }

    pub(crate) fn create_buffer_with(&self, flags: u64, contents: &[u8]) -> Result<Memory> {
        let (api, flags) = (self.api(), flags | sys::CL_MEM_COPY_HOST_PTR);
        let (host, bytes) = (contents.as_ptr().cast_mut().cast(), contents.len());
        // SAFETY: the driver only reads `contents`, during the call. The new reference is ours.
        unsafe { Ok(Handle::own(api, api.clCreateBuffer(self.raw(), flags, bytes, host)?)) }
    }

    /// A buffer whose memory is the host's `bytes` bytes at `start`.
    ///
    /// # Safety
    ///
    /// They must be valid until the buffer's last command has ended, and be left to it if
    /// `writable`. Otherwise no command may write the buffer.
    pub(crate) unsafe fn create_buffer_over(
        &self,
        start: Raw,
        bytes: usize,
        writable: bool,
    ) -> Result<Memory> {
        let read_only = sys::CL_MEM_READ_ONLY | sys::CL_MEM_HOST_READ_ONLY;
        let access = if writable { sys::CL_MEM_READ_WRITE } else { read_only };
        let (api, flags) = (self.api(), access | sys::CL_MEM_USE_HOST_PTR);
        // SAFETY: the caller's promise, and the new reference is ours.
        unsafe { Ok(Handle::own(api, api.clCreateBuffer(self.raw(), flags, bytes, start.0)?)) }
    }

    /// Needs devices with pipes.
    pub(crate) fn create_pipe(&self, packet_size: u32, capacity: u32) -> Result<Memory> {
        let api = self.api();
        // SAFETY: the context is alive, and the new reference is ours.
        unsafe {
            Ok(Handle::own(api, api.clCreatePipe(self.raw(), 0, packet_size, capacity, null())?))
        }
    }
}

impl Memory {
    /// Another reference to the same object.
    #[cfg(feature = "algorithms")]
    pub(crate) fn try_clone(&self) -> Result<Self> {
        // SAFETY: we hold a reference, so the object is alive.
        unsafe { Self::retain(self.api(), self.raw()) }
    }

    pub(crate) fn create_sub_buffer(&self, origin: usize, size: usize) -> Result<Self> {
        let (api, region) = (self.api(), sys::cl_buffer_region { origin, size });
        let (kind, region) = (sys::CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: `region` is what `kind` calls for, and the new reference is ours.
        unsafe { Ok(Self::own(api, api.clCreateSubBuffer(self.raw(), 0, kind, region)?)) }
    }

    pub(crate) fn pipe_info(&self, name: u32) -> Result<u32> {
        // SAFETY: we hold a reference, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api().clGetPipeInfo(self.raw(), name, size, value, needed)
        })
    }
}

impl EnqueueArgs<'_> {
    /// Reads or writes `bytes` bytes of `buffer` from `offset`.
    ///
    /// # Safety
    ///
    /// Until the command has ended, `host` must be readable for that length, and for a download
    /// also writable and left alone.
    #[inline]
    pub(crate) unsafe fn transfer_buffer(
        self,
        direction: Direction,
        buffer: &Memory,
        offset: usize,
        bytes: usize,
        host: *mut u8,
    ) -> Result<()> {
        let (buffer, blocking, host) = (buffer.raw(), self.blocking, host.cast());
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::Upload => {
                    enqueue!(self.clEnqueueWriteBuffer(buffer, blocking, offset, bytes, host))
                }
                Direction::Download => {
                    enqueue!(self.clEnqueueReadBuffer(buffer, blocking, offset, bytes, host))
                }
            }
        }
    }

    /// Fills `host` from the start of `buffer`. It always blocks.
    pub(crate) fn read_buffer(mut self, buffer: &Memory, host: &mut [u8]) -> Result<()> {
        self.blocking = sys::CL_TRUE;
        // SAFETY: `host` has that length, and is borrowed until the command has ended.
        unsafe {
            self.transfer_buffer(Direction::Download, buffer, 0, host.len(), host.as_mut_ptr())
        }
    }

    /// Reads or writes a rectangle of `size`, whose width is in bytes.
    ///
    /// # Safety
    ///
    /// As for [`transfer_buffer`](Self::transfer_buffer), with the host's side of the rectangle.
    pub(crate) unsafe fn transfer_buffer_rect(
        self,
        direction: Direction,
        (buffer, a): (&Memory, RectLayout),
        (host, b): (*mut u8, RectLayout),
        size: [usize; 3],
    ) -> Result<()> {
        macro_rules! call {
            ($function:ident) => {
                enqueue!(self.$function(
                    buffer.raw(),
                    self.blocking,
                    a.origin.as_ptr(),
                    b.origin.as_ptr(),
                    size.as_ptr(),
                    a.row_pitch,
                    a.slice_pitch,
                    b.row_pitch,
                    b.slice_pitch,
                    host.cast()
                ))
            };
        }
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::Upload => call!(clEnqueueWriteBufferRect),
                Direction::Download => call!(clEnqueueReadBufferRect),
            }
        }
    }

    /// The pattern's length must be a power of two up to 128, or the driver refuses.
    pub(crate) fn fill_buffer(
        self,
        buffer: &Memory,
        offset: usize,
        bytes: usize,
        pattern: &[u8],
    ) -> Result<()> {
        let (start, width) = (pattern.as_ptr().cast(), pattern.len());
        // SAFETY: the driver copies the pattern.
        unsafe { enqueue!(self.clEnqueueFillBuffer(buffer.raw(), start, width, offset, bytes)) }
    }

    pub(crate) fn copy_buffer(
        self,
        (from, from_offset): (&Memory, usize),
        (to, to_offset): (&Memory, usize),
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: both buffers are alive.
        unsafe {
            enqueue!(self.clEnqueueCopyBuffer(from.raw(), to.raw(), from_offset, to_offset, bytes))
        }
    }

    /// Copies a rectangle of `size`, whose width is in bytes.
    pub(crate) fn copy_buffer_rect(
        self,
        (from, a): (&Memory, RectLayout),
        (to, b): (&Memory, RectLayout),
        size: [usize; 3],
    ) -> Result<()> {
        // SAFETY: both buffers are alive, and each array has three sizes.
        unsafe {
            enqueue!(self.clEnqueueCopyBufferRect(
                from.raw(),
                to.raw(),
                a.origin.as_ptr(),
                b.origin.as_ptr(),
                size.as_ptr(),
                a.row_pitch,
                a.slice_pitch,
                b.row_pitch,
                b.slice_pitch
            ))
        }
    }

    pub(crate) fn map_buffer(
        self,
        buffer: &Memory,
        offset: usize,
        bytes: usize,
        access: MapAccess,
    ) -> Result<Mapping> {
        let (buffer, flags) = (buffer.raw(), access as u64);
        // SAFETY: the buffer is alive.
        let start = unsafe {
            enqueue!(self.clEnqueueMapBuffer(buffer, self.blocking, flags, offset, bytes))?
        };
        Ok(Mapping { object: Some(Raw(buffer)), start: Raw(start) })
    }

    /// # Safety
    ///
    /// The memory must be alive and still mapped, and the mapping out of use when the command runs.
    pub(crate) unsafe fn unmap(self, mapping: Mapping) -> Result<()> {
        let start = mapping.start.0;
        // SAFETY: the caller's promise.
        unsafe {
            match mapping.object {
                Some(Raw(object)) => enqueue!(self.clEnqueueUnmapMemObject(object, start)),
                None => enqueue!(self.clEnqueueSVMUnmap(start)),
            }
        }
    }
}
