//! Feeds a run's workers, and puts their results back in order.

use std::{
    collections::VecDeque,
    fmt,
    panic::resume_unwind,
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{Receiver, Sender},
    },
    thread,
};

use super::worker::Report;
use crate::{device::Device, error::Error, logging::report};

/// An error on one device of a [`QueuePool`](crate::QueuePool).
#[derive(Clone, Debug, thiserror::Error)]
#[error("on {device}: {error}")]
#[non_exhaustive]
pub struct DeviceError {
    /// Where it happened.
    pub device: Device,
    /// What happened.
    pub error: Error,
}

impl DeviceError {
    pub(super) fn failure(device: &Device, error: Error) -> Self {
        report!(Warning, "the pool goes on without {device}: {error}");
        Self { device: device.clone(), error }
    }
}

/// What [`QueuePool::map`](crate::QueuePool::map) gives.
#[derive(Debug)]
#[must_use]
#[non_exhaustive]
pub struct PoolOutcome<R> {
    /// One result for each job, in the jobs' order. Once every device has failed, the remaining
    /// jobs have the last failure.
    pub results: Vec<Result<R, DeviceError>>,
    /// The devices that failed, whether or not that cost a job.
    pub failures: Vec<DeviceError>,
}

impl<R> PoolOutcome<R> {
    /// The values of all the jobs, or the error of the first that has none.
    pub fn into_results(self) -> Result<Vec<R>, DeviceError> {
        self.results.into_iter().collect()
    }
}

/// The results of [`QueuePool::stream`](crate::QueuePool::stream), in the jobs' order.
pub struct PoolResults<'a, J, R> {
    jobs: &'a mut dyn Iterator<Item = J>,
    to_workers: Sender<(u64, J)>,
    reports: Receiver<Report<R>>,
    stopped: &'a AtomicBool,
    /// A place for each job from number `first` on that has been taken.
    window: VecDeque<Option<Result<R, DeviceError>>>,
    first: u64,
    /// How many of those have no result yet.
    unanswered: usize,
    workers: usize,
    lookahead: usize,
}

impl<'a, J, R> PoolResults<'a, J, R> {
    pub(super) fn new(
        jobs: &'a mut dyn Iterator<Item = J>,
        to_workers: Sender<(u64, J)>,
        reports: Receiver<Report<R>>,
        stopped: &'a AtomicBool,
        workers: usize,
        lookahead: usize,
    ) -> Self {
        let window = VecDeque::new();
        Self {
            jobs,
            to_workers,
            reports,
            stopped,
            window,
            first: 0,
            unanswered: 0,
            workers,
            lookahead,
        }
    }

    /// Keeps a job running and another ready for each worker.
    fn feed(&mut self) {
        while self.unanswered < 2 * self.workers
            && self.window.len() < self.lookahead
            && let Some(job) = self.jobs.next()
        {
            let number = self.first + self.window.len() as u64;
            assert!(self.to_workers.send((number, job)).is_ok(), "the crew outlives the results");
            self.window.push_back(None);
            self.unanswered += 1;
        }
    }

    fn file(&mut self, report: Report<R>) {
        let (number, result) = report.unwrap_or_else(|panic| resume_unwind(panic));
        self.window[(number - self.first) as usize] = Some(result);
        self.unanswered -= 1;
    }
}

impl<J, R> Iterator for PoolResults<'_, J, R> {
    type Item = Result<R, DeviceError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            while let Ok(report) = self.reports.try_recv() {
                self.file(report);
            }
            self.feed();
            if self.window.front()?.is_some() {
                self.first += 1;
                return self.window.pop_front()?;
            }
            let report = self.reports.recv().expect("the crew outlives the results");
            self.file(report);
        }
    }
}

impl<J, R> Drop for PoolResults<'_, J, R> {
    fn drop(&mut self) {
        self.stopped.store(true, Relaxed);
        if !thread::panicking()
            && let Some(panic) = self.reports.try_iter().find_map(Result::err)
        {
            resume_unwind(panic);
        }
    }
}

impl<J, R> fmt::Debug for PoolResults<'_, J, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoolResults").field("next", &self.first).finish_non_exhaustive()
    }
}
