//! The iterators, sorts and other algorithms, on `u32` unless a name or a cell says otherwise.
//!
//! A name that ends in `-view` works on views that start 3 elements into their buffers.

mod data;
mod iterators;
mod moving;
mod rows;
mod runs;
mod searches;
mod sorted;

use self::data::VIEW;
use crate::case::{Growth, Operation};

const fn cell(name: &'static str, measure: data::Cell) -> Operation {
    Operation::linear(name, measure)
}

pub const OPERATIONS: &[Operation] = &[
    cell("map", iterators::map::<0>),
    cell("map-view", iterators::map::<VIEW>),
    cell("map-in-place", iterators::map_in_place),
    cell("collect-into", iterators::collect_into),
    cell("saxpy", iterators::saxpy),
    cell("range", iterators::range),
    cell("sum-u64", iterators::sum),
    cell("product", iterators::product),
    cell("reduce", iterators::reduce),
    cell("count", iterators::count::<0>),
    cell("count-view", iterators::count::<VIEW>),
    cell("min", iterators::min),
    cell("position-min", iterators::position_min),
    cell("scan", iterators::scan),
    cell("exclusive-scan", iterators::exclusive_scan::<0>),
    cell("exclusive-scan-view", iterators::exclusive_scan::<VIEW>),
    cell("filter", iterators::filter::<0>),
    cell("filter-view", iterators::filter::<VIEW>),
    cell("histogram", iterators::histogram::<256>),
    cell("histogram-wide", iterators::histogram::<100_003>),
    cell("histogram-in", iterators::histogram_in),
    cell("group-sums", iterators::group_sums),
    cell("rev", moving::rev),
    cell("chain", moving::chain),
    cell("differences", moving::differences),
    cell("reverse", moving::reverse::<0>),
    cell("reverse-view", moving::reverse::<VIEW>),
    cell("rotate", moving::rotate),
    cell("swap-with", moving::swap_with),
    cell("retain", moving::retain),
    cell("partition", moving::partition),
    cell("partition-in-place", moving::partition_in_place),
    cell("gather", moving::gather),
    cell("gather-or", moving::gather_or),
    cell("scatter", moving::scatter),
    cell("dedup", runs::dedup::<0>),
    cell("dedup-view", runs::dedup::<VIEW>),
    cell("dedup-in-place", runs::dedup_in_place),
    cell("run-lengths", runs::run_lengths),
    cell("reduce-by-key", runs::reduce_by_key),
    cell("scan-by-key", runs::scan_by_key),
    cell("row-sums", rows::sums),
    cell("row-scans", rows::scans),
    cell("row-sorts", rows::sorts),
    cell("transpose", rows::transpose),
    cell("any", searches::any),
    cell("find-item", searches::find),
    cell("position", searches::position),
    cell("position-early", searches::position_early),
    cell("rposition", searches::rposition),
    cell("is-sorted", searches::is_sorted),
    cell("is-partitioned", searches::is_partitioned),
    cell("equal", searches::equal),
    cell("mismatch", searches::mismatch),
    cell("cmp", searches::cmp),
    cell("find-subslice", searches::find_subslice),
    cell("find-subslice-repetitive", searches::find_subslice_repetitive),
    cell("rfind-subslice", searches::rfind_subslice),
    cell("sort", sorted::sort::<0>),
    cell("sort-view", sorted::sort::<VIEW>),
    cell("sort-by-key", sorted::sort_by_key),
    cell("sort-pairs", sorted::sort_pairs),
    cell("select-nth", sorted::select_nth),
    cell("nth-smallest", sorted::nth_smallest),
    cell("binary-search", sorted::binary_search),
    cell("lower-bounds", sorted::lower_bounds).growth(Growth::Linearithmic),
    cell("merge", sorted::merge::<0>),
    cell("merge-view", sorted::merge::<VIEW>),
    cell("union", sorted::union),
    cell("intersection", sorted::intersection),
    cell("difference", sorted::difference),
    cell("symmetric-difference", sorted::symmetric_difference),
    cell("is-superset", sorted::is_superset),
];
