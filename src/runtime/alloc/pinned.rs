//! Page-locked host memory, which a device can reach at the full rate of the bus.

use std::{
    ptr::{null, null_mut},
    sync::Arc,
};

use crate::{
    error::Result,
    ffi::{self, Handle, Raw, kind, sys},
    runtime::{ContextState, RawQueue, means_out_of_memory},
};

/// OpenCL has no call that pins memory. The custom is a host-side buffer that stays mapped.
pub(crate) struct PinnedBlock {
    start: Raw,
    pub(crate) bytes: usize,
    memory: Handle<kind::Memory>,
    queue: Arc<RawQueue>,
}

impl PinnedBlock {
    /// The contents are uninitialised. `bytes` must not be 0.
    pub(crate) fn new(context: &ContextState, bytes: usize) -> Result<Self> {
        context.allocate_on_host(bytes, || Self::try_new(context, bytes))
    }

    /// `None` if memory has run out.
    pub(crate) fn try_new(context: &ContextState, bytes: usize) -> Result<Option<Self>> {
        if !context.may_allocate(bytes) {
            return Ok(None);
        }
        let api = context.handle.api();
        let flags = sys::CL_MEM_READ_WRITE | sys::CL_MEM_ALLOC_HOST_PTR;
        // SAFETY: the new reference is ours, to a buffer of this size that nothing else uses.
        let block = unsafe {
            api.clCreateBuffer(context.handle.raw(), flags, bytes, null_mut())
                .and_then(|raw| Self::map(context, Handle::own(api, raw), bytes))
        };
        match block {
            Err(error) if means_out_of_memory(&error) => Ok(None),
            other => other.map(Some),
        }
    }

    /// # Safety
    ///
    /// `memory` must be a buffer of this context with `bytes` bytes, which no command is using.
    pub(crate) unsafe fn map(
        context: &ContextState,
        memory: Handle<kind::Memory>,
        bytes: usize,
    ) -> Result<Self> {
        let queue = context.service_queue()?;
        let (api, q, raw) = (memory.api(), queue.handle.raw(), memory.raw());
        let access = sys::CL_MAP_READ | sys::CL_MAP_WRITE;
        // SAFETY: the mapping covers exactly the buffer.
        let start =
            unsafe { api.clEnqueueMapBuffer(q, raw, 1, access, 0, bytes, 0, null(), null_mut())? };
        let block = Self { start: Raw(start), bytes, memory, queue };
        // Another thread's flush can make the map return early on some drivers.
        block.queue.finish().map(|()| block)
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.0.cast()
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        let (queue, memory, start) = (self.queue.clone(), Raw(self.memory.raw()), self.start);
        ffi::clean_up(move || {
            let (api, q, [Raw(memory), Raw(start)]) =
                (queue.handle.api(), queue.handle.raw(), [memory, start]);
            // SAFETY: this undoes the block's one mapping, which nothing borrows any more. The
            // memory is released afterwards.
            let unmapped =
                unsafe { api.clEnqueueUnmapMemObject(q, memory, start, 0, null(), null_mut()) };
            // Failures have been logged.
            let _ = unmapped.and_then(|()| queue.finish());
        });
    }
}
