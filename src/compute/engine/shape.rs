//! How the items of a chain are divided among work-items. See `device/streams.cl`.

use super::template::Define;
use crate::{
    compute::ir::{Graph, Kind},
    device::Strategy,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// Work-items in a group.
    pub group: usize,
    /// Neighbouring items that a work-item takes at once.
    pub run: usize,
    /// Runs for each work-item.
    pub rows: usize,
}

impl Shape {
    /// One work-item to a group, for CPUs.
    pub fn serial(run: usize) -> Self {
        Self { group: 1, run, rows: 1 }
    }

    /// Runs that fill 16 bytes of the widest buffer, and at most `items` for each work-item.
    pub fn tiled(group: usize, widest: usize, items: usize) -> Self {
        let items = 1 << items.max(1).ilog2();
        let run = (16 / widest).min(items);
        Self { group, run, rows: items / run }
    }

    /// The same items in half as many rows.
    pub fn with_longer_runs(self) -> Self {
        let rows = self.rows.div_ceil(2);
        Self { run: self.run * self.rows / rows, rows, ..self }
    }

    /// The same items as one run. Each row costs a round of exchanges, which is slow when they are
    /// emulated.
    pub fn with_one_row_unless_gpu(self, strategy: Strategy) -> Self {
        match strategy {
            Strategy::Gpu => self,
            _ => Self { run: self.run * self.rows, rows: 1, ..self },
        }
    }

    /// Items for each work-item.
    pub fn items(self) -> u64 {
        (self.run * self.rows) as u64
    }

    pub fn tile(self) -> u64 {
        self.group as u64 * self.items()
    }

    /// The most times that a work-item combines two totals to fold or scan its part of a tile.
    pub fn combinations(self) -> u64 {
        2 * self.items() + (self.rows as u64 + 1) * u64::from(self.group.ilog2() + 3)
    }

    pub fn defines(self) -> [(&'static str, Define); 2] {
        [("RUN", Define::Number(self.run as u64)), ("ROWS", Define::Number(self.rows as u64))]
    }
}

/// How many copies of the graph's code are worth making. When much work goes into an item, memory
/// speed is beside the point and unrolling only slows the compiler down.
pub(crate) fn unroll_limit(graph: &Graph) -> usize {
    (2048 / graph.cost().max(1)).max(1)
}

/// How many items a core takes at a time: enough to hide the cost of starting a group, few enough
/// to keep all cores busy and float totals accurate.
pub(crate) fn cpu_share(graph: &Graph, len: u64) -> u64 {
    let share = (64 * unroll_limit(graph) as u64).min(1 << 16);
    share.max(len >> 16).next_power_of_two()
}

/// Whether a CPU's compiler must be shown how to regroup a fold. See `device/fold.cl`.
pub(crate) fn needs_regrouping(accumulator: &[Kind]) -> bool {
    accumulator.iter().any(|kind| kind.is_float())
}

/// How many 32-bit registers hold these fields.
pub(crate) fn words(fields: &[Kind]) -> usize {
    fields.iter().map(|kind| kind.bytes().div_ceil(4)).sum()
}
