//! Counting the items of each bin.

mod count;
mod edges;
mod even;
