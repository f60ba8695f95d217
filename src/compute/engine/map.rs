//! Writing each item of a chain to its own position.

#![allow(unsafe_code)]

use super::{
    argument::Scalar,
    bindings::{Bindings, LOAD_PARAMETERS},
    device::{STREAMS, WRITE},
    module::Module,
    plan::MAX_WORK_ITEMS,
    shape::{Shape, unroll_limit},
    template::Template,
};
use crate::{
    compute::{
        ir::Graph,
        trace::{Expr, Trace, Traced, kinds},
    },
    device::{Plan, Strategy},
    error::Result,
    queue::Queue,
};

static MAP: Template = Template { name: "map", sources: &[STREAMS, WRITE, include_str!("map.cl")] };

/// Writes `item(index)` for each index below `len` to the outputs in `bindings`, which are as long.
pub(crate) fn map_indices<'a, V: Traced>(
    queue: &Queue,
    len: u64,
    mut bindings: Bindings<'a>,
    item: impl FnOnce(Expr<u64>, &mut Bindings<'a>) -> V,
) -> Result<()> {
    let trace = Trace::begin();
    trace.function("Output", "load", LOAD_PARAMETERS, || {
        item(Expr::parameter("index"), &mut bindings)
    });
    let graph = trace.finish()?;
    bindings.check(queue, &graph)?;
    bindings.assert_fits(len, len, &kinds::<V>());
    if len == 0 {
        return Ok(());
    }
    Plan::fit(queue, |plan| run(queue, plan, &graph, &bindings, len))
}

fn run(queue: &Queue, plan: &Plan, graph: &Graph, bindings: &Bindings<'_>, len: u64) -> Result<()> {
    let (widest, unroll) = (bindings.widest(), unroll_limit(graph));
    let has_own_maths = queue.device().tuning().maths_stops_vectoriser;
    let shape = match plan.strategy {
        Strategy::Cpu if unroll >= 6 && graph.is_straight(has_own_maths) => {
            Shape::serial(64 * unroll.min(256).next_power_of_two())
        }
        // Drivers can vectorise the rest only across work-items.
        Strategy::Cpu => Shape::tiled(plan.group((64 * unroll).min(4096)), widest, 1),
        _ => Shape::tiled(plan.group(256), widest, unroll.min(16 / widest).min(plan.max_items())),
    };
    plan.check_loops(queue.device(), graph, |_| shape.items())?;
    let module = Module::traced(queue, plan, &MAP, shape.group, &shape.defines(), graph, bindings)?;

    let tiles = len.div_ceil(shape.tile());
    let tiles_at_once = MAX_WORK_ITEMS / shape.group as u64;
    for first in (0..tiles).step_by(tiles_at_once as usize) {
        let groups = (tiles - first).min(tiles_at_once);
        // SAFETY: each index below `len` is visited once, and every stream and output has it.
        unsafe { module.launch("map", groups, &[first.arg(), len.arg()])? };
    }
    Ok(())
}
