//! Typed memory on devices, and its ways to and from the host.

#![allow(unsafe_code)]

mod buffer;
mod fill;
mod mapped;
mod methods;
mod pending;
mod pinned;
mod rect;
mod transfer;
mod view;

pub use self::{
    buffer::Buffer,
    mapped::Mapped,
    pending::{HostMemory, HostMemoryMut, Pending},
    pinned::Pinned,
    rect::{Extent, Window},
    view::{Sink, Source, View, ViewMut},
};
pub(crate) use self::{
    fill::MAX_PATTERN,
    transfer::{check_lengths, copy, filled_vec},
    view::sealed,
};
