//! Wakes futures when their commands end.
//!
//! One thread for each context polls, because some drivers never call back after a failure, and
//! NVIDIA's own wait spins. It sleeps for an eighth of the youngest wait's age, so a short command
//! is seen soon and a long one costs almost nothing.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    task::{Poll, Waker},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use crate::{
    device::DeviceKind,
    error::Result,
    lock::Lock,
    logging::report,
    runtime::{ContextState, TrackedEvent},
};

/// For this long a future asks to be polled again at once. A sleep, however short, takes longer than
/// a small command.
const EAGER: Duration = Duration::from_micros(50);
const SHORTEST_SLEEP: Duration = Duration::from_micros(10);
const LONGEST_SLEEP: Duration = Duration::from_millis(1);
/// How long an idle thread stays, so that a run of awaits does not start one each.
const LINGER: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Waiter(Lock<Sleepers>);

#[derive(Default)]
struct Sleepers {
    entries: std::collections::HashMap<u64, Sleeper>,
    next_id: u64,
    thread: Option<Thread>,
}

struct Sleeper {
    event: Arc<TrackedEvent>,
    waker: Waker,
    since: Instant,
}

/// A future's interest in one event. Dropping it withdraws the interest.
pub(crate) struct Waiting {
    pub(crate) event: Arc<TrackedEvent>,
    first_polled: Option<Instant>,
    registration: Option<u64>,
    pub(crate) context: Arc<ContextState>,
}

impl Waiting {
    pub(crate) fn new(context: Arc<ContextState>, event: Arc<TrackedEvent>) -> Self {
        Self { event, first_polled: None, registration: None, context }
    }

    pub(crate) fn poll(&mut self, waker: &Waker) -> Poll<Result<()>> {
        if self.context.is_ready(&self.event) || !self.arrange_wake(waker) {
            // Polling alone does not make the command's writes visible.
            return Poll::Ready(self.context.wait(&self.event));
        }
        Poll::Pending
    }

    /// Returns whether `waker` will be woken.
    fn arrange_wake(&mut self, waker: &Waker) -> bool {
        let since = *self.first_polled.get_or_insert_with(Instant::now);
        if since.elapsed() < EAGER {
            // A CPU's driver needs this core, if its thread was woken here.
            if self.context.devices[0].kind() == DeviceKind::Cpu {
                thread::yield_now();
            }
            waker.wake_by_ref();
            return true;
        }
        // A waker's clone is user code, so it comes before the lock.
        let waker = waker.clone();
        let waiter = &self.context.waiter;
        let mut sleepers = waiter.0.lock();
        let id = *self.registration.get_or_insert_with(|| {
            sleepers.next_id += 1;
            sleepers.next_id
        });
        let sleeper = Sleeper { event: self.event.clone(), waker, since };
        let replaced = sleepers.entries.insert(id, sleeper);
        match &sleepers.thread {
            Some(thread) => thread.unpark(),
            None => sleepers.thread = Waiter::spawn(waiter.clone()),
        }
        let watched = sleepers.thread.is_some();
        drop(sleepers);
        // A waker's drop is user code.
        drop(replaced);
        watched
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        if let Some(id) = self.registration
            && !crate::fork::is_child()
        {
            let withdrawn = self.context.waiter.0.lock().entries.remove(&id);
            drop(withdrawn);
        }
    }
}

impl Waiter {
    fn spawn(waiter: Arc<Self>) -> Option<Thread> {
        let spawned =
            thread::Builder::new().name("safecl-waiter".into()).spawn(move || waiter.run());
        let handle = spawned.inspect_err(|error| {
            report!(Warning, "blocking instead of awaiting, as no thread could start: {error}");
        });
        handle.ok().map(|handle| handle.thread().clone())
    }

    fn run(&self) {
        let mut last_busy = Instant::now();
        loop {
            let mut sleepers = self.0.lock();
            if !sleepers.entries.is_empty() {
                last_busy = Instant::now();
            } else if last_busy.elapsed() >= LINGER {
                sleepers.thread = None;
                return;
            }
            // The events go here, so this thread is out of the driver before anybody wakes.
            let ended =
                sleepers.entries.extract_if(|_, entry| !matches!(entry.event.poll(), Ok(false)));
            let wakers: Vec<Waker> = ended.map(|(_, entry)| entry.waker).collect();
            let youngest = sleepers.entries.values().map(|entry| entry.since).max();
            drop(sleepers);

            for waker in wakers {
                // One executor's panic must not strand the other futures.
                let _ = catch_unwind(AssertUnwindSafe(|| waker.wake()));
            }
            thread::park_timeout(youngest.map_or(LINGER, |since| {
                (since.elapsed() / 8).clamp(SHORTEST_SLEEP, LONGEST_SLEEP)
            }));
        }
    }
}
