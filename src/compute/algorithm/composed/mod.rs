//! The algorithms that are built on `map`, `reduce`, `scan` and the sort.
//!
//! What `std` has on iterators is a method of `Iter`, and what it has on slices is a method of
//! buffers and views. Most of them read a chain at several indices, which `access` makes possible.

mod access;
mod adaptors;
mod binary_search;
mod by_key;
mod compare;
mod dedup;
mod gather;
mod histogram;
mod is_sorted;
mod merge;
mod neighbours;
mod nth;
mod order;
mod partition;
mod reverse;
mod scatter;
mod sets;
mod subslice;
mod walk;

pub use self::order::Equatable;
