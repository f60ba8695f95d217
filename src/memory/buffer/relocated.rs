//! Copies of spans that a driver cannot use in place.

use super::transfer::copy;
use crate::{
    error::Result,
    queue::Queue,
    runtime::{Allocation, Span},
};

/// A temporary copy of a span at the start of an allocation, for a command that cannot use the
/// span where it is.
pub(crate) struct Relocated<'a> {
    allocation: Allocation,
    original: Span<'a>,
}

impl<'a> Relocated<'a> {
    pub(crate) fn new(queue: &Queue, original: Span<'a>) -> Result<Self> {
        Self::with_room(queue, original, original.bytes)
    }

    /// In an allocation of at least `room` bytes.
    pub(crate) fn with_room(queue: &Queue, original: Span<'a>, room: usize) -> Result<Self> {
        let allocation = Allocation::new(&queue.state, room.max(original.bytes) as u128)?;
        let relocated = Self { allocation, original };
        copy(queue, original, relocated.span())?;
        Ok(relocated)
    }

    pub(crate) fn span(&self) -> Span<'_> {
        Span { allocation: &self.allocation, offset: 0, bytes: self.original.bytes }
    }

    /// The original must be borrowed exclusively. If this fails, it lacks what the command wrote,
    /// so the context is poisoned.
    pub(crate) fn write_back(&self, queue: &Queue) -> Result<()> {
        copy(queue, self.span(), self.original).map_err(|cause| queue.state.context.poison(&cause))
    }
}
