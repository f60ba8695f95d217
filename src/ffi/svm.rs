//! The calls on shared virtual memory, which need devices that have it.

use super::{EnqueueArgs, Handle, Mapping, Raw, enqueue, kind, sys};
use crate::error::{Error, Result};

impl Handle<kind::Context> {
    /// Uninitialised memory, aligned for the devices' largest vector.
    pub(crate) fn svm_alloc(&self, flags: u64, bytes: usize) -> Result<Raw> {
        // SAFETY: the context is alive.
        let start = unsafe { self.api().clSVMAlloc(self.raw(), flags, bytes, 0)? };
        if start.is_null() {
            return Err(Error::from_call("clSVMAlloc", sys::CL_MEM_OBJECT_ALLOCATION_FAILURE));
        }
        Ok(Raw(start))
    }

    /// # Safety
    ///
    /// `start` must be an allocation of this context, which nothing uses any more.
    pub(crate) unsafe fn svm_free(&self, start: Raw) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.api().clSVMFree(self.raw(), start.0) }
    }
}

impl EnqueueArgs<'_> {
    /// Either side may be shared memory or the host's own.
    ///
    /// # Safety
    ///
    /// The ranges must be apart, and valid until the command has ended.
    pub(crate) unsafe fn svm_copy(self, from: *const u8, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { enqueue!(self.clEnqueueSVMMemcpy(self.blocking, to.cast(), from.cast(), bytes)) }
    }

    /// # Safety
    ///
    /// The range must be shared memory that is the command's to write until it has ended.
    pub(crate) unsafe fn svm_fill(self, start: Raw, bytes: usize, pattern: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise, and the driver copies the pattern.
        unsafe {
            enqueue!(self.clEnqueueSVMMemFill(
                start.0,
                pattern.as_ptr().cast(),
                pattern.len(),
                bytes
            ))
        }
    }

    /// Maps a range for reading and writing.
    ///
    /// # Safety
    ///
    /// The range must be shared memory that is valid until it is unmapped.
    pub(crate) unsafe fn svm_map(self, start: Raw, bytes: usize) -> Result<Mapping> {
        let flags = sys::CL_MAP_READ | sys::CL_MAP_WRITE;
        // SAFETY: the caller's promise.
        unsafe { enqueue!(self.clEnqueueSVMMap(self.blocking, flags, start.0, bytes))? };
        Ok(Mapping { object: None, start })
    }
}
