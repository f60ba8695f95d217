//! Hands the results and failures of a run's workers to its consumer.

use std::{
    any::Any,
    collections::{BTreeMap, VecDeque},
    fmt,
    panic::resume_unwind,
    sync::{
        Mutex, MutexGuard, PoisonError,
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use super::jobs::Progress;
use crate::{
    device::Device,
    error::{Error, Result},
};

pub(super) enum Message<R, E> {
    Done(u64, Result<R, DeviceError<E>>),
    /// There is a new one among the [`Failures`].
    Failure,
    Panic(Box<dyn Any + Send>),
}

/// The failures that the consumer has not seen, and whether each stopped its device. They outlast
/// the consumer, so they are not in the messages.
pub(super) struct Failures<E>(Mutex<VecDeque<(DeviceError<E>, bool)>>);

impl<E> Failures<E> {
    pub(super) fn new() -> Self {
        Self(Mutex::default())
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, VecDeque<(DeviceError<E>, bool)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An error on one device of a [`QueuePool`](crate::QueuePool).
#[derive(Clone, Debug, thiserror::Error)]
#[error("on device {index}, {device}: {error}")]
#[non_exhaustive]
pub struct DeviceError<E = Error> {
    /// Where it happened.
    pub device: Device,
    /// The device's position in the list that the pool was made from, which tells identical ones
    /// apart.
    pub index: usize,
    /// The job's position among the jobs, if it happened in one.
    pub job: Option<u64>,
    /// What happened.
    pub error: E,
}

/// What [`QueuePool::map`](crate::QueuePool::map) gives.
#[derive(Debug)]
#[must_use]
#[non_exhaustive]
pub struct PoolOutcome<R, E = Error> {
    /// One result for each job, in the jobs' order. Once every device has stopped, the remaining
    /// jobs have the last failure.
    pub results: Vec<Result<R, DeviceError<E>>>,
    /// Each failure of a device, whether or not it cost a job.
    pub failures: Vec<DeviceError<E>>,
}

impl<R, E> PoolOutcome<R, E> {
    /// The values of all the jobs, or the error of the first that has none.
    pub fn into_results(self) -> Result<Vec<R>, DeviceError<E>> {
        self.results.into_iter().collect()
    }
}

/// What [`PoolResults::next_event`] gives.
#[derive(Debug)]
pub enum PoolEvent<R, E = Error> {
    /// A job has ended.
    Done {
        /// Its position among the jobs.
        job: u64,
        /// What it gave.
        result: Result<R, DeviceError<E>>,
    },
    /// A device has failed, and is set up again for the jobs that remain.
    Restarting(DeviceError<E>),
    /// A device has failed, or could not be set up, and takes no more jobs in this run.
    Stopped(DeviceError<E>),
}

/// The results of [`QueuePool::stream`](crate::QueuePool::stream), in the jobs' order unless the pool
/// is [unordered](crate::QueuePool::unordered).
pub struct PoolResults<'a, R, E = Error> {
    pub(super) messages: Receiver<Message<R, E>>,
    pub(super) progress: &'a Progress,
    pub(super) failures: &'a Failures<E>,
    /// Results that have not been handed out, by job.
    pub(super) ready: BTreeMap<u64, Result<R, DeviceError<E>>>,
    /// The job whose result comes next, or `None` if any may.
    pub(super) next_job: Option<u64>,
}

impl<R, E> PoolResults<'_, R, E> {
    /// Waits for the next result, or for a failure of a device. `None` once the run has ended.
    ///
    /// A failure that this gives is not among those that `stream` returns.
    pub fn next_event(&mut self) -> Option<PoolEvent<R, E>> {
        self.next_event_timeout(Duration::MAX).ok()?
    }

    /// Like [`next_event`](Self::next_event), and gives [`Error::TimedOut`] if nothing happens in time.
    pub fn next_event_timeout(&mut self, timeout: Duration) -> Result<Option<PoolEvent<R, E>>> {
        let start = Instant::now();
        loop {
            let failure = self.failures.lock().pop_front();
            if let Some((failure, stopped)) = failure {
                let event = if stopped { PoolEvent::Stopped } else { PoolEvent::Restarting };
                return Ok(Some(event(failure)));
            }
            if let Some((job, result)) = self.take_ready() {
                return Ok(Some(PoolEvent::Done { job, result }));
            }
            match self.receive(timeout.saturating_sub(start.elapsed())) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => return Err(Error::TimedOut),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }

    fn take_ready(&mut self) -> Option<(u64, Result<R, DeviceError<E>>)> {
        let first = self.ready.first_entry()?;
        if self.next_job.is_some_and(|next| next != *first.key()) {
            return None;
        }
        self.next_job = self.next_job.map(|next| next + 1);
        self.progress.allow_another_job();
        Some(first.remove_entry())
    }

    fn receive(&mut self, timeout: Duration) -> Result<(), RecvTimeoutError> {
        match self.messages.recv_timeout(timeout)? {
            Message::Done(job, result) => _ = self.ready.insert(job, result),
            Message::Failure => {}
            Message::Panic(panic) => {
                // That job has no result, so none can follow.
                self.progress.end();
                resume_unwind(panic)
            }
        }
        Ok(())
    }
}

impl<R, E> Iterator for PoolResults<'_, R, E> {
    type Item = Result<R, DeviceError<E>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some((_, result)) = self.take_ready() {
                return Some(result);
            }
            self.receive(Duration::MAX).ok()?;
        }
    }
}

impl<R, E> Drop for PoolResults<'_, R, E> {
    fn drop(&mut self) {
        self.progress.end();
        // Only for a worker's panic.
        while !thread::panicking() && self.receive(Duration::ZERO).is_ok() {}
    }
}

impl<R, E> fmt::Debug for PoolResults<'_, R, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoolResults").field("next", &self.next_job).finish_non_exhaustive()
    }
}
