//! Typed memory on devices, and its ways to and from the host.

#![allow(unsafe_code)]

mod buffer;
mod fill;
pub mod image;
mod lease;
mod mapped;
mod methods;
mod pending;
mod pinned;
mod pipe;
mod rect;
mod relocated;
pub mod svm;
mod transfer;
mod view;
mod window;

pub use self::{
    buffer::Buffer,
    mapped::Mapped,
    pending::{HostMemory, HostMemoryMut, Pending},
    pinned::Pinned,
    pipe::Pipe,
    view::{Sink, Source, View, ViewMut},
    window::{Extent, Window},
};
pub(crate) use self::{
    fill::{MAX_PATTERN, doublings, host_seed},
    lease::ScopedMappings,
    relocated::Relocated,
    transfer::{check_lengths, filled_vec},
    view::sealed,
    window::check_rectangle,
};
pub use crate::runtime::PoolStats;
