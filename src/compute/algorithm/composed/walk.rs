//! Running a chain through a kernel that decides by itself where to write. See `walk.cl`.

#![allow(unsafe_code)]

use crate::{
    compute::{
        algorithm::{
            bindings::Bindings,
            iter::{Chain, checked_extent, trace_load},
            module::{Define, Module, Scalar, Template},
            plan::{Plan, Strategy, Warps},
            shape::{Shape, unroll_limit},
        },
        trace::{Recording, Trace, Traced},
    },
    error::Result,
    kernel::Arg,
    queue::Queue,
};

/// The template of a kernel that walks through a chain.
macro_rules! walking {
    ($name:literal, $source:literal) => {
        Template {
            name: $name,
            sources: &[
                crate::compute::algorithm::device::STREAMS,
                include_str!("walk.cl"),
                include_str!($source),
            ],
        }
    };
}
pub(super) use walking;

/// As many items as a group can count in 32 bits.
const MAX_SHARE: u64 = 1 << 31;

/// How the items are dealt out to groups.
#[derive(Clone, Copy)]
pub(super) enum Deal {
    /// In shares, to about this many. There are more where loops must be short.
    Among(u64),
    /// All of them to each of this many, which is for devices whose loops have no limit.
    ToEach(u64),
}

impl Deal {
    /// A tile to each group.
    pub const FINEST: Self = Self::Among(u64::MAX);
}

/// A traced chain.
pub(super) struct Walk<'a> {
    queue: &'a Queue,
    graph: Recording,
    bindings: Bindings<'a>,
    pub len: u64,
}

impl<'a> Walk<'a> {
    pub fn trace(queue: &'a Queue, chain: &'a impl Chain<Item: Traced>) -> Result<Self> {
        let len = checked_extent(chain)?;
        let mut bindings = Bindings::default();
        let trace = Trace::begin();
        trace_load(&trace, chain, &mut bindings);
        let graph = trace.finish()?;
        bindings.check(queue, &graph)?;
        bindings.assert_fits(len, 0, &[]);
        Ok(Self { queue, graph, bindings, len })
    }

    pub fn shape(&self, plan: &Plan, deal: Deal) -> Shape {
        let (group, items) = match deal {
            // With few groups, only their size brings more work-items in.
            Deal::ToEach(_) if plan.warps == Warps::Ptx => (1024, 4),
            _ => (256, 16),
        };
        let items = unroll_limit(&self.graph).min(plan.max_items()).min(items);
        match plan.strategy {
            Strategy::Cpu => Shape::serial(1),
            _ => Shape::tiled(plan.group(group), self.bindings.widest(), items),
        }
    }

    /// Launches the kernel that has the template's name, with `args` after its `WALK_PARAMS`.
    ///
    /// # Safety
    ///
    /// The contract of [`Module::launch`], for any values of the items.
    pub unsafe fn launch(
        &self,
        plan: &Plan,
        template: &Template,
        defines: &[(&'static str, Define)],
        deal: Deal,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let Self { queue, ref graph, ref bindings, len } = *self;
        if len == 0 {
            return Ok(());
        }
        let shape = self.shape(plan, deal);
        let tiles = len.div_ceil(shape.tile());
        let (groups, turns) = match deal {
            Deal::Among(groups) => {
                let most_turns = plan.most_tiles(graph).unwrap_or(MAX_SHARE / shape.tile());
                let turns = tiles.div_ceil(groups.max(1)).min(most_turns);
                (tiles.div_ceil(turns), turns)
            }
            Deal::ToEach(groups) => (groups, tiles),
        };
        let share = turns * shape.tile();
        plan.check_groups(groups, shape, len)?;
        plan.check_loops(queue.device(), graph, |_| turns * shape.items())?;

        let defines = [&shape.defines()[..], defines].concat();
        let module = Module::traced(queue, plan, template, shape.group, &defines, graph, bindings)?;
        // SAFETY: the streams are read only below `len`, and the caller vouches for the rest.
        unsafe { module.launch(template.name, groups, &[&[len.arg(), share.arg()], args].concat()) }
    }
}
