//! Wakes futures when their commands end.
//!
//! One thread for each context polls, because some drivers never call back after a failure, and
//! NVIDIA's own wait spins. It sleeps for an eighth of the youngest wait's age, so a short command
//! is seen soon and a long one costs almost nothing.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    task::Waker,
    thread::{self, Thread},
    time::{Duration, Instant},
};

use crate::{lock::Lock, logging::report, runtime::TrackedEvent};

/// For this long a wait polls without sleeping. A sleep, however short, takes longer than a small
/// command.
pub(super) const EAGER: Duration = Duration::from_micros(50);
const SHORTEST_SLEEP: Duration = Duration::from_micros(10);
pub(super) const LONGEST_SLEEP: Duration = Duration::from_millis(1);
/// How long an idle thread stays, so that a run of awaits does not start one each.
const LINGER: Duration = Duration::from_millis(100);

/// For a wait that has lasted for `age`.
pub(super) fn time_between_polls(age: Duration) -> Duration {
    (age / 8).clamp(SHORTEST_SLEEP, LONGEST_SLEEP)
}

#[derive(Default)]
pub(crate) struct Waiter(Lock<Sleepers>);

#[derive(Default)]
struct Sleepers {
    entries: std::collections::HashMap<u64, Sleeper>,
    next_id: u64,
    /// The context is abandoned, so no future waits for its command.
    wakes_all: bool,
    thread: Option<Thread>,
}

struct Sleeper {
    event: Arc<TrackedEvent>,
    waker: Waker,
    since: Instant,
}

impl Waiter {
    /// Returns whether `waker` will be woken when `event` ends. It replaces the earlier waker of
    /// the same `registration`.
    pub(super) fn register(
        self: &Arc<Self>,
        registration: &mut Option<u64>,
        event: &Arc<TrackedEvent>,
        waker: Waker,
        since: Instant,
    ) -> bool {
        let mut sleepers = self.0.lock();
        let id = *registration.get_or_insert_with(|| {
            sleepers.next_id += 1;
            sleepers.next_id
        });
        let sleeper = Sleeper { event: event.clone(), waker, since };
        let replaced = sleepers.entries.insert(id, sleeper);
        match &sleepers.thread {
            Some(thread) => thread.unpark(),
            None => sleepers.thread = Self::spawn(self.clone()),
        }
        let watched = sleepers.thread.is_some();
        drop(sleepers);
        // A waker's drop is user code.
        drop(replaced);
        watched
    }

    pub(super) fn withdraw(&self, registration: u64) {
        let withdrawn = self.0.lock().entries.remove(&registration);
        drop(withdrawn);
    }

    /// Wakes every future, from now on.
    pub(crate) fn wake_all(&self) {
        self.0.lock().wakes_all = true;
    }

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
            let all = sleepers.wakes_all;
            let ended = sleepers
                .entries
                .extract_if(|_, entry| all || !matches!(entry.event.poll(), Ok(false)));
            let wakers: Vec<Waker> = ended.map(|(_, entry)| entry.waker).collect();
            let youngest = sleepers.entries.values().map(|entry| entry.since).max();
            drop(sleepers);

            for waker in wakers {
                // One executor's panic must not strand the other futures.
                let _ = catch_unwind(AssertUnwindSafe(|| waker.wake()));
            }
            match youngest.map(|since| time_between_polls(since.elapsed())) {
                // On Windows a timed park lasts until the next tick of about 15 ms. A sleep does not.
                Some(time) if cfg!(windows) => thread::sleep(time),
                time => thread::park_timeout(time.unwrap_or(LINGER)),
            }
        }
    }
}
