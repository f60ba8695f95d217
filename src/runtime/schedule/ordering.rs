//! What a command must wait for: the writes to its bytes, and if it writes, the reads too.

use std::sync::Arc;

use smallvec::SmallVec;

use super::batch::Batch;
use crate::{
    error::Result,
    runtime::{Access, ByteRange, QueueRegistry, RawQueue, TrackedEvent},
};

/// With more reads or writes of a resource than this, an in-order queue merges its own.
const MAX_USES: usize = 64;

/// The commands that may still be using one resource.
#[derive(Default)]
pub(crate) struct Usage {
    generation: u64,
    writes: Uses,
    reads: Uses,
    /// How many uses have been recorded.
    recorded: u64,
    /// How many commands there have been since one had to wait for another queue.
    stay: u32,
}

type Uses = SmallVec<[Use; 1]>;

struct Use {
    range: ByteRange,
    end: End,
    /// Its position among all the uses. Two that conflict run in this order.
    position: u64,
    /// It stands for several, so it has not waited for everything else in its range.
    merged: bool,
}

/// What tells that a command has ended.
#[derive(Clone)]
pub(super) enum End {
    Event(Arc<TrackedEvent>),
    Batch(Arc<RawQueue>, Arc<Batch>),
}

/// A point in a queue's history. What is numbered below it was enqueued before.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    event: u64,
    batch: u64,
}

impl Moment {
    pub(super) fn now(queue: &RawQueue) -> Self {
        Self { event: queue.events_made(), batch: queue.batches.open_number() }
    }
}

impl End {
    fn open_batch(queue: &Arc<RawQueue>) -> Self {
        Self::Batch(queue.clone(), queue.batches.open())
    }

    /// Whether `queue` runs new commands after this one without being told to.
    fn precedes(&self, queue: &Arc<RawQueue>) -> bool {
        match self {
            Self::Event(event) => event.precedes(queue),
            Self::Batch(own, _) => Arc::ptr_eq(own, queue),
        }
    }

    fn is_before(&self, moment: Moment) -> bool {
        match self {
            Self::Event(event) => event.number < moment.event,
            Self::Batch(_, batch) => batch.number < moment.batch,
        }
    }

    fn has_ended(&self, test: fn(&TrackedEvent) -> bool) -> bool {
        match self {
            Self::Event(event) => test(event),
            Self::Batch(_, batch) => batch.has_ended(test),
        }
    }
}

/// What must end before a command, or the host, may use a resource.
pub(super) struct Conflicts {
    ends: SmallVec<[End; 2]>,
    stay: u32,
}

impl Conflicts {
    /// Their events. This may enqueue a marker, so the usage should be unlocked.
    pub(super) fn events(self) -> impl Iterator<Item = Result<Arc<TrackedEvent>>> {
        self.ends.into_iter().filter_map(move |end| match end {
            End::Event(event) => Some(Ok(event)),
            End::Batch(queue, batch) => queue.end_of(&batch, self.stay).transpose(),
        })
    }
}

impl Usage {
    pub(crate) fn unused(queues: &QueueRegistry) -> Self {
        Self { generation: queues.generation(), ..Self::default() }
    }

    /// Accounts for the commands that went unrecorded while the context had a single queue.
    #[inline]
    pub(crate) fn catch_up(&mut self, queues: &QueueRegistry) {
        if self.generation != queues.generation() {
            self.start_from(queues.baseline());
        }
    }

    #[cold]
    fn start_from(&mut self, (generation, baseline): (u64, Option<Arc<TrackedEvent>>)) {
        *self = Self { generation, ..Self::default() };
        if let Some(baseline) = baseline {
            self.push(true, ByteRange::ALL, End::Event(baseline));
        }
    }

    /// Lets go of the events, and so of queues that have been dropped. The context must have had a
    /// single queue since [`catch_up`](Self::catch_up), so that the next baseline covers them.
    pub(crate) fn forget(&mut self) {
        self.writes.clear();
        self.reads.clear();
    }

    /// Whether a write on `queue` would have no other queue to wait for.
    pub(crate) fn is_free_for(&self, queue: &Arc<RawQueue>) -> bool {
        self.unordered(Some(queue), true, ByteRange::ALL)
            .all(|earlier| earlier.end.has_ended(TrackedEvent::has_ended))
    }

    /// The queues whose batches stand for a use, and have no event yet.
    pub(super) fn queues_without_end(&self) -> SmallVec<[Arc<RawQueue>; 2]> {
        let queues = self.writes.iter().chain(&self.reads).map(|earlier| match &earlier.end {
            End::Batch(queue, batch) if !batch.has_ended(|_| true) => Some(queue.clone()),
            _ => None,
        });
        queues.flatten().collect()
    }

    /// Counts a command, and tells whether the batch of this number already stands for it. Then
    /// it has nothing to wait for, since a conflicting use elsewhere would have closed the batch.
    #[inline]
    pub(super) fn is_in_batch(&mut self, access: &Access<'_>, number: u64) -> bool {
        let covers = |earlier: &Use| {
            matches!(&earlier.end, End::Batch(_, batch) if batch.number == number)
                && !earlier.merged
                && earlier.range.contains(access.range)
        };
        self.stay = self.stay.saturating_add(1);
        self.writes.iter().any(covers) || !access.writes && self.reads.iter().any(covers)
    }

    /// Whether a command on `queue` has nothing to wait for, and its resource is likely to stay.
    pub(super) fn may_join_batch(&self, access: &Access<'_>, queue: &Arc<RawQueue>) -> bool {
        self.stay >= queue.batches.patience()
            && self.unordered(Some(queue), access.writes, access.range).next().is_none()
    }

    /// What a command on `queue` must be told to wait for, or with no queue, the host.
    pub(super) fn conflicts(
        &mut self,
        access: &Access<'_>,
        queue: Option<&Arc<RawQueue>>,
    ) -> Conflicts {
        let earlier = self.unordered(queue, access.writes, access.range);
        let conflicts = Conflicts {
            ends: earlier.map(|earlier| earlier.end.clone()).collect(),
            stay: self.stay,
        };
        if !conflicts.ends.is_empty() {
            self.stay = 0;
        }
        conflicts
    }

    /// The uses that conflict with a new one, and that `queue` is not yet known to follow.
    fn unordered(
        &self,
        queue: Option<&Arc<RawQueue>>,
        writes: bool,
        range: ByteRange,
    ) -> impl Iterator<Item = &Use> {
        let follows = move |earlier: &Use, earlier_writes: bool| {
            queue.filter(|queue| queue.in_order).is_some_and(|queue| {
                earlier.end.precedes(queue)
                    || !earlier.merged
                        && self.conflicting(earlier_writes, earlier.range).any(|(later, _)| {
                            later.position > earlier.position
                                && !later.merged
                                && later.end.precedes(queue)
                        })
            })
        };
        self.conflicting(writes, range)
            .filter(move |&(earlier, writes)| {
                !earlier.end.has_ended(TrackedEvent::was_awaited) && !follows(earlier, writes)
            })
            .map(|(earlier, _)| earlier)
    }

    /// The uses that conflict with such a one, and whether each writes.
    fn conflicting(&self, writes: bool, range: ByteRange) -> impl Iterator<Item = (&Use, bool)> {
        let reads = if writes { self.reads.as_slice() } else { &[] };
        let all = self.writes.iter().map(|write| (write, true));
        all.chain(reads.iter().map(|read| (read, false)))
            .filter(move |(other, _)| other.range.overlaps(range))
    }

    /// Records a command that has been enqueued without an event.
    pub(super) fn record_in_batch(&mut self, access: &Access<'_>, queue: &Arc<RawQueue>) {
        self.record(access, queue, End::open_batch(queue), |_| true);
    }

    /// `before` is from before the command was enqueued. What came after that may be another
    /// thread's read, and so lie on either side of this one.
    pub(super) fn record_event(
        &mut self,
        access: &Access<'_>,
        queue: &Arc<RawQueue>,
        event: &Arc<TrackedEvent>,
        before: Moment,
    ) {
        self.record(access, queue, End::Event(event.clone()), |read| read.is_before(before));
    }

    /// `outlasts` tells whether `end` comes after that of a read on the same in-order queue.
    fn record(
        &mut self,
        &Access { writes, range, .. }: &Access<'_>,
        queue: &Arc<RawQueue>,
        end: End,
        outlasts: impl Fn(&End) -> bool,
    ) {
        if writes {
            self.writes.retain(|write| !range.contains(write.range));
            self.reads.retain(|read| !range.contains(read.range));
        } else if queue.in_order {
            self.reads.retain(|read| {
                !(range.contains(read.range) && read.end.precedes(queue) && outlasts(&read.end))
            });
        }
        make_room(if writes { &mut self.writes } else { &mut self.reads }, queue);
        self.push(writes, range, end);
    }

    fn push(&mut self, writes: bool, range: ByteRange, end: End) {
        self.recorded += 1;
        let uses = if writes { &mut self.writes } else { &mut self.reads };
        uses.push(Use { range, end, position: self.recorded, merged: false });
    }
}

/// Uses pile up on out-of-order queues, and for the parts of a buffer. Sweeping only a full list
/// keeps this linear.
fn make_room(uses: &mut Uses, queue: &Arc<RawQueue>) {
    if uses.len() < uses.capacity().max(4) {
        return;
    }
    uses.retain(|earlier| !earlier.end.has_ended(TrackedEvent::has_ended));
    let own = || uses.iter().filter(|earlier| earlier.end.precedes(queue));
    if own().count() >= MAX_USES
        && let Some(range) = own().map(|earlier| earlier.range).reduce(ByteRange::hull)
    {
        uses.retain(|earlier| !earlier.end.precedes(queue));
        uses.push(Use { range, end: End::open_batch(queue), position: 0, merged: true });
    }
    uses.reserve(uses.len());
}
