//! Combining the values of each bin, in tables that hold all the bins. See `totals.cl`.

#![allow(unsafe_code)]

use crate::{
    compute::{
        engine::{
            ACCUMULATOR, Bindings, Define, LOAD_PARAMETERS, Module, Plan, STREAMS, Scalar, Shape,
            Strategy, Template, unroll_limit, words,
        },
        ir::Graph,
        iter::{Chain, checked_extent},
        trace::{Expr, Trace, Traced, captured, fields, kinds},
    },
    error::{AlgorithmError, Result},
    kernel::Arg,
    memory::{Buffer, Sink},
    queue::Queue,
};

static TOTALS: Template =
    Template { name: "bin totals", sources: &[STREAMS, ACCUMULATOR, include_str!("totals.cl")] };

/// Fewer bins share the kernel of this many.
const FEWEST_BINS: usize = 128;
/// How many tables one launch combines into one.
const MERGED: u64 = 32;
/// The lanes of a warp are the bits of a word.
const MAX_LANES: usize = 32;

/// How many totals of `words` words the local memory of a group holds.
fn local_totals(plan: &Plan, words: usize) -> usize {
    let exchange = (words + 1) * MAX_LANES;
    (plan.local_bytes.min(48 << 10) / size_of::<u32>()).saturating_sub(exchange + 64) / words
}

/// Whether [`combine_bins`] takes this many totals of type `V`.
pub(crate) fn has_tables_for<V: Traced>(queue: &Queue, bins: usize) -> bool {
    let plan = Plan::of(queue);
    let local = local_totals(&plan, words(&kinds::<V>()));
    match plan.strategy {
        Strategy::Cpu => true,
        // A table gets few items there, so large ones would outweigh the input.
        _ if plan.limits_loops => bins <= local.min(FEWEST_BINS),
        _ => bins <= local,
    }
}

/// Writes to each place of `outputs` the values that `pairs` has for that bin, combined in order.
/// `combine` is associative, and `identity` changes nothing on either side of it. Pairs for other
/// bins are left out.
pub(crate) fn combine_bins<'a, V: Traced>(
    queue: &Queue,
    pairs: &'a impl Chain<Item = (Expr<u64>, V)>,
    mut outputs: Bindings<'a>,
    identity: V::Host,
    combine: impl FnOnce(V, V) -> V,
) -> Result<()> {
    let (len, bins) = (checked_extent(pairs)?, outputs.capacity());
    let trace = Trace::begin();
    trace.function("Item", "load", LOAD_PARAMETERS, || {
        let ((bin, value), kept) = pairs.trace(Expr::parameter("index"), &mut outputs);
        (bin, kept.unwrap_or_else(|| Expr::literal(true)), value)
    });
    trace.function("Acc", "value_of", "Item item", || {
        fields::<(Expr<u64>, Expr<bool>, V)>("item").2
    });
    trace.function("Acc", "identity", "int none", || captured(identity));
    trace.function("Acc", "combine", "Acc a, Acc b", || combine(fields("a"), fields("b")));
    trace.function("Output", "finish", "Acc total", || fields::<V>("total"));
    let graph = trace.finish()?;
    outputs.check(queue, &graph)?;
    outputs.assert_fits(len, bins, &kinds::<V>());
    let job = Job { graph: &graph, bindings: &outputs, len, bins, words: words(&kinds::<V>()) };
    if bins == 0 { Ok(()) } else { Plan::fit(queue, |plan| job.launch(queue, plan)) }
}

/// Traced totals, without type parameters.
struct Job<'a> {
    graph: &'a Graph,
    bindings: &'a Bindings<'a>,
    len: u64,
    bins: u64,
    /// The size of a total.
    words: usize,
}

struct Layout {
    shape: Shape,
    /// The bins that a table in local memory has room for.
    room: usize,
    /// The most warps to divide the items among.
    warps: u64,
}

impl Job<'_> {
    /// Clearing and merging a table must not outweigh its items.
    fn layout(&self, plan: &Plan) -> Layout {
        let (len, bins, units) = (self.len, self.bins, plan.compute_units as u64);
        if plan.strategy == Strategy::Cpu {
            let for_each_core = units.min(len / bins.max(8192));
            let warps = (len / (16 * bins).max(1 << 16)).min(64 * units).max(for_each_core);
            return Layout { shape: Shape::serial(1), room: 1, warps };
        }
        let (bins, most) = (bins as usize, local_totals(plan, self.words));
        let room = bins.max(FEWEST_BINS).next_power_of_two().min(most).max(bins);
        let in_group = if plan.has_shuffles { (most / room).clamp(1, 8) } else { 1 };
        let group = plan.group(in_group * plan.warp(MAX_LANES));
        // With fewer warps, each needs more loads in flight.
        let wanted = if in_group == 8 { 64 } else { 128 } / self.bindings.row_bytes().max(8);
        let rows = wanted.min(unroll_limit(self.graph)).min(plan.max_items()).max(1);
        // As many groups as run at once.
        let groups = units * (4 * most / (in_group * room)).clamp(4, 32) as u64;
        let resident = (groups * in_group as u64).min(32 * units);
        let warps = resident.min(2 * len / bins as u64);
        Layout { shape: Shape { group, run: 1, rows }, room, warps }
    }

    fn launch(&self, queue: &Queue, plan: &Plan) -> Result<()> {
        let Self { graph, bindings, len, bins, words } = *self;
        let Layout { shape, room, warps } = self.layout(plan);
        let lanes = plan.warp(shape.group) as u64;
        let (strip, in_group) = (lanes * shape.items(), shape.group as u64 / lanes);
        let strips = len.div_ceil(warps.max(1) * strip);
        let strips = plan.most_tiles(graph).map_or(strips, |most| strips.min(most));
        let share = strips * strip;
        let groups = len.div_ceil((share * in_group).max(1)).max(1);
        plan.check_groups(groups, shape, len)?;
        plan.check_loops(queue.device(), graph, |function| match function {
            "combine" => (strips * shape.items() * u64::from(lanes.ilog2() + 2)).max(MERGED),
            _ => strips * shape.items(),
        })?;

        let block = if plan.strategy == Strategy::Cpu { 4096 } else { shape.group as u64 };
        let [run, rows] = shape.defines();
        let defines = [
            run,
            rows,
            ("ROOM", Define::Number(room as u64)),
            ("MERGED", Define::Number(MERGED)),
            ("MERGE_BLOCK", Define::Number(block)),
        ];
        let module = Module::traced(queue, plan, &TOTALS, shape.group, &defines, graph, bindings)?;

        // No two tables share a cache line.
        let mut stride = bins.next_multiple_of(32);
        let table_words = AlgorithmError::fit_usize(groups * stride * words as u64)?;
        // SAFETY: each group writes all the bins of its table before any is read.
        let mut tables = unsafe { Buffer::<u32>::uninit(queue, table_words)? };
        let tables = Arg::allocation(tables.as_view_mut().span, true);
        let args = [tables, stride.arg(), bins.arg(), len.arg(), share.arg()];
        // SAFETY: the streams are read only below `len`, and each bin is compared with `bins`,
        // which all tables have room for.
        unsafe { module.launch("fill_tables", groups, &args)? };

        let (mut count, blocks) = (groups, bins.div_ceil(block) as u32);
        loop {
            let sets = count.div_ceil(MERGED);
            let args = [tables, stride.arg(), bins.arg(), count.arg(), blocks.arg()];
            // SAFETY: `count` tables are `stride` apart, and the outputs have `bins` places.
            unsafe { module.launch("merge_tables", sets * u64::from(blocks), &args)? };
            if sets == 1 {
                return Ok(());
            }
            (count, stride) = (sets, stride * MERGED);
        }
    }
}
