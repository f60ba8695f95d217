//! Running a chain through a kernel that decides by itself where to write. See `walk.cl`.

#![allow(unsafe_code)]

use crate::{
    algorithm::{
        bindings::Bindings,
        iter::{Chain, checked_extent, trace_load},
        module::{Define, Module, Scalar, Template},
        plan::{Plan, Strategy},
        shape::{Shape, unroll_limit},
    },
    error::Result,
    expr::{Recording, Trace, Traced},
    kernel::Arg,
    queue::Queue,
};

/// The template of a kernel that walks through a chain.
macro_rules! walking {
    ($name:literal, $source:literal) => {
        Template {
            name: $name,
            sources: &[
                crate::algorithm::device::STREAMS,
                include_str!("walk.cl"),
                include_str!($source),
            ],
        }
    };
}
pub(super) use walking;

/// A traced chain.
pub(super) struct Walk<'a> {
    queue: &'a Queue,
    graph: Recording,
    bindings: Bindings<'a>,
    pub len: u64,
    /// The most items for a group. At first, as many as it can count in 32 bits.
    pub max_share: u64,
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
        Ok(Self { queue, graph, bindings, len, max_share: 1 << 31 })
    }

    /// Launches the kernel that has the template's name, with `args` after its `WALK_PARAMS`.
    /// `groups` is how many groups are wanted; there are more where loops must be short.
    ///
    /// # Safety
    ///
    /// The contract of [`Module::launch`], for any values of the items.
    pub unsafe fn launch(
        &self,
        plan: &Plan,
        template: &Template,
        defines: &[(&'static str, Define)],
        groups: u64,
        args: &[Arg<'_>],
    ) -> Result<()> {
        let Self { queue, ref graph, ref bindings, len, max_share } = *self;
        if len == 0 {
            return Ok(());
        }
        let unroll = unroll_limit(graph);
        let shape = match plan.strategy {
            Strategy::Cpu => Shape::serial(1),
            _ => Shape::tiled(
                plan.group(256),
                bindings.widest(),
                unroll.min(plan.max_items()).min(16),
            ),
        };
        let most_turns = plan.most_tiles(graph).unwrap_or(max_share / shape.tile());
        let turns = len.div_ceil(shape.tile()).div_ceil(groups.max(1)).min(most_turns);
        let share = turns * shape.tile();
        let groups = len.div_ceil(share);
        plan.check_groups(groups, shape, len)?;
        plan.check_loops(queue.device(), graph, |_| turns * shape.items())?;

        let defines = [&shape.defines()[..], defines].concat();
        let module = Module::traced(queue, plan, template, shape.group, &defines, graph, bindings)?;
        // SAFETY: the streams are read only below `len`, and the caller vouches for the rest.
        unsafe { module.launch(template.name, groups, &[&[len.arg(), share.arg()], args].concat()) }
    }
}
