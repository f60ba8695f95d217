//! Typed memory on devices, and its ways to and from the host.

mod buffer;
mod host;
pub mod image;
mod pending;
mod pinned;
mod pipe;
pub mod svm;
mod window;

pub use self::{
    buffer::{Buffer, Mapped, Sink, Source, View, ViewMut},
    pending::{HostMemory, HostMemoryMut, Pending},
    pinned::Pinned,
    pipe::Pipe,
    window::{Extent, Window},
};
pub(crate) use self::{
    buffer::{MAX_PATTERN, Relocated, ScopedMappings, doublings, host_seed, sealed},
    host::{check_lengths, filled_vec},
    window::check_rectangle,
};
pub use crate::runtime::PoolStats;
