//! The threads of a run, one for each device.

use std::{
    any::Any,
    fmt::Display,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::mpsc::{SendError, Sender},
    time::{Duration, Instant},
};

use super::{
    DeviceError,
    jobs::JobSource,
    member::Member,
    results::{Failures, Message},
};
use crate::{
    error::{Error, Result},
    logging::report,
    queue::{Queue, with_deadline, with_timeout},
    runtime::deadline,
};

/// How often a wait for a busy device looks whether the run is over.
const TICK: Duration = Duration::from_millis(10);
/// The rest after a device's second failure in a row. It doubles with each further one.
const FIRST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(60);

/// What the workers share.
pub(super) struct Run<I, SetUp, Work, E> {
    pub(super) source: JobSource<I>,
    pub(super) set_up: SetUp,
    pub(super) work: Work,
    pub(super) failures: Failures<E>,
    pub(super) job_timeout: Duration,
    /// That of the thread that began the run.
    pub(super) deadline: Option<Instant>,
}

pub(super) struct Worker<'a, I, SetUp, Work, R, E> {
    pub(super) run: &'a Run<I, SetUp, Work, E>,
    pub(super) member: &'a Member,
    pub(super) index: usize,
    pub(super) messages: Sender<Message<R, E>>,
}

/// Why a device takes no more jobs with its present set-up.
struct Failure {
    job: Option<u64>,
    error: Error,
}

/// A queue in use, and what the set-up made for it.
///
/// An error or a panic can leave a long command behind. Neither the end of this run nor the start of
/// the next may wait for that.
struct InUse<'a, S> {
    member: &'a Member,
    queue: &'a Queue,
    state: Option<S>,
    may_be_busy: bool,
}

impl<S> Drop for InUse<'_, S> {
    fn drop(&mut self) {
        if self.may_be_busy && self.queue.finish_timeout(TICK).is_err() {
            with_timeout(Duration::ZERO, || self.state = None);
            self.member.close(self.queue.clone());
        }
    }
}

impl<I, SetUp, Work, S, R, E> Worker<'_, I, SetUp, Work, R, E>
where
    I: Iterator,
    SetUp: Fn(&Queue) -> Result<S, E>,
    Work: Fn(&Queue, &mut S, I::Item) -> Result<R, E>,
    E: From<Error> + Display + 'static,
{
    pub(super) fn run(self) {
        let serve = || self.serve().unwrap_or_else(|failure| self.stop(failure));
        let outcome = catch_unwind(AssertUnwindSafe(|| match self.run.deadline {
            Some(deadline) => with_deadline(deadline, serve),
            None => serve(),
        }));
        // With nobody left to tell, the panic goes to the scope.
        if let Err(panic) = outcome
            && let Err(SendError(Message::Panic(panic))) = self.messages.send(Message::Panic(panic))
        {
            resume_unwind(panic);
        }
    }

    /// Works until the run is over, or fails if the device must stop.
    fn serve(&self) -> Result<(), DeviceError<E>> {
        let (progress, mut rest) = (&self.run.source.progress, Duration::ZERO);
        let refused = |error| self.error(None, E::from(error));
        let mut queue = self.member.open().map_err(refused)?;
        loop {
            let mut in_use =
                InUse { member: self.member, queue: &queue, state: None, may_be_busy: true };
            let state = (self.run.set_up)(&queue).map_err(|error| self.error(None, error))?;
            let state = in_use.state.insert(state);
            let served = (queue.finish().map_err(|error| Failure { job: None, error }))
                .and_then(|()| self.take_jobs(&queue, state, &mut rest));
            in_use.may_be_busy = !matches!(served, Ok(true));
            drop(in_use);
            let Err(Failure { job, error }) = served else { return Ok(()) };

            self.member.close(queue);
            let may_recover = self.member.is_replaceable || matches!(error, Error::TimedOut);
            let failure = self.error(job, error.into());
            if job.is_none() || !may_recover || is_late() {
                return Err(failure);
            }
            report!(Warning, "the pool sets a device up again after an error {failure}");
            self.report(failure, false);
            // A device that fails at once would otherwise take most of the jobs.
            progress.rest(rest);
            rest = (2 * rest).clamp(FIRST_REST, LONGEST_REST);
            if progress.is_over() {
                return Ok(());
            }
            queue = self.member.open().map_err(refused)?;
            if !self.wait_while_needed(&queue).map_err(refused)? {
                return Ok(());
            }
        }
    }

    /// Works until the run is over, and tells whether the queue was seen to finish.
    fn take_jobs(
        &self,
        queue: &Queue,
        state: &mut S,
        rest: &mut Duration,
    ) -> Result<bool, Failure> {
        let mut is_idle = true;
        while !is_late() {
            let Some((number, job)) = self.run.source.next() else { return Ok(is_idle) };
            is_idle = with_timeout(self.run.job_timeout, || self.do_job(queue, state, number, job))
                .map_err(|error| Failure { job: Some(number), error })?;
            *rest = Duration::ZERO;
        }
        if self.run.source.progress.is_over() {
            return Ok(is_idle);
        }
        Err(Failure { job: None, error: Error::TimedOut })
    }

    /// Sends the job's result, and fails if the device has. Returns `false` if the run is over
    /// before the job's commands are.
    fn do_job(&self, queue: &Queue, state: &mut S, number: u64, job: I::Item) -> Result<bool> {
        match (self.run.work)(queue, state, job) {
            Ok(value) => {
                // A command that fails late is then blamed on its own job.
                let finished = queue.finish();
                self.send(number, finished.clone().map(|()| value).map_err(E::from));
                finished.map(|()| true)
            }
            Err(error) => {
                let is_failure = |own: &&Error| matches!(own, Error::Call { .. } | Error::TimedOut);
                let failure = as_own_error(&error).filter(is_failure).cloned();
                self.send(number, Err(error));
                failure.map_or_else(|| self.wait_while_needed(queue), Err)
            }
        }
    }

    /// Waits for the queue's commands. Returns `false` if the run is over first.
    fn wait_while_needed(&self, queue: &Queue) -> Result<bool> {
        let idle = queue.marker()?;
        loop {
            match idle.wait_timeout(TICK) {
                Err(Error::TimedOut) if !is_late() => {}
                waited => return waited.map(|()| true),
            }
            if self.run.source.progress.is_over() {
                self.member.close(queue.clone());
                return Ok(false);
            }
        }
    }

    /// The last worker to stop stays, to give the remaining jobs an answer.
    fn stop(&self, failure: DeviceError<E>) {
        report!(Warning, "the pool goes on without a device after an error {failure}");
        let cause = as_own_error(&failure.error).cloned().unwrap_or_else(|| {
            Error::NoDevice(
                format!("all the pool's devices have stopped: {}", failure.error).into(),
            )
        });
        self.report(failure, true);
        if self.run.source.progress.remove_worker() {
            while let Some((number, _)) = self.run.source.next() {
                self.send(number, Err(cause.clone().into()));
            }
        }
    }

    fn error(&self, job: Option<u64>, error: E) -> DeviceError<E> {
        DeviceError { device: self.member.device.clone(), index: self.index, job, error }
    }

    // Nobody listens to these two once the consumer has returned.

    fn send(&self, job: u64, result: Result<R, E>) {
        let result = result.map_err(|error| self.error(Some(job), error));
        let _ = self.messages.send(Message::Done(job, result));
    }

    fn report(&self, failure: DeviceError<E>, stopped: bool) {
        self.run.failures.lock().push_back((failure, stopped));
        let _ = self.messages.send(Message::Failure);
    }
}

fn is_late() -> bool {
    deadline().is_some_and(|deadline| deadline <= Instant::now())
}

/// The pool cannot look into the user's own type.
fn as_own_error(error: &dyn Any) -> Option<&Error> {
    error.downcast_ref()
}
