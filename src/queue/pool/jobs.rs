//! Hands out a run's jobs. Workers take them themselves, so a source that blocks holds up no result.

use std::sync::{Condvar, Mutex, PoisonError};

/// How many jobs may be taken in all, which the consumer raises as it takes results.
pub(super) struct JobLimit {
    /// `None` once the consumer is gone.
    limit: Mutex<Option<u64>>,
    changed: Condvar,
}

impl JobLimit {
    pub(super) fn new(jobs: usize) -> Self {
        Self { limit: Mutex::new(Some(jobs as u64)), changed: Condvar::new() }
    }

    pub(super) fn raise(&self) {
        self.change(|limit| limit.map(|limit| limit.saturating_add(1)));
    }

    pub(super) fn end(&self) {
        self.change(|_| None);
    }

    fn change(&self, new: impl FnOnce(Option<u64>) -> Option<u64>) {
        let mut limit = self.limit.lock().unwrap_or_else(PoisonError::into_inner);
        *limit = new(*limit);
        self.changed.notify_all();
    }

    /// Waits until job `number` may start, or never will.
    fn wait_until_allowed(&self, number: u64) -> bool {
        let limit = self.limit.lock().unwrap_or_else(PoisonError::into_inner);
        let limit =
            self.changed.wait_while(limit, |limit| limit.is_some_and(|limit| number >= limit));
        limit.unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

pub(super) struct JobSource<I> {
    /// The jobs, and how many have been taken.
    source: Mutex<(std::iter::Fuse<I>, u64)>,
    pub(super) job_limit: JobLimit,
}

impl<I: Iterator> JobSource<I> {
    pub(super) fn new(jobs: I, lookahead: usize) -> Self {
        Self { source: Mutex::new((jobs.fuse(), 0)), job_limit: JobLimit::new(lookahead) }
    }

    /// The next job and its number. `None` also if the source has panicked or the consumer is gone.
    pub(super) fn next(&self) -> Option<(u64, I::Item)> {
        let (jobs, taken) = &mut *self.source.lock().ok()?;
        let number = *taken;
        let job = self.job_limit.wait_until_allowed(number).then(|| jobs.next())??;
        *taken += 1;
        // The source may have blocked for long.
        self.job_limit.wait_until_allowed(number).then_some((number, job))
    }
}
