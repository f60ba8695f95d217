//! What a command must wait for: the last write, and if it writes, the reads since.

use std::sync::Arc;

use crate::runtime::{QueueRegistry, RawQueue, TrackedEvent};

/// The commands that may still be using one resource.
#[derive(Default)]
pub(crate) struct Usage {
    generation: u64,
    write: Option<Arc<TrackedEvent>>,
    reads: Vec<Arc<TrackedEvent>>,
}

impl Usage {
    pub(crate) fn unused(queues: &QueueRegistry) -> Self {
        Self { generation: queues.generation(), ..Self::default() }
    }

    /// Accounts for the commands that went unrecorded while the context had a single queue.
    pub(crate) fn catch_up(&mut self, queues: &QueueRegistry) {
        if self.generation != queues.generation() {
            (self.generation, self.write) = queues.baseline();
            self.reads.clear();
        }
    }

    /// Lets go of the events, and so of queues that have been dropped. The context must have had a
    /// single queue since [`catch_up`](Self::catch_up), so that the next baseline covers them.
    pub(crate) fn forget(&mut self) {
        self.write = None;
        self.reads.clear();
    }

    /// The commands that a new one on `queue` must be told to wait for.
    pub(crate) fn blockers(
        &self,
        queue: &Arc<RawQueue>,
        writes: bool,
    ) -> impl Iterator<Item = &Arc<TrackedEvent>> {
        self.conflicts(writes).filter(|event| !event.precedes(queue) && !event.was_awaited())
    }

    /// The commands that must end before a read or a write.
    pub(crate) fn conflicts(&self, writes: bool) -> impl Iterator<Item = &Arc<TrackedEvent>> {
        self.write.iter().chain(if writes { self.reads.as_slice() } else { &[] })
    }

    pub(crate) fn record_write(&mut self, event: &Arc<TrackedEvent>) {
        self.write = Some(event.clone());
        self.reads.clear();
    }

    /// `events_before` is the queue's count from before the read was enqueued. A later event may
    /// come from another thread's read, and so from either side of this one.
    pub(crate) fn record_read(
        &mut self,
        event: &Arc<TrackedEvent>,
        queue: &Arc<RawQueue>,
        events_before: u64,
    ) {
        if queue.in_order {
            self.reads.retain(|read| !(read.precedes(queue) && read.number < events_before));
        }
        // Reads pile up on out-of-order queues. Sweeping only a full list keeps this linear.
        if self.reads.len() == self.reads.capacity() {
            self.reads.retain(|read| !read.has_ended());
            self.reads.reserve(self.reads.len());
        }
        self.reads.push(event.clone());
    }
}
