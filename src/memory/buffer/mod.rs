//! Buffers and their views.

mod fill;
mod host_backed;
mod mapped;
mod methods;
mod object;
mod preview;
mod rect;
mod relocated;
mod scoped_mappings;
mod split;
mod transfer;
mod view;

pub(crate) use self::{
    fill::{MAX_PATTERN, doublings, host_seed},
    relocated::Relocated,
    scoped_mappings::ScopedMappings,
    view::sealed,
};
pub use self::{
    host_backed::HostScope,
    mapped::{Mapped, MappedRead},
    object::Buffer,
    preview::Preview,
    view::{Sink, Source, View, ViewMut},
};
