//! The launches that reduce and scan columns. See `columns.cl`.

#![allow(unsafe_code)]

use super::job::{Job, LEVELS, Level, levels};
use crate::{
    compute::{
        engine::{ACCUMULATOR, Define, FOLD, Plan, STREAMS, Scalar, Strategy, Template, cpu_share},
        ir::struct_bytes,
    },
    error::Result,
};

static COLUMNS: Template = Template {
    name: "columns",
    sources: &[STREAMS, ACCUMULATOR, FOLD, LEVELS, include_str!("columns.cl")],
};

/// What is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Totals {
    /// One for each column.
    Final,
    /// One for each item.
    Running,
}

/// Goes down the columns of a grid that is not empty.
pub(super) fn walk_columns(
    job: &Job<'_>,
    plan: &Plan,
    [width, height]: [u64; 2],
    totals: Totals,
) -> Result<()> {
    assert!(width * height == job.len && job.len > 0);
    let (is_cpu, cores) = (plan.strategy == Strategy::Cpu, plan.compute_units as u64);
    let shape = job.shape(plan, if is_cpu { 1 } else { height });
    // On a CPU, the totals of a work-item's columns stay in the nearest cache.
    let columns = if is_cpu { (4096 / struct_bytes(&job.accumulator)).max(16) as u64 } else { 1 };
    let strips = width.div_ceil(columns);
    let (share, enough_strips) = match is_cpu {
        true => ((cpu_share(&job.graph, job.len) / width.min(columns)).max(64), cores),
        false => (64, 1024 * cores),
    };
    // A scan in parts reads its items twice.
    let is_whole = totals == Totals::Running && strips >= enough_strips && !plan.limits_loops;
    let share = |length| if is_whole || length <= 2 * share { length } else { share };

    let defines =
        [("COLUMNS", Define::Number(columns)), ("SCAN", Define::flag(totals == Totals::Running))];
    let (levels, count) = levels(width, height, share);
    let most_items = levels.iter().map(|level| level.share).max().unwrap_or(0);
    let module = job.module(plan, &COLUMNS, shape, most_items, &defines)?;
    let partials = job.partials(count)?;
    let launch = |name, &Level { from, to, length, share, parts }: &Level| {
        let groups = (strips * parts).div_ceil(shape.group as u64);
        plan.check_launch(groups, shape, job.len)?;
        let args = [
            partials.arg(),
            from.arg(),
            to.arg(),
            width.arg(),
            length.arg(),
            parts.arg(),
            share.arg(),
        ];
        // SAFETY: the chain is this grid, and each later level is what the one before wrote. A
        // work-item stays within its own part of its columns.
        unsafe { module.launch(name, groups, &args) }
    };
    if totals == Totals::Final {
        return levels.iter().try_for_each(|level| launch("fold_columns", level));
    }
    levels[..levels.len() - 1].iter().try_for_each(|level| launch("fold_columns", level))?;
    levels.iter().rev().try_for_each(|level| launch("scan_columns", level))
}
