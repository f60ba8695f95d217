//! Choosing a queue's [`Plan`], and keeping launches within its limits.

use super::shape::{Shape, unroll_limit};
use crate::{
    compute::ir::Graph,
    device::{Device, Plan, Strategy},
    error::{AlgorithmError, Error, LaunchProblem, Requirement, Result},
    logging::report,
    queue::Queue,
};

/// The largest launch. Some drivers count work-items in 32 bits.
pub(crate) const MAX_WORK_ITEMS: u64 = 1 << 31;

/// llvmpipe ends a work-item's loops after 65,535 iterations in all. Traced functions get this
/// many.
const MAX_TRACED_ITERATIONS: u64 = 32_000;
/// The rest are for the templates, whose longest loops go over a work-item's partial totals twice.
const MAX_PARTIALS_PER_WORK_ITEM: u64 = 1 << 14;

impl Plan {
    pub(crate) fn of(queue: &Queue) -> Self {
        let best = || Self::new(queue.device(), Strategy::supported(queue.device())[0], usize::MAX);
        if crate::fork::is_child() {
            // The lock may be held for ever, and the algorithm is about to be refused.
            return best();
        }
        if let Some(plan) = *queue.state.plan.lock() {
            return plan;
        }
        let plan = best();
        *queue.state.plan.lock().get_or_insert(plan)
    }

    /// Runs `attempt` with the queue's plan, and again with a more modest one for as long as its
    /// kernel is refused. Only a compiled kernel tells how large its groups and sub-groups are, and
    /// how much local memory the driver adds.
    pub(crate) fn fit<R>(queue: &Queue, mut attempt: impl FnMut(&Self) -> Result<R>) -> Result<R> {
        let mut plan = Self::of(queue);
        loop {
            let result = attempt(&plan);
            match &result {
                Err(Error::Launch(refusal)) => match refusal.problem {
                    LaunchProblem::GroupSize { limit, .. } if limit < plan.max_group => {
                        plan.max_group = limit;
                    }
                    LaunchProblem::LocalMemory { .. } if plan.local_bytes > 1024 => {
                        plan.local_bytes /= 2;
                    }
                    _ => return result,
                },
                Err(Error::Unsupported(why))
                    if matches!(why.missing, Requirement::SubGroupSize { .. })
                        && plan.strategy == Strategy::Gpu =>
                {
                    report!(Info, "{why}, so this queue now uses `Strategy::Portable`");
                    // The queue changes too, or each later call would repeat the failed build.
                    queue.set_strategy(Strategy::Portable)?;
                    plan = Self::new(queue.device(), Strategy::Portable, plan.max_group);
                }
                _ => return result,
            }
        }
    }

    /// Refuses a launch for `len` items if it has more groups than a driver can be trusted with,
    /// or more than one group can loop over afterwards.
    pub(crate) fn check_groups(&self, groups: u64, shape: Shape, len: u64) -> Result<()> {
        let group = shape.group as u64;
        let mut most = MAX_WORK_ITEMS / group;
        if self.limits_loops {
            most = most.min(MAX_PARTIALS_PER_WORK_ITEM * group);
        }
        if groups > most {
            let limit = most.saturating_mul(len / groups);
            return Err(AlgorithmError::TooLong { len, limit }.into());
        }
        Ok(())
    }

    /// [`check_groups`](Self::check_groups), for groups whose results no group loops over.
    pub(crate) fn check_launch(&self, groups: u64, shape: Shape, len: u64) -> Result<()> {
        Self { limits_loops: false, ..*self }.check_groups(groups, shape, len)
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
            && let iterations @ MAX_TRACED_ITERATIONS.. = graph.known_turns(calls)
        {
            let needs = format!(
                "up to {iterations} iterations of loops in a work-item, which this driver cuts short; \
                 mask a computed limit, as in `n & 1023`, or in `closure!` use a literal one"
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
        self.replan(strategy, Plan::of(self).max_group)
    }

    /// Makes the algorithms on this queue use at most `limit` work-items in a group, as they would
    /// on a smaller device. Below 32, [`Strategy::Gpu`] gives way to [`Strategy::Portable`].
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// queue.limit_group_size(64)?;
    /// assert!(queue.limit_group_size(0).is_err());
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn limit_group_size(&self, limit: usize) -> Result<()> {
        if limit == 0 {
            return Err(Error::invalid_input("a group size limit must be at least 1"));
        }
        self.replan(self.strategy(), limit)
    }

    fn replan(&self, strategy: Strategy, group_limit: usize) -> Result<()> {
        crate::fork::check()?;
        let plan = Plan::new(self.device(), strategy, group_limit);
        *self.state.plan.lock() = Some(plan);
        Ok(())
    }
}
