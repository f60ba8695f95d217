//! The ways to spread an algorithm over a device, and which of them a device can run.

use super::{Capabilities, Device, DeviceKind, Version};

/// A way to spread an algorithm over a device.
///
/// A queue starts with the best one for its device. The others give the same results, except for
/// the rounding of float reductions and scans. Choosing another is mainly for tests:
///
/// ```
/// # use safecl::{Context, Device, Queue, Strategy};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// for strategy in Strategy::supported(queue.device()) {
///     queue.set_strategy(strategy)?;
///     assert_eq!(queue.strategy(), strategy);
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Tiles, with warp operations: inline PTX on NVIDIA, and sub-groups elsewhere.
    Gpu,
    /// Tiles, with nothing beyond OpenCL 1.2.
    Portable,
    /// Long, vectorised chunks of items for each core.
    Cpu,
}

impl Strategy {
    /// The strategies that `device` can run, the best first.
    pub fn supported(device: &Device) -> Vec<Self> {
        let mut supported = vec![Self::Portable];
        if hardware_warps(device).is_some() {
            supported.insert(0, Self::Gpu);
        }
        if is_real_cpu(device) {
            supported.insert(0, Self::Cpu);
        } else if device.is_simulator() {
            supported.push(Self::Cpu);
        }
        supported
    }
}

/// Whether groups run to their end on threads of the operating system, however long they loop.
pub(super) fn is_real_cpu(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu && !device.is_simulator() && !device.is_llvmpipe()
}

/// The compute capability of an NVIDIA device.
pub(super) fn nvidia_generation(device: &Device) -> Option<(u32, u32)> {
    const MAJOR: u32 = 0x4000;
    const MINOR: u32 = 0x4001;
    if !device.tuning().takes_ptx {
        return None;
    }
    device.info(MAJOR).ok().zip(device.info(MINOR).ok())
}

/// The warps that the device says it has, if the templates can use them.
pub(super) fn hardware_warps(device: &Device) -> Option<Warps> {
    const CL_DEVICE_WARP_SIZE_NV: u32 = 0x4003;
    if device.max_work_group_size() < 32 || device.bugs().mixes_up_shuffles {
        None
    } else if let Some(generation) = nvidia_generation(device) {
        // The PTX needs Volta or later.
        let has_32_lanes = device.info::<u32>(CL_DEVICE_WARP_SIZE_NV).is_ok_and(|size| size == 32);
        (generation >= (7, 0) && has_32_lanes).then_some(Warps::Ptx)
    } else if let Some(width) = device.wavefront_width() {
        // The templates keep a mask of 32 bits for the lanes.
        Some(Warps::SubGroup(width.min(32)))
    } else if has_shuffles(device) {
        // The templates count on at least 16 lanes.
        let offered = sub_group_sizes(device);
        [16, 32].into_iter().find(|size| offered.contains(size)).map(Warps::SubGroup)
    } else {
        None
    }
}

/// Whether the lanes of a sub-group can exchange words without memory.
pub(super) fn has_shuffles(device: &Device) -> bool {
    device.has_extension("cl_intel_subgroups") || device.has_extension("cl_khr_subgroup_shuffle")
}

impl Device {
    /// The size of every sub-group, if this is an AMD GPU that has them.
    pub(crate) fn wavefront_width(&self) -> Option<usize> {
        const CL_DEVICE_WAVEFRONT_WIDTH_AMD: u32 = 0x4043;
        let usable = self.has_extension("cl_amd_device_attribute_query")
            && self.kind() == DeviceKind::Gpu
            && can_check_sub_groups(self);
        let width: u32 = usable.then(|| self.info(CL_DEVICE_WAVEFRONT_WIDTH_AMD))?.ok()?;
        matches!(width, 16 | 32 | 64).then_some(width as usize)
    }
}

/// Whether a kernel can use sub-groups, and the driver be asked what size they really got.
fn can_check_sub_groups(device: &Device) -> bool {
    device.capabilities().contains(Capabilities::SUB_GROUPS)
        && device.version() >= Version::V2_0
        && device.platform().version() >= Version::V2_1
}

/// The sizes that a kernel can require of its sub-groups.
fn sub_group_sizes(device: &Device) -> Vec<usize> {
    const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;
    if device.has_extension("cl_intel_required_subgroup_size") && can_check_sub_groups(device) {
        device.info(CL_DEVICE_SUB_GROUP_SIZES_INTEL).unwrap_or_default()
    } else {
        Vec::new()
    }
}

/// How the lanes of a warp exchange values. See `warp.cl` in the compute layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Warps {
    Ptx,
    SubGroup(usize),
    Emulated,
}
