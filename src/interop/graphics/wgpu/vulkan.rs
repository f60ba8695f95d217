//! A Vulkan buffer on wgpu's device, whose memory can be exported.

use std::{
    os::fd::{FromRawFd, OwnedFd},
    sync::Arc,
};

use ash::{khr::external_memory_fd, vk};
use wgpu::hal::{api::Vulkan, vulkan};

use super::side::{WgpuSide, failure};
use crate::{device::Uuid, error::Result};

const OPAQUE_FD: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

/// All that [`WgpuSide`] lets a buffer be used for.
fn usage() -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Usage;
    let in_draws = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
    Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST
        | Usage::STORAGE_BUFFER
        | Usage::UNIFORM_BUFFER
        | in_draws
}

/// It must be dropped before wgpu's device.
pub(super) struct ExportedBuffer {
    device: ash::Device,
    queue_family: u32,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    pub(super) allocated_bytes: usize,
}

/// Whether `device` is the one with this UUID, and can export a buffer's memory. OpenCL has no way to
/// import an allocation that is dedicated to its buffer.
fn can_export(device: &vulkan::Device, uuid: Uuid) -> bool {
    let (instance, physical) = (device.shared_instance(), device.raw_physical_device());
    if instance.instance_api_version() < vk::API_VERSION_1_1
        || !device.enabled_device_extensions().contains(&external_memory_fd::NAME)
    {
        return false;
    }
    let (instance, mut ids) = (instance.raw_instance(), vk::PhysicalDeviceIDProperties::default());
    let buffer =
        vk::PhysicalDeviceExternalBufferInfo::default().usage(usage()).handle_type(OPAQUE_FD);
    let mut external = vk::ExternalBufferProperties::default();
    // SAFETY: the device is alive, and its instance has Vulkan 1.1.
    unsafe {
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        instance.get_physical_device_properties2(physical, &mut properties);
        instance.get_physical_device_external_buffer_properties(physical, &buffer, &mut external);
    }
    let features = external.external_memory_properties.external_memory_features;
    ids.device_uuid == uuid.0
        && features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE)
        && !features.contains(vk::ExternalMemoryFeatureFlags::DEDICATED_ONLY)
}

impl ExportedBuffer {
    /// An uninitialised buffer and a handle to its memory, if wgpu runs on the device with this UUID.
    pub(super) fn new(wgpu: &WgpuSide, uuid: Uuid) -> Result<Option<(Self, OwnedFd)>> {
        // SAFETY: nothing of wgpu's is changed or destroyed.
        match unsafe { wgpu.device.as_hal::<Vulkan>() } {
            Some(device) if can_export(&device, uuid) => {
                Self::create(&device, wgpu.descriptor.size).map(Some).map_err(|status| {
                    failure(format_args!("Vulkan could not export a buffer: {status}"))
                })
            }
            _ => Ok(None),
        }
    }

    fn create(hal: &vulkan::Device, bytes: u64) -> Result<(Self, OwnedFd), vk::Result> {
        let (instance, device) = (hal.shared_instance().raw_instance(), hal.raw_device());
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(OPAQUE_FD);
        let info =
            vk::BufferCreateInfo::default().size(bytes).usage(usage()).push_next(&mut external);
        // SAFETY: the device can export such a buffer, the memory meets its requirements, and the new
        // descriptor is ours. After a failure, `drop` frees what there is.
        unsafe {
            let buffer = device.create_buffer(&info, None)?;
            let needs = device.get_buffer_memory_requirements(buffer);
            let mut made = Self {
                device: device.clone(),
                queue_family: hal.queue_family_index(),
                buffer,
                memory: vk::DeviceMemory::null(),
                allocated_bytes: needs.size as usize,
            };

            let properties =
                instance.get_physical_device_memory_properties(hal.raw_physical_device());
            let mut types = (0..).zip(properties.memory_types_as_slice());
            let found = types.find(|(index, memory)| {
                let is_local =
                    memory.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL);
                is_local && needs.memory_type_bits >> index & 1 == 1
            });
            let (index, _) = found.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(OPAQUE_FD);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            made.memory = device
                .allocate_memory(&info.memory_type_index(index).push_next(&mut export), None)?;
            device.bind_buffer_memory(buffer, made.memory, 0)?;

            let info = vk::MemoryGetFdInfoKHR::default().memory(made.memory).handle_type(OPAQUE_FD);
            let fd = external_memory_fd::Device::new(instance, device).get_memory_fd(&info)?;
            Ok((made, OwnedFd::from_raw_fd(fd)))
        }
    }

    /// Takes the memory over from OpenCL, as a new buffer of wgpu.
    ///
    /// # Safety
    ///
    /// The memory must be initialised, and OpenCL must leave it alone until the buffer is destroyed
    /// and its work has ended.
    pub(super) unsafe fn lend(self: &Arc<Self>, wgpu: &WgpuSide) -> Result<wgpu::Buffer> {
        self.transfer(wgpu, vk::QUEUE_FAMILY_EXTERNAL, self.queue_family)?;
        let keep_alive = self.clone();
        // SAFETY: the buffer is of this device and fits the descriptor, and it lives until wgpu
        // calls back.
        wgpu.catching(|| unsafe {
            let release = Box::new(move || drop(keep_alive));
            let buffer = vulkan::Buffer::from_raw_externally_owned(self.buffer, release);
            wgpu.device.create_buffer_from_hal::<Vulkan>(buffer, &wgpu.descriptor)
        })
    }

    /// Submits the release of the memory to OpenCL.
    pub(super) fn release(self: &Arc<Self>, wgpu: &WgpuSide) -> Result<()> {
        self.transfer(wgpu, self.queue_family, vk::QUEUE_FAMILY_EXTERNAL)
    }

    /// Submits a barrier that passes the buffer from one queue family to another.
    fn transfer(self: &Arc<Self>, wgpu: &WgpuSide, from: u32, to: u32) -> Result<()> {
        let barrier = vk::BufferMemoryBarrier::default()
            .buffer(self.buffer)
            .size(vk::WHOLE_SIZE)
            .src_queue_family_index(from)
            .dst_queue_family_index(to)
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: the command buffer is being recorded, and is left open for wgpu to end.
        let record = |encoder: Option<&mut vulkan::CommandEncoder>| unsafe {
            if let Some(commands) = encoder.map(|encoder| encoder.raw_handle()) {
                self.device.cmd_pipeline_barrier(commands, all, all, flags, &[], &[barrier], &[]);
            }
        };
        // SAFETY: `record` keeps to the contract.
        wgpu.submit(|encoder| unsafe { encoder.as_hal_mut::<Vulkan, _, _>(record) })?;
        // wgpu does not know that the barrier needs the buffer.
        let keep_alive = self.clone();
        wgpu.queue.on_submitted_work_done(move || drop(keep_alive));
        Ok(())
    }
}

impl Drop for ExportedBuffer {
    fn drop(&mut self) {
        // SAFETY: the device is alive, and whatever used these kept `self` alive until it had ended.
        unsafe {
            self.device.destroy_buffer(self.buffer, None);
            self.device.free_memory(self.memory, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{super::copied::read_back, *};

    /// No OpenCL driver in CI imports memory, so this tries Vulkan's half alone.
    #[test]
    fn the_memory_keeps_what_was_written_in_an_earlier_turn() {
        let adapter =
            pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()));
        let (device, queue) =
            pollster::block_on(adapter.unwrap().request_device(&Default::default())).unwrap();
        let wgpu = WgpuSide::new((&device, &queue), 4, wgpu::BufferUsages::STORAGE).unwrap();
        assert!(ExportedBuffer::new(&wgpu, Uuid([0xAB; 16])).unwrap().is_none());

        let mut found = [0; 4];
        // SAFETY: only wgpu uses the memory, and it writes all of it first.
        unsafe {
            let (exported, _fd) =
                ExportedBuffer::create(&device.as_hal::<Vulkan>().unwrap(), 4).unwrap();
            let exported = Arc::new(exported);
            let lent = exported.lend(&wgpu).unwrap();
            queue.write_buffer(&lent, 0, &[1, 2, 3, 4]);
            lent.destroy();
            exported.release(&wgpu).unwrap();
            read_back(&wgpu, &exported.lend(&wgpu).unwrap(), &mut found).unwrap();
        }
        assert_eq!(found, [1, 2, 3, 4]);
    }
}
