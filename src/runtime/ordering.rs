//! What a command must wait for: the last write, and if it writes, the reads since.

use std::sync::Arc;

use super::{RawQueue, TrackedEvent, roster::QueueRegistry};

/// The commands that may still be using one resource.
#[derive(Default)]
pub(super) struct Usage {
    generation: u64,
    write: Option<Arc<TrackedEvent>>,
    reads: Vec<Arc<TrackedEvent>>,
}

impl Usage {
    pub(super) fn unused(roster: &QueueRegistry) -> Self {
        Self { generation: roster.generation(), ..Self::default() }
    }

    /// Anything may have been done to the resource while the context was solo.
    pub(super) fn catch_up(&mut self, roster: &QueueRegistry) {
        if self.generation != roster.generation() {
            (self.generation, self.write) = roster.baseline();
            self.reads.clear();
        }
    }

    /// Lets go of the fences, and so of queues that have been dropped. The context must have been
    /// solo since [`catch_up`](Self::catch_up), so that the next baseline stands in for them.
    pub(super) fn forget(&mut self) {
        self.write = None;
        self.reads.clear();
    }

    /// The commands that a new one on `lane` must be told to wait for.
    pub(super) fn blockers(
        &self,
        lane: &Arc<RawQueue>,
        writes: bool,
    ) -> impl Iterator<Item = &Arc<TrackedEvent>> {
        self.conflicts(writes).filter(|fence| !fence.precedes(lane) && !fence.was_awaited())
    }

    /// The commands that must end before a read or a write.
    pub(super) fn conflicts(&self, writes: bool) -> impl Iterator<Item = &Arc<TrackedEvent>> {
        self.write.iter().chain(if writes { self.reads.as_slice() } else { &[] })
    }

    pub(super) fn record_write(&mut self, fence: &Arc<TrackedEvent>) {
        self.write = Some(fence.clone());
        self.reads.clear();
    }

    /// `fences_before` is the lane's count from before the read was enqueued. A later fence may
    /// come from another thread's read, and so from either side of this one.
    pub(super) fn record_read(
        &mut self,
        fence: &Arc<TrackedEvent>,
        lane: &Arc<RawQueue>,
        fences_before: u64,
    ) {
        if lane.in_order {
            self.reads.retain(|read| !(read.precedes(lane) && read.number < fences_before));
        }
        // Reads pile up on out-of-order queues. Sweeping only a full list keeps this linear.
        if self.reads.len() == self.reads.capacity() {
            self.reads.retain(|read| !read.has_ended());
            self.reads.reserve(self.reads.len());
        }
        self.reads.push(fence.clone());
    }
}
