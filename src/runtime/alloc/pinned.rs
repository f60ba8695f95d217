//! Page-locked host memory, which a device can reach at the full rate of the bus.

#![allow(unsafe_code)]

use std::{
    slice,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Acquire},
    },
};

use crate::{
    device::Device,
    error::Result,
    ffi::{self, EnqueueArgs, Handle, MapAccess, Mapping, kind, sys},
    runtime::{ContextState, RawQueue, means_out_of_memory},
};

const FLAGS: u64 = sys::CL_MEM_READ_WRITE | sys::CL_MEM_ALLOC_HOST_PTR;

/// OpenCL has no call that pins memory. The usual way is a host-side buffer that stays mapped.
pub(crate) struct PinnedBlock {
    mapping: Mapping,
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
        let memory = context.handle.create_buffer(FLAGS, bytes);
        match memory.and_then(|memory| Self::map(context, memory, bytes)) {
            Err(error) if means_out_of_memory(&error) => Ok(None),
            other => other.map(Some),
        }
    }

    /// A block of zeros whose [`words`](Self::words) show what kernels write to its
    /// [`memory`](Self::memory) with no command in between, if the devices can have one.
    pub(crate) fn written_by_kernels(context: &ContextState, bytes: usize) -> Result<Option<Self>> {
        // That such a buffer is the very memory that the card writes is known only on Linux.
        let is_nvidia = |device: &Device| {
            cfg!(target_os = "linux") && device.has_extension("cl_nv_create_buffer")
        };
        if !context.devices.iter().all(is_nvidia) {
            return Ok(None);
        }
        let memory =
            context.handle.create_nvidia_host_buffer(context.devices[0].platform().id, bytes);
        let Some(memory) = memory else { return Ok(None) };
        let block = Self::map(context, memory, bytes)?;
        // The device does the zeroing, which shows whether the mapping is a copy.
        // SAFETY: the block has this many bytes, and nothing else uses it yet.
        unsafe { block.start().write_bytes(0xFF, bytes) };
        let zeroed = EnqueueArgs::new(&block.queue.handle, false)
            .with_event(&[], |args| args.fill_buffer(&block.memory, 0, bytes, &[0]))
            .and_then(|event| block.queue.track(event).wait());
        let shared = zeroed.is_ok() && block.words().iter().all(|word| word.load(Acquire) == 0);
        Ok(shared.then_some(block))
    }

    /// `memory` is a new buffer of `bytes` bytes.
    fn map(context: &ContextState, memory: Handle<kind::Memory>, bytes: usize) -> Result<Self> {
        let queue = context.service_queue()?;
        if context.limits_waits() {
            // A CPU's threads may all be busy with a long kernel.
            context.poll_in_time(&*queue.marker()?)?;
        }
        let mapping = EnqueueArgs::new(&queue.handle, true).map_buffer(
            &memory,
            0,
            bytes,
            MapAccess::ReadWrite,
        )?;
        let block = Self { mapping, bytes, memory, queue };
        // Another thread's flush can make the map return early on some drivers.
        block.queue.finish().map(|()| block)
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.mapping.start.0.cast()
    }

    pub(crate) fn memory(&self) -> &Handle<kind::Memory> {
        &self.memory
    }

    /// The contents of a block that is [written by kernels](Self::written_by_kernels).
    pub(crate) fn words(&self) -> &[AtomicU64] {
        // SAFETY: a mapping is aligned for any scalar, and lasts as long as the block.
        unsafe { slice::from_raw_parts(self.start().cast(), self.bytes / size_of::<u64>()) }
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        let (queue, mapping) = (self.queue.clone(), self.mapping);
        ffi::clean_up(move || {
            // SAFETY: nothing borrows the mapping any more, and the memory is released afterwards.
            let unmapped = unsafe { EnqueueArgs::new(&queue.handle, false).unmap(mapping) };
            // Failures have been logged.
            let _ = unmapped.and_then(|()| queue.finish());
        });
    }
}
