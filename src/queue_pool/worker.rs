//! The threads of a run, one for each queue.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc::{Receiver, Sender},
    },
    thread,
};

use super::DeviceError;
use crate::{
    error::{Error, Result},
    queue::Queue,
};

/// A job's number and result, or a worker's panic.
pub(super) type Report<R> = thread::Result<(u64, Result<R, DeviceError>)>;

/// What the workers share.
pub(super) struct Crew<J, R> {
    pub(super) jobs: Mutex<Receiver<(u64, J)>>,
    pub(super) reports: Sender<Report<R>>,
    /// How many workers have not failed.
    pub(super) working: AtomicUsize,
    pub(super) stopped: AtomicBool,
    pub(super) failures: Mutex<Vec<DeviceError>>,
}

impl<J, R> Crew<J, R> {
    pub(super) fn serve<S>(
        &self,
        queue: &Queue,
        set_up: impl Fn(&Queue) -> Result<S>,
        work: impl Fn(&Queue, &mut S, J) -> Result<R>,
    ) {
        let served = catch_unwind(AssertUnwindSafe(|| {
            if let Err(error) = self.work_until_failure(queue, set_up, work) {
                self.retire(DeviceError::failure(queue.device(), error));
            }
        }));
        // With nobody left to tell, the panic goes to the scope.
        if let Err(panic) = served
            && let Err(mpsc_error) = self.reports.send(Err(panic))
            && let Err(panic) = mpsc_error.0
        {
            resume_unwind(panic);
        }
    }

    fn work_until_failure<S>(
        &self,
        queue: &Queue,
        set_up: impl Fn(&Queue) -> Result<S>,
        work: impl Fn(&Queue, &mut S, J) -> Result<R>,
    ) -> Result<()> {
        let mut state = set_up(queue)?;
        queue.finish()?;
        while let Some((number, job)) = self.next_job() {
            let result = work(queue, &mut state, job);
            // This lays a late failure at the right job's door.
            let finished = queue.finish();
            let failure = match &result {
                Err(error @ Error::Call { .. }) => Some(error.clone()),
                _ => finished.clone().err(),
            };
            let result = result.and_then(|value| finished.map(|()| value));
            self.report(
                number,
                result.map_err(|error| DeviceError { device: queue.device().clone(), error }),
            );
            failure.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// The last worker to fail stays, to give the remaining jobs an answer.
    fn retire(&self, failure: DeviceError) {
        let kept = failure.clone();
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).push(kept);
        if self.working.fetch_sub(1, Relaxed) == 1 {
            while let Some((number, _)) = self.next_job() {
                self.report(number, Err(failure.clone()));
            }
        }
    }

    fn next_job(&self) -> Option<(u64, J)> {
        let job = self.jobs.lock().unwrap_or_else(PoisonError::into_inner).recv();
        job.ok().filter(|_| !self.stopped.load(Relaxed))
    }

    fn report(&self, number: u64, result: Result<R, DeviceError>) {
        // Nobody listens once the consumer has returned.
        let _ = self.reports.send(Ok((number, result)));
    }

    pub(super) fn into_failures(self) -> Vec<DeviceError> {
        self.failures.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
