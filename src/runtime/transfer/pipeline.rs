//! Moves a transfer's chunks through a ring, so that the copy of one overlaps the command of another.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::{
    HostRect, Transfer,
    host::Chunks,
    staging::{PIECE_BYTES, Ring, Staging},
};
use crate::{
    error::Result,
    ffi::Direction,
    logging::report,
    runtime::{QueueState, TrackedEvent},
};

/// The first chunk's copy and the last one's command overlap nothing, so there should be several.
const CHUNKS: usize = 8;
/// A smaller chunk is not worth its command.
const MIN_CHUNK_BYTES: usize = 1 << 20;
/// A ring holds at least this many chunks.
const MIN_SLOTS: usize = 4;

/// Where each chunk of a transfer lies: in the host's memory, and in a slot of the ring.
#[derive(Clone, Copy)]
pub(super) struct Pipeline {
    pub(super) direction: Direction,
    host: HostRect,
    chunks: Chunks,
    /// The ring, with a row for each slot.
    slots: HostRect,
}

impl Pipeline {
    pub(super) fn new(transfer: &Transfer<'_>, ring: &Ring) -> Self {
        let (&Transfer { direction, host, element, .. }, block) = (transfer, ring.block());
        let slot = (host.bytes() / CHUNKS).clamp(MIN_CHUNK_BYTES, block.bytes / MIN_SLOTS);
        let slot = slot.next_multiple_of(PIECE_BYTES);
        let chunks = Chunks::new(host.size, element, slot);
        report!(Debug, "staging {} bytes in {} chunks", host.bytes(), chunks.count());
        let slots = HostRect::packed(block.start(), [slot, block.bytes / slot, 1]);
        Self { direction, host, chunks, slots }
    }

    pub(super) fn chunk_count(&self) -> usize {
        self.chunks.count()
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slots.size[1]
    }

    /// A chunk's corner in the whole, and its place in the ring.
    fn chunk(&self, index: usize) -> ([usize; 3], HostRect) {
        let (corner, size) = self.chunks.get(index);
        let slot = self.slots.part([0, index % self.slot_count(), 0], size);
        (corner, HostRect::packed(slot.start(), size))
    }

    /// Submits and flushes the command that moves a chunk between the ring and the device.
    pub(super) fn submit(
        &self,
        queue: &QueueState,
        transfer: &Transfer<'_>,
        index: usize,
        after: &[Arc<TrackedEvent>],
    ) -> Result<Arc<TrackedEvent>> {
        let (corner, slot) = self.chunk(index);
        let event = transfer.start_part(queue, corner, slot, after)?;
        event.flush_ignoring_errors();
        Ok(event)
    }

    /// Does all the host's copying. `release` lets a chunk's command run, and `wait` waits for one.
    /// Commands that have not been waited for are left in the ring.
    ///
    /// # Safety
    ///
    /// The host's memory must be readable, and for a download also writable and left alone. `ring`
    /// is the pipeline's, and no command may use it before its release.
    pub(super) unsafe fn run(
        &self,
        staging: &Staging,
        ring: &mut Ring,
        mut release: impl FnMut(usize) -> Result<Arc<TrackedEvent>>,
        mut wait: impl FnMut(&TrackedEvent) -> Result<()>,
    ) -> Result<()> {
        let (count, slots) = (self.chunk_count(), self.slot_count());
        // A download's commands run ahead of the copies, by as many chunks as there are slots.
        let ahead = if self.direction == Direction::Download { slots } else { 0 };
        for index in 0..ahead.min(count) {
            ring.in_flight.push_back(release(index)?);
            if index == 0 {
                staging.wake_helpers();
            }
        }
        let mut copying = None;
        for index in 0..=count {
            let mut next = None;
            if index < count {
                // The oldest command is the one that last used this chunk's slot, if any did.
                if index + ahead >= slots {
                    wait(&ring.in_flight[0])?;
                    ring.in_flight.pop_front();
                }
                let (corner, slot) = self.chunk(index);
                let part = self.host.part(corner, slot.size);
                // SAFETY: no command uses the slot until the copy is dropped, and the caller
                // vouches for the part.
                next = Some(unsafe { staging.copy(self.direction, part, slot) });
            }
            // The helpers go on with this chunk, while we finish the one before it.
            drop(std::mem::replace(&mut copying, next));
            if index > 0 && index - 1 + ahead < count {
                ring.in_flight.push_back(release(index - 1 + ahead)?);
            }
        }
        Ok(())
    }
}
