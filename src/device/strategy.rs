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
    } else {
        // The templates count on at least 16 lanes, and on a mask of 32 bits for them.
        let offered = sub_group_sizes(device);
        [16, 32].into_iter().find(|size| offered.contains(size)).map(Warps::SubGroup)
    }
}

/// The sizes that a kernel can require of its sub-groups. There are none unless they have shuffles,
/// and the driver can be asked what size a built kernel really got.
fn sub_group_sizes(device: &Device) -> Vec<usize> {
    const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;
    let has = |extension| device.has_extension(extension);
    let usable = (has("cl_intel_subgroups") || has("cl_khr_subgroup_shuffle"))
        && has("cl_intel_required_subgroup_size")
        && device.capabilities().contains(Capabilities::SUB_GROUPS)
        && device.version() >= Version::V2_1;
    if usable {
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
