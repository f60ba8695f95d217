//! Lazy iterators. Their terminal operations are in the folders of the algorithms.
//!
//! An [`Iter`] holds a [`Chain`]: a source with adaptors stacked on it, which can trace its item at
//! an index. Adaptors that move items, or read their neighbours, trace the inner chain at other
//! indices through `access`.

mod access;
mod adaptors;
mod chain;
mod columns;
mod dedup;
mod equatable;
mod for_each;
mod iterator;
mod neighbours;
mod reposition;
mod scalar;

pub(crate) use self::{
    access::{Side, computed, existing_item, item_at, neighbour},
    adaptors::{Filter, Map, Zip},
    chain::{Step, checked_extent, map, only_output, trace_load},
    columns::{collect_all, collect_some},
    for_each::{Distribution, FOR_EACH, ForEachKernel, for_each_template},
    scalar::IntoScalars,
};
pub use self::{
    adaptors::RangeIndex,
    chain::{Chain, IndexedChain},
    columns::Collect,
    equatable::Equatable,
    iterator::{IntoIter, Iter, range},
    scalar::{DeviceScalar, Scalars},
};
