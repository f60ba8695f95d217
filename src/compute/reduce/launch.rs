//! Folding a chain into one value.

#![allow(unsafe_code)]

use super::reduction::Reduction;
use crate::{
    compute::{
        engine::{
            ACCUMULATOR, Bindings, Define, FOLD, LOAD_PARAMETERS, Module, Plan, STREAMS, Scalar,
            Scratch, Shape, Strategy, Template, WRITE, Warps, cpu_share, map_indices,
            needs_regrouping, unroll_limit, words,
        },
        ir::{Graph, Kind},
        iter::{Chain, checked_extent},
        trace::{Expr, IntoTraced, Trace, Traced, captured, fields, kinds, only_if},
    },
    error::Result,
    queue::Queue,
};

const SOURCE: &str = include_str!("reduce.cl");
static REDUCE: Template =
    Template { name: "reduce", sources: &[STREAMS, ACCUMULATOR, FOLD, SOURCE] };
static MAP_AND_REDUCE: Template =
    Template { name: "map_and_reduce", sources: &[STREAMS, ACCUMULATOR, FOLD, WRITE, SOURCE] };

/// Whether the operands of a reduction may be swapped, which saves exchanges between lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Kept,
    Free,
}

impl Order {
    pub(crate) fn new(is_commutative: bool) -> Self {
        if is_commutative { Self::Free } else { Self::Kept }
    }
}

/// What a reduction writes to its outputs.
#[derive(Clone, Copy, PartialEq)]
enum Writes {
    Nothing,
    Items,
    /// The total, which the host then does not get.
    Total,
}

/// Combines `lift(index, item)` of the items that pass the chain's filters. `combine` is
/// associative, and `identity` changes nothing on either side of it.
pub(crate) fn reduce<C: Chain, A: Traced>(
    queue: &Queue,
    chain: &C,
    order: Order,
    identity: A::Host,
    lift: impl FnOnce(Expr<u64>, C::Item) -> A,
    combine: impl FnOnce(A, A) -> A,
) -> Result<A::Host> {
    let len = checked_extent(chain)?;
    let mut bindings = Bindings::default();
    let trace = Trace::begin();
    trace_accumulators(&trace, chain, &mut bindings, identity, lift);
    bindings.assert_fits(len, 0, &[]);
    let run = fold(queue, trace, &bindings, len, (order, Writes::Nothing), identity, combine)?;
    run.map_or(Ok(identity), Scratch::total::<A>)
}

/// Writes the value of a reduction to the outputs in `bindings`, without waiting for it.
pub(super) fn reduce_into<'a, C: Chain, R: Reduction<C::Item>>(
    queue: &Queue,
    chain: &'a C,
    reduction: &R,
    mut bindings: Bindings<'a>,
) -> Result<()> {
    let (len, identity) = (checked_extent(chain)?, reduction.identity());
    let outputs = bindings.part_of_outputs(0..1);
    let trace = Trace::begin();
    trace_accumulators(&trace, chain, &mut bindings, identity, |_, item| reduction.lift(item));
    trace.function("Output", "finish", "Acc total", || R::value(fields("total")));
    bindings.assert_fits(len, 1, &kinds::<R::Value>());
    let mode = (Order::new(R::IS_COMMUTATIVE), Writes::Total);
    match fold(queue, trace, &bindings, len, mode, identity, |a, b| reduction.combine(a, b))? {
        Some(_) => Ok(()),
        None => map_indices(queue, 1, outputs, |_, _| R::value(captured(identity))),
    }
}

/// Traces `Acc load(...)`, which gives `identity` for an item that does not pass the filters.
fn trace_accumulators<'a, C: Chain, A: Traced>(
    trace: &Trace,
    chain: &'a C,
    bindings: &mut Bindings<'a>,
    identity: A::Host,
    lift: impl FnOnce(Expr<u64>, C::Item) -> A,
) {
    trace.function("Acc", "load", LOAD_PARAMETERS, || {
        let index = Expr::parameter("index");
        let (item, kept) = chain.trace(index, bindings);
        let lifted = only_if(kept, || lift(index, item));
        kept.map_or(lifted, |kept| kept.select(lifted, identity))
    });
}

/// A `map` of the first part of each item, which also tells whether the second
/// held for any. The chain has no filters.
pub(crate) fn map_and_test<'a, V: Traced>(
    queue: &Queue,
    chain: &'a impl Chain<Item = (V, Expr<bool>)>,
    mut bindings: Bindings<'a>,
) -> Result<bool> {
    let len = checked_extent(chain)?;
    let trace = Trace::begin();
    trace.function("Item", "load", LOAD_PARAMETERS, || {
        chain.trace(Expr::parameter("index"), &mut bindings).0
    });
    let item = || fields::<(V, Expr<bool>)>("item");
    trace.function("Output", "finish", "Item item", || item().0);
    trace.function("Acc", "lift", "Item item", || item().1);
    bindings.assert_fits(len, len, &kinds::<V>());
    let mode = (Order::Free, Writes::Items);
    let run = fold(queue, trace, &bindings, len, mode, false, |a: Expr<bool>, b| a | b)?;
    run.map_or(Ok(false), Scratch::total::<Expr<bool>>)
}

/// Finishes and enqueues a `trace` that has the functions that read `len` items, if there are any.
fn fold<'q, A: Traced>(
    queue: &'q Queue,
    trace: Trace,
    bindings: &Bindings<'_>,
    len: u64,
    mode: (Order, Writes),
    identity: A::Host,
    combine: impl FnOnce(A, A) -> A,
) -> Result<Option<Scratch<'q>>> {
    trace.function("Acc", "identity", "int none", || identity.into_traced());
    trace.function("Acc", "combine", "Acc a, Acc b", || combine(fields("a"), fields("b")));
    let graph = trace.finish()?;
    bindings.check(queue, &graph)?;
    if len == 0 {
        return Ok(None);
    }
    let accumulator = kinds::<A>();
    Plan::fit(queue, |plan| run(queue, plan, &graph, bindings, len, mode, &accumulator)).map(Some)
}

fn run<'q>(
    queue: &'q Queue,
    plan: &Plan,
    graph: &Graph,
    bindings: &Bindings<'_>,
    len: u64,
    (order, writes): (Order, Writes),
    accumulator: &[Kind],
) -> Result<Scratch<'q>> {
    let (widest, unroll) = (bindings.widest(), unroll_limit(graph));
    let writes_items = writes == Writes::Items;
    let (shape, share) = if plan.strategy == Strategy::Cpu {
        let run = if order == Order::Kept { 8 } else { 32 };
        // With writing, an item takes several times as long.
        (Shape::serial(run.min(unroll)), cpu_share(graph, len) / if writes_items { 8 } else { 1 })
    } else {
        // Items that are also written take more registers.
        let bytes_at_once = if writes_items { 0 } else { 64 };
        let bytes_per_item = bindings.row_bytes().max(2);
        let items =
            (bytes_at_once / bytes_per_item).max(16 / widest).min(unroll).min(plan.max_items());
        let group = match plan.warps {
            Warps::Ptx if unroll >= 16 && words(accumulator) <= 4 => 512,
            _ if plan.has_shuffles => 256,
            Warps::SubGroup(_) => (plan.local_bytes / (8 * words(accumulator))).min(256),
            _ => (plan.local_bytes / (8 * words(accumulator))).min(128),
        };
        let mut shape = Shape::tiled(plan.group(group), widest, items);
        if order == Order::Kept {
            // Each row costs a round of exchanges, so longer runs pay.
            shape = shape.with_longer_runs().with_one_row_unless_gpu(plan.strategy);
        }
        let tiles = len.div_ceil(shape.tile());
        let tiles_per_group = match plan.most_tiles(graph) {
            Some(most) => tiles.min(most),
            // As many groups as run at once, so that the last has few partial totals to wait for.
            None => tiles.div_ceil((plan.compute_units * 1024 / group.max(256)).max(16) as u64),
        };
        (shape, tiles_per_group * shape.tile())
    };
    let groups = len.div_ceil(share);
    plan.check_groups(groups, shape, len)?;
    plan.check_loops(queue.device(), graph, |function| match function {
        "combine" => share / shape.tile() * shape.combinations() + groups / shape.group as u64,
        _ => share / shape.group as u64,
    })?;

    let [run, rows] = shape.defines();
    let defines = [
        run,
        rows,
        ("COMMUTATIVE", Define::flag(order == Order::Free)),
        ("REGROUP", Define::flag(needs_regrouping(accumulator))),
        ("WRITES_ITEMS", Define::flag(writes_items)),
        ("HEAVY", Define::flag(unroll == 1)),
    ];
    let template = if writes_items { &MAP_AND_REDUCE } else { &REDUCE };
    let module = Module::traced(queue, plan, template, shape.group, &defines, graph, bindings)?;
    let scratch = Scratch::take(queue, plan, groups, accumulator)?;
    let [partials, epoch, result] = scratch.args(writes != Writes::Total);
    // SAFETY: the kernels read the streams only below `len`, write the outputs once each, below
    // `len` or at 0, and have a partial total for each group.
    unsafe {
        module.launch("reduce", groups, &[partials, epoch, result, len.arg(), share.arg()])?;
        if groups > 1 && !plan.look_back {
            module.launch("reduce_partials", 1, &[partials, epoch, result, groups.arg()])?;
        }
    }
    Ok(scratch)
}
