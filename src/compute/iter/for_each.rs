//! Running a chain through a kernel that decides by itself where to write. See `for_each.cl`.

#![allow(unsafe_code)]

use super::chain::{Chain, checked_extent, trace_load};
use crate::{
    compute::{
        engine::{
            Bindings, Define, LOAD_PARAMETERS, Module, Plan, Scalar, Shape, Strategy, Template,
            Warps, unroll_limit,
        },
        trace::{Expr, Recording, Trace, Traced, fields, kinds},
    },
    error::Result,
    kernel::Arg,
    queue::Queue,
};

pub(crate) const FOR_EACH: &str = include_str!("for_each.cl");

/// The template of a kernel that visits each item of a chain.
macro_rules! for_each_template {
    ($name:literal, $source:literal) => {
        Template {
            name: $name,
            sources: &[
                crate::compute::engine::STREAMS,
                crate::compute::iter::FOR_EACH,
                include_str!($source),
            ],
        }
    };
}
pub(crate) use for_each_template;

/// As many items as a group can count in 32 bits.
const MAX_SHARE: u64 = 1 << 31;

/// How the items are distributed to work-groups.
#[derive(Clone, Copy)]
pub(crate) enum Distribution {
    /// Divided among about this many groups. There are more where loops must be short.
    Split(u64),
    /// All of them to each of this many groups. It needs a device whose loops have no limit.
    Replicate(u64),
    /// Divided into about `parts`, each of which goes to `copies` neighbouring groups.
    SplitAndReplicate { parts: u64, copies: u64 },
}

impl Distribution {
    /// A tile to each group.
    pub const FINEST: Self = Self::Split(u64::MAX);
}

/// A traced chain, for a kernel that visits each of its items.
pub(crate) struct ForEachKernel<'a> {
    queue: &'a Queue,
    graph: Recording,
    bindings: Bindings<'a>,
    pub len: u64,
}

impl<'a> ForEachKernel<'a> {
    pub fn trace(queue: &'a Queue, chain: &'a impl Chain<Item: Traced>) -> Result<Self> {
        let len = checked_extent(chain)?;
        let (trace, mut bindings) = (Trace::begin(), Bindings::default());
        trace_load(&trace, chain, &mut bindings);
        bindings.assert_fits(len, 0, &[]);
        Self::new(queue, trace, bindings, len)
    }

    /// For a kernel that writes the second part of each item to the outputs in `bindings`. Its
    /// `Item` starts with the fields of the first part, and then whether it passes the filters.
    /// `finish(item)` gives the `Output`.
    pub fn trace_writes<P: Traced, V: Traced>(
        queue: &'a Queue,
        chain: &'a impl Chain<Item = (P, V)>,
        mut bindings: Bindings<'a>,
    ) -> Result<Self> {
        let (len, trace) = (checked_extent(chain)?, Trace::begin());
        trace.function("Item", "load", LOAD_PARAMETERS, || {
            let ((place, value), kept) = chain.trace(Expr::parameter("index"), &mut bindings);
            (place, kept.unwrap_or_else(|| Expr::literal(true)), value)
        });
        trace.function("Output", "finish", "Item item", || fields::<(P, Expr<bool>, V)>("item").2);
        bindings.assert_fits(len, 0, &kinds::<V>());
        Self::new(queue, trace, bindings, len)
    }

    fn new(queue: &'a Queue, trace: Trace, bindings: Bindings<'a>, len: u64) -> Result<Self> {
        let graph = trace.finish()?;
        bindings.check(queue, &graph)?;
        Ok(Self { queue, graph, bindings, len })
    }

    pub fn shape(&self, plan: &Plan, distribution: Distribution) -> Shape {
        let (group, items) = match distribution {
            // With few groups, only their size brings more work-items in.
            Distribution::Replicate(_) if plan.warps == Warps::Ptx => (1024, 4),
            Distribution::SplitAndReplicate { .. } if plan.warps == Warps::Ptx => {
                (512, 64 / self.bindings.row_bytes().max(4))
            }
            _ => (256, 16),
        };
        let items = unroll_limit(&self.graph).min(plan.max_items()).min(items);
        match plan.strategy {
            Strategy::Cpu => Shape::serial(1),
            _ => Shape::tiled(plan.group(group), self.bindings.widest(), items),
        }
    }

    /// Launches the kernel that has the template's name, with `args` after its `FOR_EACH_PARAMS`.
    ///
    /// # Safety
    ///
    /// The contract of [`Module::launch`], for any values of the items.
    pub unsafe fn launch(
        &self,
        plan: &Plan,
        template: &Template,
        defines: &[(&'static str, Define)],
        distribution: Distribution,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let Self { queue, ref graph, ref bindings, len } = *self;
        if len == 0 {
            return Ok(());
        }
        let shape = self.shape(plan, distribution);
        let tiles = len.div_ceil(shape.tile());
        let split = |parts: u64, copies: u64| {
            let most_tiles = plan.most_tiles(graph).unwrap_or(MAX_SHARE / shape.tile());
            let tiles_per_group = tiles.div_ceil(parts.max(1)).min(most_tiles);
            (tiles.div_ceil(tiles_per_group) * copies, tiles_per_group)
        };
        let (groups, tiles_per_group) = match distribution {
            Distribution::Split(groups) => split(groups, 1),
            Distribution::SplitAndReplicate { parts, copies } => split(parts, copies),
            Distribution::Replicate(groups) => (groups, tiles),
        };
        let share = tiles_per_group * shape.tile();
        plan.check_groups(groups, shape, len)?;
        plan.check_loops(queue.device(), graph, |_| tiles_per_group * shape.items())?;

        let defines = [&shape.defines()[..], defines].concat();
        let module = Module::traced(queue, plan, template, shape.group, &defines, graph, bindings)?;
        // SAFETY: the streams are read only below `len`, and the caller vouches for the rest.
        unsafe { module.launch(template.name, groups, &[&[len.arg(), share.arg()], args].concat()) }
    }
}
