//! Counting or combining the items of each bin.

mod count;
mod edges;
mod even;
mod totals;

pub(crate) use self::totals::{combine_bins, has_tables_for};
