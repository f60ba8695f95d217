//! The limits and features that algorithms choose their kernels by.

use super::{
    Device,
    strategy::{Strategy, Warps, hardware_warps, has_shuffles, is_real_cpu, nvidia_generation},
};

/// What an algorithm needs to know to choose its kernels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub strategy: Strategy,
    pub warps: Warps,
    /// Whether the lanes of a warp exchange words directly. Otherwise they use local memory.
    pub has_shuffles: bool,
    /// Whether a group may wait for one that started earlier. OpenCL does not promise that the
    /// earlier one keeps running, but NVIDIA's devices and operating systems do.
    pub look_back: bool,
    /// How far ahead of the running groups to fetch input. Zero unless the cache is large.
    pub prefetch_bytes: u64,
    /// Whether the driver silently ends long loops, as llvmpipe does.
    pub limits_loops: bool,
    pub max_group: usize,
    pub compute_units: usize,
    pub local_bytes: usize,
}

impl Plan {
    /// `strategy` is one that the device supports.
    pub(crate) fn new(device: &Device, strategy: Strategy, group_limit: usize) -> Self {
        let max_group =
            group_limit.min(device.max_work_group_size()).min(device.max_work_item_sizes()[0]);
        let warps = match strategy {
            Strategy::Gpu if max_group >= 32 => hardware_warps(device),
            _ => None,
        };
        Self {
            strategy: match (strategy, warps) {
                (Strategy::Gpu, None) => Strategy::Portable,
                _ => strategy,
            },
            warps: warps.unwrap_or(Warps::Emulated),
            has_shuffles: warps.is_some_and(|warps| warps == Warps::Ptx || has_shuffles(device)),
            look_back: warps.is_some_and(|warps| warps == Warps::Ptx || is_real_cpu(device)),
            prefetch_bytes: match (warps, nvidia_generation(device)) {
                (Some(_), Some((8, 0 | 9) | (9.., _))) => {
                    u64::from(device.max_compute_units()) * (48 << 10)
                }
                _ => 0,
            },
            limits_loops: device.is_llvmpipe(),
            max_group,
            compute_units: device.max_compute_units().max(1) as usize,
            local_bytes: device.local_mem_size().try_into().unwrap_or(usize::MAX),
        }
    }

    /// The most items that a work-item should hold. Only NVIDIA is known to have the registers
    /// for many, and other compilers take seconds over them.
    pub(crate) fn max_items(&self) -> usize {
        if self.warps == Warps::Ptx { 32 } else { 8 }
    }

    /// The number of lanes in a warp of a group of this size.
    pub(crate) fn warp(&self, group: usize) -> usize {
        match self.warps {
            Warps::Ptx => group.min(32),
            Warps::SubGroup(width) => group.min(width),
            Warps::Emulated => group,
        }
    }

    /// The largest group of at most `wanted` work-items that the device takes.
    pub(crate) fn group(&self, wanted: usize) -> usize {
        let group = wanted.min(self.max_group).max(1);
        match self.warps {
            Warps::Emulated => group,
            _ => (1 << group.ilog2()).max(self.warp(usize::MAX)),
        }
    }
}
