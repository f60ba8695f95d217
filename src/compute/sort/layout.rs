//! How a sort is spread over a device.

use crate::compute::engine::{Plan, Strategy, Template, Warps};

pub(super) const DIGITS: usize = 256;

/// Up to here, comparing every pair of keys in a row is quicker than a pass for each byte.
const LONGEST_SHORT_ROW: usize = 64;

/// The bytes of what a sort moves, and of the numbers that it counts with.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub key: usize,
    /// 0 without values.
    pub value: usize,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// One launch, in local memory.
    OneTile,
    /// One launch a pass, whose groups learn from each other where their keys go.
    LookBack,
    /// Each pass counts the digits of every tile, sums the counts and moves the tiles.
    TileCounts,
    /// The same, with a long chunk for each work-item. A single chunk takes a single launch.
    Chunks,
    /// One launch for many rows that are too short to pay for a table of digits.
    ShortRows,
}

macro_rules! template {
    ($name:literal: $($file:literal),*) => {
        &Template { name: $name, sources: &[include_str!("digits.cl"), $(include_str!($file)),*] }
    };
}

impl Method {
    pub(super) fn template(self) -> &'static Template {
        match self {
            Self::OneTile => template!("one-tile sort": "tile.cl", "one_tile.cl"),
            Self::LookBack => {
                template!("look-back sort": "tile.cl", "look_back.cl", "scatter_tiles.cl")
            }
            Self::TileCounts => {
                template!("tiled sort": "tile.cl", "tile_counts.cl", "scatter_tiles.cl")
            }
            Self::Chunks => template!("chunked sort": "chunks.cl"),
            Self::ShortRows => template!("short-row sort": "short_rows.cl"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub method: Method,
    /// Work-items in a group.
    pub group: usize,
    /// The rows of a tile, or the length of a chunk's batches.
    pub items: usize,
    /// Tiles or chunks, or the groups that share out rows.
    pub groups: usize,
}

impl Layout {
    pub(super) fn new(plan: &Plan, len: usize, widths: Widths) -> Self {
        let tiles = tile_groups(plan).find_map(|group| Self::tiles(plan, len, widths, group));
        tiles.unwrap_or_else(|| Self::chunks(plan, len, widths))
    }

    /// For `height` rows of `width` keys, if one launch can sort each by itself.
    pub(super) fn rows(plan: &Plan, width: usize, height: usize, widths: Widths) -> Option<Self> {
        let is_cpu = plan.strategy == Strategy::Cpu;
        if width <= LONGEST_SHORT_ROW {
            let group = plan.group(if is_cpu { 1 } else { 256 });
            let tile = (plan.local_bytes / 2 / (widths.key + widths.value)).min(1024);
            let items =
                (tile / group).min(if is_cpu { tile } else { 16 }).max(width.div_ceil(group));
            let groups = height.div_ceil(group * items / width);
            return Some(Self { method: Method::ShortRows, group, items, groups });
        }
        // The smallest group wastes the least on padding, and on counts for each of its subwarps.
        let tiles =
            tile_groups(plan).rev().filter_map(|group| Self::tiles(plan, width, widths, group));
        let single = tiles.filter(|tiles| tiles.method == Method::OneTile);
        if let Some(tile) = single.min_by_key(|tile| tile.items.max(16)) {
            return Some(Self { groups: height, ..tile });
        }
        let chunks = Self::new(plan, width, widths);
        let fills_cores = is_cpu && height >= 4 * plan.compute_units;
        let groups = if is_cpu { height.min(8 * plan.compute_units) } else { height };
        (chunks.method == Method::Chunks && (chunks.groups == 1 || fills_cores))
            .then_some(Self { groups, ..chunks })
    }

    /// Long tiles are the fastest, since more keys of one digit are then written together.
    fn tiles(plan: &Plan, len: usize, widths: Widths, group: usize) -> Option<Self> {
        const FEWEST_ROWS: usize = 4;
        let (tables_per_subwarp, row_choices): (_, &[_]) = match plan.warps {
            // A launch costs so little here that the empty rows of a single tile matter.
            Warps::Ptx => (1, &[4, 8, 12, 16, 20, 38]),
            // llvmpipe takes seconds to compile more.
            _ if plan.limits_loops => (2, &[8]),
            _ => (2, &[16]),
        };
        let exchange = if plan.has_shuffles { 0 } else { 4 * group };
        let tables = DIGITS * (widths.offset + group / plan.warp(32) * tables_per_subwarp * 4);
        let room = plan.local_bytes.saturating_sub(tables + exchange + 256);
        let enough = row_choices.iter().find(|&&rows| group * rows >= len).or(row_choices.last())?;
        let items = (room / (group * widths.key.max(widths.value))).min(*enough);
        if items < FEWEST_ROWS {
            return None;
        }

        let groups = len.div_ceil(group * items);
        let method = match groups {
            1 => Method::OneTile,
            _ if plan.look_back => Method::LookBack,
            _ => Method::TileCounts,
        };
        Some(Self { method, group, items, groups })
    }

    fn chunks(plan: &Plan, len: usize, widths: Widths) -> Self {
        let groups = match plan.strategy {
            // A shorter chunk gains less from its core than the further launches cost.
            Strategy::Cpu => (len / 32_768).clamp(1, 4 * plan.compute_units),
            // Eight passes over this stay within any device's limit on loops.
            _ => len.div_ceil(1024),
        };
        let most = plan.local_bytes / ((DIGITS + 1) * (widths.key + widths.value));
        Self { method: Method::Chunks, group: 1, items: 1 << most.clamp(1, 32).ilog2(), groups }
    }
}

/// The sizes of group that can order a tile, the largest first.
fn tile_groups(plan: &Plan) -> impl DoubleEndedIterator<Item = usize> {
    let subwarp = plan.warp(32);
    let largest = if plan.strategy == Strategy::Cpu { 0 } else { plan.group(8 * subwarp) };
    [256, 128, 64, 32, 16].into_iter().filter(move |group| (subwarp..=largest).contains(group))
}
