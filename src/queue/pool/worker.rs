//! The threads of a run, one for each queue.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::Sender,
    },
    thread,
};

use super::{DeviceError, feed::Feed};
use crate::{
    error::{Error, Result},
    queue::Queue,
};

/// A job's number and result, or a worker's panic.
pub(super) type Report<R> = thread::Result<(u64, Result<R, DeviceError>)>;

/// What the workers share.
pub(super) struct Crew<I> {
    pub(super) feed: Feed<I>,
    /// How many workers have not failed.
    pub(super) working: AtomicUsize,
    pub(super) failures: Mutex<Vec<DeviceError>>,
}

impl<I: Iterator> Crew<I> {
    pub(super) fn serve<S, R>(
        &self,
        queue: &Queue,
        reports: &Sender<Report<R>>,
        set_up: impl Fn(&Queue) -> Result<S>,
        work: impl Fn(&Queue, &mut S, I::Item) -> Result<R>,
    ) {
        let served = catch_unwind(AssertUnwindSafe(|| {
            if let Err(error) = self.work_until_failure(queue, reports, set_up, work) {
                self.retire(reports, DeviceError::failure(queue.device(), error));
            }
        }));
        // With nobody left to tell, the panic goes to the scope.
        if let Err(panic) = served
            && let Err(mpsc_error) = reports.send(Err(panic))
            && let Err(panic) = mpsc_error.0
        {
            resume_unwind(panic);
        }
    }

    fn work_until_failure<S, R>(
        &self,
        queue: &Queue,
        reports: &Sender<Report<R>>,
        set_up: impl Fn(&Queue) -> Result<S>,
        work: impl Fn(&Queue, &mut S, I::Item) -> Result<R>,
    ) -> Result<()> {
        let mut state = set_up(queue)?;
        queue.finish()?;
        while let Some((number, job)) = self.feed.next() {
            let result = work(queue, &mut state, job);
            // This lays a late failure at the right job's door.
            let finished = queue.finish();
            let failure = match &result {
                Err(error @ Error::Call { .. }) => Some(error.clone()),
                _ => finished.clone().err(),
            };
            let result = result.and_then(|value| finished.map(|()| value));
            report(
                reports,
                number,
                result.map_err(|error| DeviceError { device: queue.device().clone(), error }),
            );
            failure.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// The last worker to fail stays, to give the remaining jobs an answer.
    fn retire<R>(&self, reports: &Sender<Report<R>>, failure: DeviceError) {
        let kept = failure.clone();
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).push(kept);
        if self.working.fetch_sub(1, Relaxed) == 1 {
            while let Some((number, _)) = self.feed.next() {
                report(reports, number, Err(failure.clone()));
            }
        }
    }

    pub(super) fn into_failures(self) -> Vec<DeviceError> {
        self.failures.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

fn report<R>(reports: &Sender<Report<R>>, number: u64, result: Result<R, DeviceError>) {
    // Nobody listens once the consumer has returned.
    let _ = reports.send(Ok((number, result)));
}
