//! Hands out a run's jobs. Workers take them themselves, so a source that blocks holds up no result.

use std::{
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

/// What the workers and the consumer of a run wait for.
pub(super) struct Progress {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// How many jobs may be taken in all. `None` once the consumer is gone.
    job_limit: Option<u64>,
    is_exhausted: bool,
    /// The workers that have not stopped, and those of them that are resting.
    workers: usize,
    resting: usize,
}

impl State {
    fn is_over(&self) -> bool {
        self.job_limit.is_none() || self.is_exhausted
    }
}

impl Progress {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let value = change(&mut self.lock());
        self.changed.notify_all();
        value
    }

    /// The consumer has taken a result.
    pub(super) fn allow_another_job(&self) {
        self.change(|state| state.job_limit = state.job_limit.map(|limit| limit.saturating_add(1)));
    }

    pub(super) fn end(&self) {
        self.change(|state| state.job_limit = None);
    }

    /// Whether no more jobs will start.
    pub(super) fn is_over(&self) -> bool {
        self.lock().is_over()
    }

    /// Returns whether it was the last.
    pub(super) fn remove_worker(&self) -> bool {
        self.change(|state| {
            state.workers -= 1;
            state.workers == 0
        })
    }

    /// Leaves the jobs to the other workers for a while, as long as there are both.
    pub(super) fn rest(&self, time: Duration) {
        let mut state = self.lock();
        state.resting += 1;
        let others_work = |state: &mut State| !state.is_over() && state.workers > state.resting;
        let rested = self.changed.wait_timeout_while(state, time, others_work);
        rested.unwrap_or_else(PoisonError::into_inner).0.resting -= 1;
    }

    /// Waits until job `number` may start, or never will.
    fn wait_until_allowed(&self, number: u64) -> bool {
        let is_early = |state: &mut State| state.job_limit.is_some_and(|limit| number >= limit);
        let state = self.changed.wait_while(self.lock(), is_early);
        state.unwrap_or_else(PoisonError::into_inner).job_limit.is_some()
    }
}

pub(super) struct JobSource<I> {
    /// The jobs, and how many have been taken.
    source: Mutex<(std::iter::Fuse<I>, u64)>,
    pub(super) progress: Progress,
}

impl<I: Iterator> JobSource<I> {
    pub(super) fn new(jobs: I, lookahead: usize, workers: usize) -> Self {
        let job_limit = Some(lookahead as u64);
        let state = Mutex::new(State { job_limit, is_exhausted: false, workers, resting: 0 });
        let progress = Progress { state, changed: Condvar::new() };
        Self { source: Mutex::new((jobs.fuse(), 0)), progress }
    }

    /// The next job and its number. `None` also if the source has panicked or the consumer is gone.
    pub(super) fn next(&self) -> Option<(u64, I::Item)> {
        let (jobs, taken) = &mut *self.source.lock().ok()?;
        let number = *taken;
        let job = self.progress.wait_until_allowed(number).then(|| jobs.next())?;
        if job.is_none() || jobs.size_hint().1 == Some(0) {
            self.progress.change(|state| state.is_exhausted = true);
        }
        let job = job?;
        *taken += 1;
        // The source may have blocked for long.
        self.progress.wait_until_allowed(number).then_some((number, job))
    }
}
