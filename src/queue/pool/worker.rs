//! The threads of a run, one for each queue.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::Sender,
    },
};

use super::{DeviceError, jobs::JobSource, results::Message};
use crate::{
    error::{Error, Result},
    queue::Queue,
};

/// What the workers share.
pub(super) struct Workers<I> {
    pub(super) source: JobSource<I>,
    /// How many workers have not failed.
    pub(super) working: AtomicUsize,
    pub(super) failures: Mutex<Vec<DeviceError>>,
}

impl<I: Iterator> Workers<I> {
    pub(super) fn run<S, R>(
        &self,
        queue: &Queue,
        messages: &Sender<Message<R>>,
        set_up: impl Fn(&Queue) -> Result<S>,
        work: impl Fn(&Queue, &mut S, I::Item) -> Result<R>,
    ) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            if let Err(error) = self.work_until_failure(queue, messages, set_up, work) {
                self.record_failure(messages, DeviceError::failure(queue.device(), error));
            }
        }));
        // With nobody left to tell, the panic goes to the scope.
        if let Err(panic) = outcome
            && let Err(mpsc_error) = messages.send(Err(panic))
            && let Err(panic) = mpsc_error.0
        {
            resume_unwind(panic);
        }
    }

    fn work_until_failure<S, R>(
        &self,
        queue: &Queue,
        messages: &Sender<Message<R>>,
        set_up: impl Fn(&Queue) -> Result<S>,
        work: impl Fn(&Queue, &mut S, I::Item) -> Result<R>,
    ) -> Result<()> {
        let mut state = set_up(queue)?;
        queue.finish()?;
        while let Some((number, job)) = self.source.next() {
            let result = work(queue, &mut state, job);
            // A command that fails late is then blamed on its own job.
            let finished = queue.finish();
            let failure = match &result {
                Err(error @ Error::Call { .. }) => Some(error.clone()),
                _ => finished.clone().err(),
            };
            let result = result.and_then(|value| finished.map(|()| value));
            send_result(
                messages,
                number,
                result.map_err(|error| DeviceError { device: queue.device().clone(), error }),
            );
            failure.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// The last worker to fail stays, to give the remaining jobs an answer.
    fn record_failure<R>(&self, messages: &Sender<Message<R>>, failure: DeviceError) {
        let kept = failure.clone();
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).push(kept);
        if self.working.fetch_sub(1, Relaxed) == 1 {
            while let Some((number, _)) = self.source.next() {
                send_result(messages, number, Err(failure.clone()));
            }
        }
    }

    pub(super) fn into_failures(self) -> Vec<DeviceError> {
        self.failures.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

fn send_result<R>(messages: &Sender<Message<R>>, number: u64, result: Result<R, DeviceError>) {
    // Nobody listens once the consumer has returned.
    let _ = messages.send(Ok((number, result)));
}
