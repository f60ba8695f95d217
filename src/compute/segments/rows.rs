//! The launches that reduce rows, and segments of unequal length.

#![allow(unsafe_code)]

use smallvec::SmallVec;

use super::{
    job::{Job, LEVELS, Level, Partials, levels},
    offsets::Offsets,
};
use crate::{
    compute::engine::{
        ACCUMULATOR, Define, FOLD, Module, Plan, STREAMS, Scalar, Shape, Strategy, Template,
        cpu_share,
    },
    error::Result,
    kernel::Arg,
    memory::Source,
};

const TEAMS: &str = include_str!("rows.cl");

static ROWS: Template = Template {
    name: "reduce rows",
    sources: &[STREAMS, ACCUMULATOR, include_str!("load_in_row.cl"), FOLD, LEVELS, TEAMS],
};

static SEGMENTS: Template = Template {
    name: "reduce segments",
    sources: &[STREAMS, ACCUMULATOR, FOLD, LEVELS, TEAMS, include_str!("offsets.cl")],
};

/// How runs of neighbouring items are shared out. See `rows.cl`.
struct Teams<'a> {
    job: &'a Job<'a>,
    plan: &'a Plan,
    shape: Shape,
    /// The most items of a row that one work-item folds.
    most_each: u64,
}

impl<'a> Teams<'a> {
    /// For runs of about `length`.
    fn new(job: &'a Job<'a>, plan: &'a Plan, length: u64) -> Self {
        let (count, most_each) = match plan.strategy {
            Strategy::Cpu => (length, cpu_share(&job.graph, job.len)),
            // Where order counts, a work-item's items are neighbours, and a warp's reads lie apart.
            _ => (length.min(8), if job.is_commutative { 32 } else { 16 }),
        };
        Self { job, plan, shape: job.shape(plan, count), most_each }
    }

    fn is_cpu(&self) -> bool {
        self.plan.strategy == Strategy::Cpu
    }

    /// The work-items in a team for `count` items. Up to a warp, each takes one batch.
    fn members(&self, count: u64) -> u64 {
        let members = count.div_ceil(8).min(32).max(count.div_ceil(self.most_each));
        members.next_power_of_two().min(self.shape.group as u64)
    }

    /// The groups that hold `teams` teams of `members`.
    fn groups(&self, teams: u64, members: u64) -> Result<u64> {
        let groups = (teams * members).div_ceil(self.shape.group as u64);
        self.plan.check_launch(groups, self.shape, self.job.len).map(|()| groups)
    }

    /// # Safety
    ///
    /// The level's source has `height` rows, and its target has room for a total for each part.
    unsafe fn fold_rows(
        &self,
        module: &Module<'_>,
        partials: &Partials,
        Level { from, to, length, share, parts }: Level,
        height: u64,
    ) -> Result<()> {
        let count = length.min(share);
        let (team, groups) = if self.is_cpu() {
            let each = (self.most_each / count.max(4)).max(1);
            (each, self.groups((height * parts).div_ceil(each), 1)?)
        } else {
            (self.members(count), self.groups(height * parts, self.members(count))?)
        };
        let (share, team) = (share as u32, team as u32);
        let args = [
            partials.arg(),
            from.arg(),
            to.arg(),
            length.arg(),
            height.arg(),
            parts.arg(),
            share.arg(),
            team.arg(),
        ];
        // SAFETY: each part lies within its row, and has one total.
        unsafe { module.launch("fold_rows", groups, &args) }
    }
}

/// Writes a total for each of `height` rows, of which there is at least one.
pub(super) fn fold_rows(job: &Job<'_>, plan: &Plan, [width, height]: [u64; 2]) -> Result<()> {
    assert_eq!(width * height, job.len);
    let teams = Teams::new(job, plan, width);
    let module = job.module(plan, &ROWS, teams.shape, teams.most_each, &[])?;
    let (levels, count) = levels(height, width, |_| teams.most_each * teams.shape.group as u64);
    let partials = job.partials(count)?;
    // SAFETY: the chain is these rows, and each later level reads what the one before wrote.
    levels
        .iter()
        .try_for_each(|&level| unsafe { teams.fold_rows(&module, &partials, level, height) })
}

/// Writes a total for each segment, of which there is at least one. See `offsets.cl`.
pub(super) fn fold_segments(job: &Job<'_>, plan: &Plan, offsets: &Offsets) -> Result<()> {
    let (len, segments) = (job.len, offsets.segment_count() as u64);
    assert_eq!(offsets.item_count() as u64, len);
    let mean = len.div_ceil(segments);
    let teams = Teams::new(job, plan, mean);
    let members = teams.members(mean);
    // The more there is to do, the longer one team can take without being waited for.
    let (block_bits, limit) = match plan.strategy {
        Strategy::Cpu => (10, teams.most_each.max(2 << 10)),
        _ => (5, members * (len >> 16).clamp(64, 512)),
    };
    let (block, longest) = (1 << block_bits, u64::from(offsets.longest));
    let mut height = u32::from(longest > limit);
    while height > 0 && longest >> (height * block_bits) > 2 * block * members {
        height += 1;
    }
    let from_tree = if height > 0 { 2 * block * u64::from(height + 1) } else { 0 };
    let most_each = longest.min(limit).div_ceil(members).max(from_tree);
    let defines = [
        ("BLOCK_BITS", Define::Number(block_bits.into())),
        ("TREE", Define::flag(height > 0)),
        ("ALL_SHORT", Define::flag(teams.is_cpu() && longest <= 32)),
    ];
    let module = job.module(plan, &SEGMENTS, teams.shape, most_each, &defines)?;

    let nodes = |level: u32| len >> (level * block_bits);
    let partials = job.partials((1..=height).map(nodes).sum())?;
    let (count, limit) = (segments as u32, limit as u32);
    let starts = Arg::allocation(offsets.starts.as_view().span, false);
    let launch = |name, groups, more: &[Arg<'_>]| {
        let common = [partials.arg(), starts, count.arg(), limit.arg()];
        let args: SmallVec<[_; 6]> = common.iter().chain(more).copied().collect();
        // SAFETY: the offsets fill their allocation, never fall, and end at the chain's length.
        // Each level of the tree has room for its whole blocks, and only those are used.
        unsafe { module.launch(name, groups, &args) }
    };

    if height > 0 {
        let members = teams.members(block);
        launch("fold_blocks", teams.groups(nodes(1), members)?, &[(members as u32).arg()])?;
    }
    let mut from = 0;
    for level in 2..=height {
        let to = from + nodes(level - 1);
        let blocks = Level { from, to, length: block, share: block, parts: 1 };
        // SAFETY: the level below is written, and has a block for each of these nodes.
        unsafe { teams.fold_rows(&module, &partials, blocks, nodes(level))? };
        from = to;
    }
    let (team, groups) = match teams.is_cpu() {
        true => (teams.most_each, teams.groups((len + segments).div_ceil(teams.most_each), 1)?),
        false => (members, teams.groups(segments, members)?),
    };
    launch("fold_segments", groups, &[height.arg(), (team as u32).arg()])
}
