//! Commands that have no event of their own, in a context with several queues.
//!
//! An event makes a launch much slower, and only another queue needs one. So an in-order queue
//! gathers its commands in a *batch*, and one event later stands for them all.
//!
//! That event must not come much later, or another queue would wait for unrelated work too. So a
//! batch ends before any command that may wait for another queue or the host, and at any other
//! event or `finish`. Only if it is still open when another queue needs it does it take a marker,
//! and the queue then [learns](Batches::patience) to give such commands events.

use std::sync::{
    Arc, OnceLock,
    atomic::{
        AtomicU32, AtomicU64,
        Ordering::{Relaxed, SeqCst},
    },
};

use smallvec::SmallVec;

use crate::{
    error::Result,
    lock::Lock,
    runtime::{RawQueue, TrackedEvent},
};

/// A resource that stays on a queue for more commands than this is not worth an event for each.
const MAX_STAY: u32 = 512;

pub(crate) struct Batch {
    /// Unique in the process, and higher for later batches.
    pub(super) number: u64,
    /// An event that ends after all its commands, or `None` if the host has seen them end.
    end: OnceLock<Option<Arc<TrackedEvent>>>,
}

impl Batch {
    fn new() -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self { number: NEXT.fetch_add(1, SeqCst), end: OnceLock::new() })
    }

    /// Whether it is known to have ended, as `test` tells of an event.
    pub(super) fn has_ended(&self, test: impl FnOnce(&TrackedEvent) -> bool) -> bool {
        self.end.get().is_some_and(|end| end.as_deref().is_none_or(test))
    }
}

/// One queue's batches.
pub(crate) struct Batches {
    open_number: AtomicU64,
    patience: AtomicU32,
    state: Lock<State>,
}

struct State {
    open: Arc<Batch>,
    open_is_used: bool,
    /// They take no more commands, and have no end yet.
    closed: Closed,
}

pub(crate) type Closed = SmallVec<[Arc<Batch>; 2]>;

impl Default for Batches {
    fn default() -> Self {
        let open = Batch::new();
        Self {
            open_number: open.number.into(),
            patience: 0.into(),
            state: Lock::new(State { open, open_is_used: false, closed: Closed::new() }),
        }
    }
}

impl Batches {
    #[inline]
    pub(super) fn open_number(&self) -> u64 {
        self.open_number.load(SeqCst)
    }

    /// The batch that will end after all the commands that are enqueued by now.
    pub(super) fn open(&self) -> Arc<Batch> {
        let mut state = self.state.lock();
        state.open_is_used = true;
        state.open.clone()
    }

    /// For how many commands a resource must have stayed on the queue before they join batches.
    pub(super) fn patience(&self) -> u32 {
        self.patience.load(Relaxed)
    }

    /// Closes the open batch. Whatever is enqueued from now on can [end](Self::end) those returned.
    pub(crate) fn close(&self) -> Closed {
        let mut state = self.state.lock();
        if std::mem::take(&mut state.open_is_used) {
            let closed = std::mem::replace(&mut state.open, Batch::new());
            self.open_number.store(state.open.number, SeqCst);
            state.closed.push(closed);
        }
        state.closed.clone()
    }

    /// `event` is `None` if the queue has been finished.
    pub(crate) fn end(&self, batches: Closed, event: Option<&Arc<TrackedEvent>>) {
        if !batches.is_empty() {
            for batch in &batches {
                batch.end.get_or_init(|| event.cloned());
            }
            self.state.lock().closed.retain(|batch| batch.end.get().is_none());
        }
    }
}

impl RawQueue {
    /// Ends all the batches so far, with a marker if there are any.
    pub(super) fn end_batches(self: &Arc<Self>) -> Result<()> {
        let closed = self.batches.close();
        if !closed.is_empty() {
            self.batches.end(closed, Some(&self.marker()?));
        }
        Ok(())
    }

    /// What to wait for in the place of `batch`, which a resource leaves after `stay` commands.
    pub(super) fn end_of(
        self: &Arc<Self>,
        batch: &Batch,
        stay: u32,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        if batch.end.get().is_none() {
            if stay <= MAX_STAY {
                self.batches.patience.fetch_max(2 * stay + 2, Relaxed);
            }
            self.end_batches()?;
        }
        Ok(batch.end.get().expect("all the batches so far have an end").clone())
    }
}
