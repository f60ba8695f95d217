//! Running totals, and the compaction that they make possible.

#![allow(unsafe_code)]

use smallvec::SmallVec;

use crate::{
    compute::{
        engine::{
            ACCUMULATOR, Bindings, Define, FOLD, Module, Plan, STREAMS, Scalar, Scratch, Shape,
            Strategy, Template, cpu_share, needs_regrouping, unroll_limit, words,
        },
        ir::{Kind, struct_bytes},
        iter::{Chain, checked_extent, trace_load},
        trace::{Expr, Integer, Recording, Trace, Traced, fields, kinds},
    },
    error::Result,
    queue::Queue,
};

static TILES: Template = Template {
    name: "scan by tiles",
    sources: &[STREAMS, ACCUMULATOR, include_str!("prefix.cl"), include_str!("tiles.cl")],
};

static CHUNKS: Template = Template {
    name: "scan by chunks",
    sources: &[STREAMS, ACCUMULATOR, FOLD, include_str!("chunks.cl")],
};

/// What a scan knows about one item when it writes the output for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scanned<I, A> {
    /// The item's position before any filter.
    pub index: Expr<u64>,
    pub item: I,
    /// The total of the earlier items. If there are none, all its fields are zero.
    pub before: A,
    /// The total of the earlier items and this one.
    pub through: A,
}

/// Writes one output for each position of the chain. `lift` is also told whether the item passed
/// the chain's filters. `combine` is associative.
pub(super) fn scan<'a, C: Chain<Item: Traced>, A: Traced, O: Traced>(
    queue: &Queue,
    chain: &'a C,
    outputs: Bindings<'a>,
    lift: impl FnOnce(C::Item, Expr<bool>) -> A,
    combine: impl FnOnce(A, A) -> A,
    finish: impl FnOnce(Scanned<C::Item, A>) -> O,
) -> Result<()> {
    let job = Job::trace(queue, chain, outputs, lift, combine, finish)?;
    job.run(queue, None).map(drop)
}

/// Whether [`scan_rows`] keeps all cores busy with rows of `width`, and their float totals accurate.
pub(super) fn scans_whole_rows(plan: &Plan, [width, height]: [u64; 2]) -> bool {
    plan.strategy == Strategy::Cpu
        && (1..=1 << 16).contains(&width)
        && height >= plan.compute_units as u64
}

/// A [`scan`] of each row, in one pass. [`scans_whole_rows`] must allow it.
pub(super) fn scan_rows<'a, C: Chain<Item: Traced>, A: Traced, O: Traced>(
    (queue, plan): (&Queue, &Plan),
    (chain, shape): (&'a C, [u64; 2]),
    outputs: Bindings<'a>,
    lift: impl FnOnce(C::Item, Expr<bool>) -> A,
    combine: impl FnOnce(A, A) -> A,
    finish: impl FnOnce(Scanned<C::Item, A>) -> O,
) -> Result<()> {
    Job::trace(queue, chain, outputs, lift, combine, finish)?.launch_rows(queue, plan, shape)
}

/// A [`scan`] in which `lift` also chooses the items that get an output. Writes as many of them as
/// fit, next to each other, and returns how many were chosen.
pub(crate) fn compact<'a, C: Chain<Item: Traced>, A: Traced, O: Traced>(
    queue: &Queue,
    chain: &'a C,
    outputs: Bindings<'a>,
    lift: impl FnOnce(C::Item, Expr<bool>) -> (Expr<bool>, A),
    combine: impl FnOnce(A, A) -> A,
    finish: impl FnOnce(Scanned<C::Item, A>) -> O,
) -> Result<u64> {
    if u32::try_from(chain.extent()?).is_ok() {
        compact_counting::<u32, _, _, _>(queue, chain, outputs, lift, combine, finish)
    } else {
        compact_counting::<u64, _, _, _>(queue, chain, outputs, lift, combine, finish)
    }
}

fn compact_counting<'a, N: Integer, C: Chain<Item: Traced>, A: Traced, O: Traced>(
    queue: &Queue,
    chain: &'a C,
    outputs: Bindings<'a>,
    lift: impl FnOnce(C::Item, Expr<bool>) -> (Expr<bool>, A),
    combine: impl FnOnce(A, A) -> A,
    finish: impl FnOnce(Scanned<C::Item, A>) -> O,
) -> Result<u64> {
    let capacity = outputs.capacity();
    let lift = |item, kept| {
        let (chosen, acc) = lift(item, kept);
        (chosen.cast::<N>(), acc)
    };
    let combine = |(m, a): (Expr<N>, A), (n, b): (Expr<N>, A)| (m + n, combine(a, b));
    let finish = |counted: Scanned<C::Item, (Expr<N>, A)>| {
        finish(Scanned {
            index: counted.index,
            item: counted.item,
            before: counted.before.1,
            through: counted.through.1,
        })
    };
    let job = Job::trace(queue, chain, outputs, lift, combine, finish)?;
    match job.run(queue, Some(capacity))? {
        // The count is the first field of the total.
        Some(scratch) => Ok(scratch.total::<Expr<N>>()?.to_word()),
        None => Ok(0),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Whole,
    Compact,
    Rows,
}

/// A traced scan, without type parameters.
struct Job<'a> {
    len: u64,
    graph: Recording,
    bindings: Bindings<'a>,
    accumulator: SmallVec<[Kind; 8]>,
    output: SmallVec<[Kind; 8]>,
    item_words: usize,
}

impl<'a> Job<'a> {
    fn trace<C: Chain<Item: Traced>, A: Traced, O: Traced>(
        queue: &Queue,
        chain: &'a C,
        mut bindings: Bindings<'a>,
        lift: impl FnOnce(C::Item, Expr<bool>) -> A,
        combine: impl FnOnce(A, A) -> A,
        finish: impl FnOnce(Scanned<C::Item, A>) -> O,
    ) -> Result<Self> {
        let len = checked_extent(chain)?;
        let trace = Trace::begin();
        trace_load(&trace, chain, &mut bindings);
        trace.function("Acc", "lift", "Item item", || {
            let (item, kept) = fields("item");
            lift(item, kept)
        });
        trace.function("Acc", "combine", "Acc a, Acc b", || combine(fields("a"), fields("b")));
        let parameters = "ulong index, Item item, Acc before, Acc through";
        trace.function("Output", "finish", parameters, || {
            finish(Scanned {
                index: Expr::parameter("index"),
                item: fields("item"),
                before: fields("before"),
                through: fields("through"),
            })
        });
        let graph = trace.finish()?;
        bindings.check(queue, &graph)?;
        Ok(Self {
            len,
            graph,
            bindings,
            accumulator: kinds::<A>(),
            output: kinds::<O>(),
            item_words: words(&kinds::<C::Item>()),
        })
    }

    fn shape(&self, plan: &Plan, compacts: bool) -> Shape {
        let unroll = unroll_limit(&self.graph);
        if plan.strategy == Strategy::Cpu {
            return Shape::serial(unroll.min(8));
        }
        // The rest is for the small arrays, and for the driver.
        let local_bytes = plan.local_bytes * 2 / 3;
        let staged_bytes = struct_bytes(&self.output);
        let least_per_work_item = staged_bytes + 4 * words(&self.accumulator);
        let wanted = if plan.strategy == Strategy::Gpu { 256 } else { 128 };
        let group = plan.group(wanted.min(local_bytes / least_per_work_item));

        let registers = self.item_words.max(words(&self.accumulator).div_ceil(2));
        let items = (32 / registers)
            .min(unroll)
            .min(plan.max_items())
            .min(local_bytes / (group * staged_bytes));
        let mut shape = Shape::tiled(group, self.bindings.widest(), items);
        if compacts && self.accumulator.len() > 1 {
            // This saves exchanges, and costs nothing in stores that are staged anyway.
            shape = shape.with_longer_runs();
        }
        shape.with_one_row_unless_gpu(plan.strategy)
    }

    /// Compacts if given the outputs' capacity. Unless the chain is empty, returns the scratch
    /// memory, which then holds the total.
    fn run<'q>(&self, queue: &'q Queue, capacity: Option<u64>) -> Result<Option<Scratch<'q>>> {
        if self.len == 0 {
            return Ok(None);
        }
        Plan::fit(queue, |plan| self.launch(queue, plan, capacity)).map(Some)
    }

    fn launch<'q>(
        &self,
        queue: &'q Queue,
        plan: &Plan,
        capacity: Option<u64>,
    ) -> Result<Scratch<'q>> {
        let Self { len, ref graph, ref bindings, .. } = *self;
        bindings.assert_fits(len, capacity.unwrap_or(len), &self.output);
        let shape = self.shape(plan, capacity.is_some());
        let (template, share) = match plan.strategy {
            // Each group folds the totals of all earlier ones, which must be few beside its items.
            Strategy::Cpu => (&CHUNKS, cpu_share(graph, len).max(4 * len.isqrt())),
            _ => (&TILES, shape.tile()),
        };
        let groups = len.div_ceil(share);
        plan.check_groups(groups, shape, len)?;
        let group = shape.group as u64;
        plan.check_loops(queue.device(), graph, |function| match function {
            "combine" => shape.combinations() + 2 * (groups / group) + groups.min(group),
            "lift" => 3 * shape.items(),
            _ => shape.items(),
        })?;

        let form = if capacity.is_some() { Form::Compact } else { Form::Whole };
        let module = self.module(queue, plan, template, shape, form)?;
        // The levels of the look-back tree above the tiles have a fifteenth as many nodes, or
        // fewer.
        let scratch = Scratch::take(queue, plan, groups + groups / 15, &self.accumulator)?;
        let [partials, epoch, result] = scratch.args(capacity.is_some());
        let capacity = capacity.unwrap_or(len);
        let pass = |groups, totals_only: u32| {
            let args = [
                partials,
                epoch,
                result,
                len.arg(),
                share.arg(),
                capacity.arg(),
                totals_only.arg(),
            ];
            // SAFETY: the kernel reads the streams only below `len`, and writes each output once,
            // below `capacity`. Counts, which come from a `bool`, keep it inside its local memory.
            unsafe { module.launch("scan", groups, &args) }
        };
        if !plan.look_back && groups > 1 {
            // No group needs the total of the last.
            let earlier = groups - 1;
            pass(earlier, 1)?;
            if plan.strategy != Strategy::Cpu {
                // SAFETY: the first pass filled these partials.
                unsafe {
                    module.launch("scan_partials", 1, &[partials, epoch, result, earlier.arg()])?
                };
            }
        }
        pass(groups, 0)?;
        Ok(scratch)
    }

    fn launch_rows(&self, queue: &Queue, plan: &Plan, [width, height]: [u64; 2]) -> Result<()> {
        let len = self.len;
        assert!(scans_whole_rows(plan, [width, height]) && width * height == len);
        self.bindings.assert_fits(len, len, &self.output);
        let shape = self.shape(plan, false);
        let share = cpu_share(&self.graph, len).next_multiple_of(width);
        let groups = len.div_ceil(share);
        plan.check_groups(groups, shape, len)?;
        let module = self.module(queue, plan, &CHUNKS, shape, Form::Rows)?;
        // SAFETY: the rows end at `len`, and each work-item writes the outputs of its own.
        unsafe { module.launch("scan", groups, &[len.arg(), share.arg(), width.arg()]) }
    }

    fn module<'m>(
        &'m self,
        queue: &'m Queue,
        plan: &Plan,
        template: &Template,
        shape: Shape,
        form: Form,
    ) -> Result<Module<'m>> {
        let Self { graph, bindings, .. } = self;
        let tile_bytes = shape.tile() * bindings.row_bytes() as u64;
        let [run, rows] = shape.defines();
        let defines = [
            run,
            rows,
            ("COMPACT", Define::flag(form == Form::Compact)),
            ("IN_ROWS", Define::flag(form == Form::Rows)),
            ("TILES_AHEAD", Define::Number(plan.prefetch_bytes / tile_bytes.max(1))),
            ("REGROUP", Define::flag(needs_regrouping(&self.accumulator))),
            ("HEAVY", Define::flag(unroll_limit(graph) == 1)),
        ];
        Module::traced(queue, plan, template, shape.group, &defines, graph, bindings)
    }
}
