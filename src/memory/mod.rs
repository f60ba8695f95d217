//! Typed memory on devices, and transfers to and from the host.
//!
//! Most programs need only [`Buffer`], and a [`View`] or [`ViewMut`] of part of one. [`Pinned`] is
//! host memory for the fastest transfers, and a [`Pending`] is a transfer that runs while the host
//! goes on. For more special needs there are [images](image), [shared virtual memory](svm) and
//! [`Pipe`].
//!
//! All of them are initialised when created and have one owner. A command reads what it borrows
//! with `&` and writes what it borrows with `&mut`, and commands are ordered to match.

mod buffer;
mod flag;
mod host;
pub mod image;
mod pending;
mod pinned;
mod pipe;
pub mod svm;
mod window;

pub use self::{
    buffer::{Buffer, HostScope, Mapped, MappedRead, Preview, Sink, Source, View, ViewMut},
    flag::Flag,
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
