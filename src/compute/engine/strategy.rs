//! The ways to spread an algorithm over a device, and which of them a device can run.

use crate::device::{Device, DeviceKind};

/// A way to spread an algorithm over a device.
///
/// A queue starts with the best one for its device. The others give the same results, except for
/// the rounding of float reductions and scans; [`set_strategy`](crate::Queue::set_strategy) is there to test that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Tiles, with warp operations: inline PTX on NVIDIA, and sub-groups elsewhere.
    Gpu,
    /// Tiles, with nothing beyond OpenCL 1.2.
    Portable,
    /// Long, vectorised stretches of items for each core.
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
        } else if device.quirks().simulator {
            supported.push(Self::Cpu);
        }
        supported
    }
}

/// Whether groups run to their end on threads of the operating system, however long they loop.
pub(super) fn is_real_cpu(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu && !device.quirks().simulator && !device.is_llvmpipe()
}

/// The compute capability of an NVIDIA device.
pub(super) fn nvidia_generation(device: &Device) -> Option<(u32, u32)> {
    const MAJOR: u32 = 0x4000;
    const MINOR: u32 = 0x4001;
    if !device.quirks().takes_ptx {
        return None;
    }
    device.info(MAJOR).ok().zip(device.info(MINOR).ok())
}

pub(super) fn hardware_warps(device: &Device) -> Option<Warps> {
    const AMD: u32 = 0x1002;
    let has = |extension| device.has_extension(extension);
    let shuffles = has("cl_intel_subgroups") || has("cl_khr_subgroup_shuffle");
    if device.max_work_group_size() < 32 || device.quirks().mixes_up_shuffles {
        None
    } else if let Some(generation) = nvidia_generation(device) {
        // The PTX needs Volta or later.
        (generation >= (7, 0)).then_some(Warps::Ptx)
    } else if shuffles && has("cl_intel_required_subgroup_size") {
        Some(Warps::SubGroup(16))
    } else if shuffles && device.vendor_id().is_ok_and(|id| id == AMD) {
        // AMD's sub-groups have 32 or 64 lanes. Other vendors' sizes are not known beforehand.
        Some(Warps::SubGroup(32))
    } else {
        None
    }
}

/// How the lanes of a warp exchange values. See `device/warp.cl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Warps {
    Ptx,
    SubGroup(usize),
    Emulated,
}
