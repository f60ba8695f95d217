//! Finishes the drops that could not wait for their commands.
//!
//! A context has this thread only while there are such drops. It is not the thread that wakes
//! futures, since freeing memory can block in the driver.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::Instant,
};

use super::waiter::LONGEST_SLEEP;
use crate::{
    ffi,
    lock::Lock,
    logging::report,
    runtime::{ContextState, RawQueue, TrackedEvent},
};

thread_local! {
    /// A clean-up may drop a queue, whose own would otherwise wait for the lock that it runs under.
    static IS_REAPING: Cell<bool> = const { Cell::new(false) };
}

/// What a drop has left to do.
pub(crate) struct CleanUp {
    /// The commands that must have ended, or else `work` blocks.
    pub(crate) after: Vec<Arc<TrackedEvent>>,
    pub(crate) work: Box<dyn FnOnce() + Send>,
    /// Whether it drops a value of the user's, which must happen under no lock.
    pub(crate) runs_user_code: bool,
    /// Fields drop in order, and the driver's context must outlast its objects.
    #[expect(dead_code, reason = "held for its drop")]
    pub(crate) context: Arc<ContextState>,
}

#[derive(Default)]
pub(crate) struct Reaper {
    /// Held while clean-ups run, so that after a [`reap`](Self::reap) none is half done.
    reaping: Lock<()>,
    waiting: Lock<Waiting>,
}

#[derive(Default)]
struct Waiting {
    clean_ups: Vec<CleanUp>,
    has_thread: bool,
}

impl Reaper {
    pub(crate) fn add(self: &Arc<Self>, clean_up: CleanUp) {
        clean_up.after.iter().for_each(|event| event.flush_ignoring_errors());
        let mut waiting = self.waiting.lock();
        waiting.clean_ups.push(clean_up);
        if !waiting.has_thread {
            let reaper = self.clone();
            let spawned =
                thread::Builder::new().name("safecl-reaper".into()).spawn(move || reaper.run());
            waiting.has_thread = spawned
                .inspect_err(|error| report!(Warning, "memory is kept until `finish`: {error}"))
                .is_ok();
        }
    }

    /// Does the clean-ups whose commands have ended, but for those that run user code.
    fn reap(&self) {
        if !IS_REAPING.replace(true) {
            let reaping = self.reaping.lock();
            self.run_ready(false);
            IS_REAPING.set(false);
            drop(reaping);
        }
    }

    fn run_ready(&self, user_code: bool) {
        let is_ready = |clean_up: &mut CleanUp| {
            clean_up.runs_user_code == user_code
                && clean_up.after.iter().all(|event| !matches!(event.poll(), Ok(false)))
        };
        let ready: Vec<_> = self.waiting.lock().clean_ups.extract_if(.., is_ready).collect();
        for clean_up in ready {
            // One panic must not strand the others.
            let _ = catch_unwind(AssertUnwindSafe(clean_up.work));
        }
    }

    fn run(&self) {
        ffi::exit::guard_this_thread();
        loop {
            let start = Instant::now();
            self.reap();
            self.run_ready(true);
            let mut waiting = self.waiting.lock();
            if waiting.clean_ups.is_empty() {
                *waiting = Waiting::default();
                return;
            }
            drop(waiting);
            // However long the list, this thread takes little of a core.
            thread::sleep((8 * start.elapsed()).clamp(LONGEST_SLEEP, 100 * LONGEST_SLEEP));
        }
    }
}

impl ContextState {
    /// Follows a wait for a queue, so that what was dropped before it has been freed by its end.
    pub(crate) fn reap(&self) {
        if !self.limits_waits() {
            self.reaper.reap();
        }
    }

    /// Runs the part of a destructor that may wait for the device. Where waits are limited, a helper
    /// thread runs it after the commands so far.
    pub(crate) fn clean_up(self: &Arc<Self>, work: impl FnOnce() + Send + 'static) {
        let context = self.clone();
        ffi::clean_up(move || match context.limits_waits() {
            true => context.clean_up_later(&context.queues.all(), work),
            false => work(),
        });
    }

    /// Has a helper thread run `work` after the commands that are on `queues` now.
    pub(crate) fn clean_up_later(
        self: &Arc<Self>,
        queues: &[Arc<RawQueue>],
        work: impl FnOnce() + Send + 'static,
    ) {
        if queues.is_empty() {
            return work();
        }
        // `work` does its own waiting, so a missing marker only holds the helper up.
        let after = queues.iter().filter_map(|queue| queue.marker().ok()).collect();
        let (work, context) = (Box::new(work), self.clone());
        self.reaper.add(CleanUp { after, work, runs_user_code: false, context });
    }
}
