//! Copies of spans that a driver cannot use in place.

use super::transfer::copy;
use crate::{
    error::Result,
    ffi::sys,
    queue::Queue,
    runtime::{Allocation, Span},
};

/// A temporary copy of a span in an allocation of its own, for a command that cannot use the span
/// where it is.
pub(crate) struct Relocated<'a> {
    allocation: Allocation,
    offset: usize,
    original: Span<'a>,
}

impl<'a> Relocated<'a> {
    pub(crate) fn new(queue: &Queue, original: Span<'a>) -> Result<Self> {
        Self::with_room(queue, original, original.bytes)
    }

    /// At the start of an allocation of at least `room` bytes.
    pub(crate) fn with_room(queue: &Queue, original: Span<'a>, room: usize) -> Result<Self> {
        let allocation = Allocation::new(&queue.state, room.max(original.bytes) as u128)?;
        Self { allocation, offset: 0, original }.filled(queue)
    }

    /// For a simulator: the copy ends with its allocation, is no better aligned than the original,
    /// and is read-only to kernels unless they may write.
    pub(crate) fn exact(queue: &Queue, original: Span<'a>, writes: bool) -> Result<Self> {
        let offset = original.offset % (queue.device().mem_base_addr_align() as usize / 8);
        let flags = if writes { sys::CL_MEM_READ_WRITE } else { sys::CL_MEM_READ_ONLY };
        let bytes = (offset + original.bytes) as u128;
        let allocation = Allocation::with_flags(&queue.state, bytes, flags)?;
        Self { allocation, offset, original }.filled(queue)
    }

    fn filled(self, queue: &Queue) -> Result<Self> {
        copy(queue, self.original, self.span()).map(|()| self)
    }

    pub(crate) fn span(&self) -> Span<'_> {
        Span { allocation: &self.allocation, offset: self.offset, bytes: self.original.bytes }
    }

    /// The bytes before the copy.
    pub(crate) fn padding(&self) -> Span<'_> {
        Span { allocation: &self.allocation, offset: 0, bytes: self.offset }
    }

    /// The original must be borrowed exclusively. If this fails, it lacks what the command wrote,
    /// so the context is poisoned.
    pub(crate) fn write_back(&self, queue: &Queue) -> Result<()> {
        copy(queue, self.span(), self.original).map_err(|cause| queue.state.context.poison(&cause))
    }
}
