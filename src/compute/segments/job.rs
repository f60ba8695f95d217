//! What the launches for rows, columns and unequal segments share. See `levels.cl`.

#![allow(unsafe_code)]

use smallvec::SmallVec;

use crate::{
    compute::{
        engine::{
            Bindings, Define, Module, Plan, Shape, Strategy, Template, Warps, needs_regrouping,
            unroll_limit, words,
        },
        ir::{Kind, struct_bytes},
        trace::Recording,
    },
    error::{AlgorithmError, Result},
    kernel::Arg,
    memory::{Buffer, Source},
    queue::Queue,
};

pub(super) const LEVELS: &str = include_str!("levels.cl");

/// In the place of a partial total's number: the chain, or the outputs.
const CHAIN: u64 = u64::MAX;

/// A traced reduction or scan of each segment, without type parameters.
///
/// The graph has `load`, `combine` and `finish`, and for a reduction `identity`. The streams have
/// `len` items, and the outputs have room for every result.
pub(super) struct Job<'a> {
    pub queue: &'a Queue,
    pub graph: Recording,
    pub bindings: Bindings<'a>,
    pub accumulator: SmallVec<[Kind; 8]>,
    pub is_commutative: bool,
    pub len: u64,
}

/// One launch, which folds segments of `length` items in `parts` parts of `share`.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub from: u64,
    pub to: u64,
    pub length: u64,
    pub share: u64,
    pub parts: u64,
}

/// The levels that take `segments` segments of `length` down to one total each, and how many
/// partial totals they write. `share(length)` is at least 2, or else at least `length`.
pub(super) fn levels(
    segments: u64,
    mut length: u64,
    share: impl Fn(u64) -> u64,
) -> (SmallVec<[Level; 4]>, u64) {
    let (mut levels, mut from, mut used) = (SmallVec::new(), CHAIN, 0);
    loop {
        let share = share(length).max(1);
        let parts = length.div_ceil(share).max(1);
        levels.push(Level {
            from,
            to: if parts == 1 { CHAIN } else { used },
            length,
            share,
            parts,
        });
        if parts == 1 {
            return (levels, used);
        }
        (from, length, used) = (used, parts, used + segments * parts);
    }
}

/// The partial totals of all levels, if there are any.
pub(super) struct Partials(Option<Buffer<u32>>);

impl Partials {
    pub(super) fn arg(&self) -> Arg<'_> {
        self.0.as_ref().map_or(Arg::NULL, |words| Arg::allocation(words.as_view().span, true))
    }
}

impl Job<'_> {
    /// For work-items that each fold about `count` items: a group of a power of two, and how many
    /// items to read at once. On a CPU, `run` is as in `fold.cl`.
    pub(super) fn shape(&self, plan: &Plan, count: u64) -> Shape {
        let unroll = unroll_limit(&self.graph);
        if plan.strategy == Strategy::Cpu {
            let run = if self.is_commutative && count >= 256 { 32 } else { 8 };
            return Shape::serial(run.min(unroll));
        }
        let wanted = if plan.warps == Warps::Emulated { 128 } else { 256 };
        let group = plan.group(wanted.min(plan.local_bytes / 2 / struct_bytes(&self.accumulator)));
        let batch = (count.clamp(4, 16).next_power_of_two() as usize)
            .min(32 / words(&self.accumulator).max(1))
            .min(plan.max_items())
            .min(unroll);
        Shape { group: 1 << group.ilog2(), run: 1, rows: 1 << batch.max(1).ilog2() }
    }

    /// Builds `template`, for work-items that each go through at most `most_items`.
    pub(super) fn module(
        &self,
        plan: &Plan,
        template: &Template,
        shape: Shape,
        most_items: u64,
        own_defines: &[(&'static str, Define)],
    ) -> Result<Module<'_>> {
        let Self { queue, graph, bindings, .. } = self;
        plan.check_loops(queue.device(), graph, |function| match function {
            "combine" => most_items + u64::from(shape.group.ilog2()),
            _ => most_items.next_multiple_of(shape.items()),
        })?;
        let [run, rows] = shape.defines();
        let common = [
            run,
            rows,
            ("BATCH", Define::Number(shape.rows as u64)),
            ("COMMUTATIVE", Define::flag(self.is_commutative)),
            ("REGROUP", Define::flag(needs_regrouping(&self.accumulator))),
        ];
        let defines: SmallVec<[_; 8]> = common.iter().chain(own_defines).copied().collect();
        Module::traced(queue, plan, template, shape.group, &defines, graph, bindings)
    }

    /// Room for `count` partial totals, which only kernels can read.
    pub(super) fn partials(&self, count: u64) -> Result<Partials> {
        let len = AlgorithmError::fit_usize(count * words(&self.accumulator) as u64)?;
        // SAFETY: a level is read only after the launch that writes all of it.
        Ok(Partials((len > 0).then(|| unsafe { Buffer::uninit(self.queue, len) }).transpose()?))
    }
}
