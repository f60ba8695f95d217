//! Parallel algorithms over buffers.
//!
//! `iter` has the public methods. They are written in terms of three primitives, `map`, `reduce`
//! and `scan`, each of which joins traced functions to a template of device code. `composed`
//! builds the other algorithms on those and on `sort`.

mod bindings;
mod collect;
mod composed;
mod device;
mod iter;
mod map;
mod module;
mod plan;
mod random;
mod reduce;
mod result;
mod scan;
mod scratch;
mod shape;
mod sort;

pub use self::{
    collect::Collect,
    composed::Equatable,
    iter::{Chain, IndexedChain, IntoIter, Iter, RangeIndex, range},
    plan::Strategy,
    random::{Random, Weights, philox4x32},
    sort::SortKey,
};
