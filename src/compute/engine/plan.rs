//! How algorithms use a queue's device.

use super::{
    shape::{Shape, unroll_limit},
    strategy::{Strategy, Warps, hardware_warps, is_real_cpu, nvidia_generation},
};
use crate::{
    compute::ir::Graph,
    device::Device,
    error::{AlgorithmError, Error, LaunchProblem, Requirement, Result},
    lock::Lock,
    queue::Queue,
};

/// The largest launch. Some drivers count work-items in 32 bits.
pub(crate) const MAX_WORK_ITEMS: u64 = 1 << 31;

/// Where loops end after 65,535 turns, nearly half of those are for traced functions.
const MAX_LIMITED_TURNS: u64 = 32_000;
/// The rest are for the templates, whose longest loops go over a work-item's slots twice.
const MAX_LIMITED_SLOTS: u64 = 1 << 14;

/// What an algorithm needs to know to choose its kernels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub strategy: Strategy,
    pub warps: Warps,
    /// Whether a group may wait for one that started earlier. OpenCL does not promise that the
    /// earlier one keeps running, but NVIDIA's devices and operating systems do.
    pub look_back: bool,
    /// How far ahead of the running groups to fetch input. Zero unless the cache is large.
    pub prefetch_bytes: u64,
    pub limits_loops: bool,
    pub max_group: usize,
    pub compute_units: usize,
    pub local_bytes: usize,
}

#[derive(Default)]
struct Chosen(Lock<Option<Plan>>);

impl Plan {
    pub(crate) fn of(queue: &Queue) -> Self {
        if let Some(plan) = *queue.attachment::<Chosen>().0.lock() {
            return plan;
        }
        let best = Strategy::supported(queue.device())[0];
        let plan = Self::new(queue.device(), best, usize::MAX);
        *queue.attachment::<Chosen>().0.lock().get_or_insert(plan)
    }

    fn new(device: &Device, strategy: Strategy, group_limit: usize) -> Self {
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

    /// Runs `attempt` with the queue's plan, and again with a more modest one for as long as its
    /// launch is refused. Only a compiled kernel tells how large its groups can be, and how much
    /// local memory the driver adds.
    pub(crate) fn fit<R>(queue: &Queue, mut attempt: impl FnMut(&Self) -> Result<R>) -> Result<R> {
        let mut plan = Self::of(queue);
        loop {
            let result = attempt(&plan);
            let Err(Error::Launch(refusal)) = &result else { return result };
            match refusal.problem {
                LaunchProblem::GroupSize { limit, .. } if limit < plan.max_group => {
                    plan.max_group = limit;
                }
                LaunchProblem::LocalMemory { .. } if plan.local_bytes > 1024 => {
                    plan.local_bytes /= 2;
                }
                _ => return result,
            }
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

    /// Refuses a launch for `len` items if it has more groups than a driver can be trusted with,
    /// or more than one group can loop over afterwards.
    pub(crate) fn check_groups(&self, groups: u64, shape: Shape, len: u64) -> Result<()> {
        let group = shape.group as u64;
        let mut most = MAX_WORK_ITEMS / group;
        if self.limits_loops {
            most = most.min(MAX_LIMITED_SLOTS * group);
        }
        if groups > most {
            let limit = most.saturating_mul(len / groups);
            return Err(AlgorithmError::TooLong { len, limit }.into());
        }
        Ok(())
    }

    /// Refuses traced functions whose loops the device would cut short. `calls(name)` is the most
    /// times that one work-item calls each.
    pub(crate) fn check_loops(
        &self,
        device: &Device,
        graph: &Graph,
        calls: impl Fn(&str) -> u64,
    ) -> Result<()> {
        if self.limits_loops
            && let turns @ MAX_LIMITED_TURNS.. = graph.known_turns(calls)
        {
            let needs = format!(
                "up to {turns} turns of loops in a work-item, which this driver cuts short; mask a computed limit, as in `n & 1023`"
            );
            return Err(device.unsupported("this chain", Requirement::Feature(needs)));
        }
        Ok(())
    }

    /// The most tiles that a group should loop over.
    pub(crate) fn most_tiles(&self, graph: &Graph) -> Option<u64> {
        self.limits_loops.then(|| match graph.known_turns(|_| 1) {
            0 => unroll_limit(graph).min(16) as u64,
            _ => 1,
        })
    }
}

impl Queue {
    /// The strategy of the algorithms that run on this queue.
    pub fn strategy(&self) -> Strategy {
        Plan::of(self).strategy
    }

    /// Makes the algorithms on this queue use `strategy`, which must be
    /// [supported](Strategy::supported).
    pub fn set_strategy(&self, strategy: Strategy) -> Result<()> {
        if !Strategy::supported(self.device()).contains(&strategy) {
            let needs = match strategy {
                Strategy::Cpu => "a CPU whose loops have no limit",
                _ => "warps, or sub-groups of a known size with shuffles",
            };
            let missing = Requirement::Feature(needs.to_owned());
            return Err(self.device().unsupported("this strategy", missing));
        }
        self.replan(strategy, Plan::of(self).max_group);
        Ok(())
    }

    /// Makes the algorithms on this queue use at most `limit` work-items in a group, as they would
    /// on a smaller device. Below 32, [`Strategy::Gpu`] gives way to [`Strategy::Portable`].
    pub fn limit_group_size(&self, limit: usize) -> Result<()> {
        if limit == 0 {
            return Err(Error::invalid_input("a group size limit must be at least 1"));
        }
        self.replan(self.strategy(), limit);
        Ok(())
    }

    fn replan(&self, strategy: Strategy, group_limit: usize) {
        let plan = Plan::new(self.device(), strategy, group_limit);
        *self.attachment::<Chosen>().0.lock() = Some(plan);
    }
}
