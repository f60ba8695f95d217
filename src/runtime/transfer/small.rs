//! Small writes, which go from a copy so that they wait for no earlier command.
//!
//! An event would cost as much as such a write. So a queue keeps the copies until it is finished,
//! or until it has enough of them for one marker to pay.

#![allow(unsafe_code)]

use std::{mem, sync::Arc};

use super::{HostRect, Transfer};
use crate::{
    error::Result,
    ffi::Direction,
    runtime::{Command, Completion, QueueState, TrackedEvent, WriteCopies},
};

const MAX_BYTES: usize = 16 << 10;
const COPIES_FOR_A_MARKER: usize = 64;
/// With so many markers waiting in a context, a write blocks, which bounds the memory.
const MAX_MARKERS: usize = 16;

impl Transfer<'_> {
    #[inline]
    pub(super) fn is_small_write(&self, queue: &QueueState) -> bool {
        self.direction == Direction::Upload
            && self.host.bytes() <= MAX_BYTES
            && Arc::strong_count(&queue.context.staging.marker_count) <= MAX_MARKERS
    }

    /// # Safety
    ///
    /// The host's memory must be readable.
    pub(super) unsafe fn write_from_copy(&self, queue: &QueueState) -> Result<()> {
        let (context, length, accesses) = (&queue.context, self.host.bytes(), [self.access]);
        let mut bytes = Vec::with_capacity(length);
        let copy = HostRect::packed(bytes.as_mut_ptr(), self.host.size);
        // SAFETY: the caller vouches for the source, and the vector has room for the copy.
        unsafe { self.host.copy(Direction::Upload, copy, 0..length) };
        let command = Command::new(self.label, &accesses).bytes(length);
        queue.submit(command.completion(Completion::Recorded), |args| {
            (self.enqueue)(args, [0; 3], copy)
        })?;

        let mut kept = queue.raw.write_copies.lock();
        kept.0.push(bytes);
        if kept.0.len() < COPIES_FOR_A_MARKER {
            return Ok(());
        }
        let copies = mem::take(&mut *kept);
        drop(kept);
        context.poison_on_error(queue.raw.marker().and_then(|marker| {
            let _counted = context.staging.marker_count.clone();
            let held = Arc::new(Marked { copies, marker: marker.clone(), _counted });
            context.queues.hold_until(&queue.raw, marker, held)
        }));
        context.check()
    }
}

/// Copies whose writes end before a marker.
struct Marked {
    copies: WriteCopies,
    marker: Arc<TrackedEvent>,
    _counted: Arc<()>,
}

impl Drop for Marked {
    fn drop(&mut self) {
        if self.marker.has_ended() {
            mem::take(&mut self.copies).free();
        }
    }
}
