//! Parallel algorithms over buffers.
//!
//! `iter` has the public methods. They are written in terms of three primitives, `map`, `reduce`
//! and `scan`, each of which joins traced functions to a template of device code. `composed`
//! builds the other algorithms on those and on `sort`.

/// Adds methods to everything that can be read.
macro_rules! for_sources {
    ($($methods:tt)*) => {
        impl<T: Number> crate::memory::View<'_, T> { $($methods)* }
        for_sinks! { $($methods)* }
    };
}

/// Adds methods to everything that can be written.
macro_rules! for_sinks {
    ($($methods:tt)*) => {
        impl<T: Number> crate::memory::Buffer<T> { $($methods)* }
        impl<T: Number> crate::memory::ViewMut<'_, T> { $($methods)* }
    };
}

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
