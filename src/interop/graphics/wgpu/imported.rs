//! Vulkan's memory, imported by OpenCL.

use std::sync::Arc;

use super::{
    super::{ExternalHandle, Shared},
    Transport,
    side::WgpuSide,
    vulkan::ExportedBuffer,
};
use crate::{element::Element, error::Result, logging::report, memory::Buffer, queue::Queue};

pub(super) struct Imported<T: Element> {
    /// Acquired during OpenCL's turn.
    shared: Shared<Buffer<T>>,
    exported: Arc<ExportedBuffer>,
}

impl<T: Element> Imported<T> {
    /// `None` if the two sides cannot share memory.
    pub(super) fn zeroed(queue: &Queue, wgpu: &WgpuSide, len: usize) -> Result<Option<Self>> {
        let (context, device) = (queue.context(), queue.device());
        let imports = context.devices().len() == 1
            && device.has_extension("cl_khr_external_memory_opaque_fd");
        let exported = match device.uuid()?.filter(|_| imports) {
            Some(uuid) => ExportedBuffer::new(wgpu, uuid)?,
            None => None,
        };
        let Some((exported, fd)) = exported else {
            report!(Info, "{device} cannot share memory with this wgpu device, so it is copied");
            return Ok(None);
        };
        let (handle, bytes) = (ExternalHandle::OpaqueFd(fd), exported.allocated_bytes);
        // SAFETY: the allocation is on this device, and is filled below before anything reads it.
        // `lend` and `take_back` keep the turns apart, and the buffer stays here.
        let mut shared = unsafe { Shared::import_buffer(context, handle, bytes, len)? };
        shared.take(queue)?;
        shared.memory.fill(queue, T::zeroed())?;
        Ok(Some(Self { shared, exported: Arc::new(exported) }))
    }
}

impl<T: Element> Transport<T> for Imported<T> {
    fn buffer(&mut self) -> &mut Buffer<T> {
        &mut self.shared.memory
    }

    fn lend(&mut self, queue: &Queue, wgpu: &WgpuSide) -> Result<wgpu::Buffer> {
        // SAFETY: the memory is initialised, and OpenCL has finished with it.
        let lent = self.shared.give_back(None).and_then(|()| unsafe { self.exported.lend(wgpu) });
        // After a failure it is still OpenCL's turn.
        lent.or_else(|error| self.shared.take(queue).and(Err(error)))
    }

    fn take_back(
        &mut self,
        queue: &Queue,
        wgpu: &WgpuSide,
        lent: &wgpu::Buffer,
        _: bool,
    ) -> Result<()> {
        // First, so that no thread can submit more work on it after the wait.
        lent.destroy();
        self.exported.release(wgpu)?;
        wgpu.wait()?;
        self.shared.take(queue)
    }
}
