//! Puts the results of a run's workers back in order.

use std::{collections::VecDeque, fmt, panic::resume_unwind, sync::mpsc::Receiver, thread};

use super::jobs::JobLimit;
use crate::{device::Device, error::Error, logging::report};

/// A job's number and result, or a worker's panic.
pub(super) type Message<R> = thread::Result<(u64, Result<R, DeviceError>)>;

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
pub struct PoolResults<'a, R> {
    messages: Receiver<Message<R>>,
    job_limit: &'a JobLimit,
    /// The results from number `first` on, with gaps for jobs that are still running.
    window: VecDeque<Option<Result<R, DeviceError>>>,
    first: u64,
}

impl<'a, R> PoolResults<'a, R> {
    pub(super) fn new(messages: Receiver<Message<R>>, job_limit: &'a JobLimit) -> Self {
        Self { messages, job_limit, window: VecDeque::new(), first: 0 }
    }
}

impl<R> Iterator for PoolResults<'_, R> {
    type Item = Result<R, DeviceError>;

    fn next(&mut self) -> Option<Self::Item> {
        while !matches!(self.window.front(), Some(Some(_))) {
            let (number, result) = self.messages.recv().ok()?.unwrap_or_else(|panic| {
                // That job has no result, so none can follow.
                self.job_limit.end();
                resume_unwind(panic)
            });
            let place = (number - self.first) as usize;
            self.window.resize_with(self.window.len().max(place + 1), || None);
            self.window[place] = Some(result);
        }
        self.first += 1;
        self.job_limit.raise();
        self.window.pop_front()?
    }
}

impl<R> Drop for PoolResults<'_, R> {
    fn drop(&mut self) {
        self.job_limit.end();
        if !thread::panicking()
            && let Some(panic) = self.messages.try_iter().find_map(Result::err)
        {
            resume_unwind(panic);
        }
    }
}

impl<R> fmt::Debug for PoolResults<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoolResults").field("next", &self.first).finish_non_exhaustive()
    }
}
