//! The command that runs a host function.

use std::{ffi::c_void, ptr::null};

use super::{EnqueueArgs, enqueue};
use crate::error::Result;

impl EnqueueArgs<'_> {
    /// Enqueues a call of `function` with the driver's copy of `block`, which may not be aligned.
    ///
    /// # Safety
    ///
    /// That call must be sound on any thread, at the time when the command runs.
    pub(crate) unsafe fn native_kernel(
        self,
        function: unsafe extern "system" fn(*mut c_void),
        block: &mut [u8],
    ) -> Result<()> {
        let (function, start, size) = (function as *const (), block.as_mut_ptr(), block.len());
        // SAFETY: the driver copies the block before it returns. The caller vouches for the rest.
        unsafe {
            enqueue!(self.clEnqueueNativeKernel(function, start.cast(), size, 0, null(), null()))
        }
    }
}
