//! Spreads jobs over devices of any platforms.

mod jobs;
mod member;
mod results;
mod worker;

use std::{
    collections::BTreeMap,
    fmt::{self, Display},
    marker::PhantomData,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

pub use self::results::{DeviceError, PoolEvent, PoolOutcome, PoolResults};
use self::{
    jobs::JobSource,
    member::Member,
    results::Failures,
    worker::{Run, Worker},
};
use crate::{
    device::Device,
    error::{Error, Result},
    queue::Queue,
    runtime::deadline,
};

/// Queues on any devices, each of which takes the next job as soon as it is free. Jobs fail with `E`.
///
/// A device has *failed* if its context is poisoned, if its driver refuses a call, or if a job times
/// out. It is then set up again in a new context. The job that it had is reported and not repeated,
/// as that job may be the cause. Any other error is only its job's. A device whose set-up fails takes
/// no more jobs in that run. See [the manual](crate::manual::services#a-pool-as-a-service).
///
/// ```
/// use safecl::{Buffer, Device, QueuePool};
///
/// let pool = QueuePool::new(&[Device::best()?])?;
/// let outcome = pool.map(
///     1..=3u8,
///     |queue| Buffer::<u8>::zeroed(queue, 2),
///     |queue, buffer, job| {
///         buffer.fill(queue, job)?;
///         buffer.to_vec(queue)
///     },
/// );
/// assert_eq!(outcome.into_results()?, [[1, 1], [2, 2], [3, 3]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct QueuePool<E = Error> {
    members: Arc<[Member]>,
    settings: Settings,
    error: PhantomData<fn() -> E>,
}

assert_send_sync!(QueuePool);

#[derive(Clone, Copy, Debug)]
struct Settings {
    lookahead: usize,
    is_ordered: bool,
    job_timeout: Duration,
}

impl QueuePool {
    /// One queue for each of `devices`, in a context of its own, so that a failure stays with its
    /// device. List a device twice to overlap its transfers with its kernels.
    ///
    /// A device that gives no queue is tried again in every run. It is an error only if none gives
    /// one.
    pub fn new(devices: &[Device]) -> Result<Self> {
        let pool = Self::of(devices.iter().map(Member::new).collect())?;
        let opened = pool.members.iter().map(|member| member.open().map(drop));
        opened.reduce(|earlier, next| next.or(earlier)).unwrap_or(Ok(())).map(|()| pool)
    }

    /// A pool of these queues. Those that share a context also fail together.
    ///
    /// The pool never replaces them, so one that fails stops for the rest of the run, unless its job
    /// only timed out.
    pub fn from_queues(queues: impl IntoIterator<Item = Queue>) -> Result<Self> {
        Self::of(queues.into_iter().map(Member::with_queue).collect())
    }

    fn of(members: Arc<[Member]>) -> Result<Self> {
        if members.is_empty() {
            return Err(Error::invalid_input("a pool needs at least one device"));
        }
        let settings = Settings {
            lookahead: 64 * members.len(),
            is_ordered: true,
            job_timeout: Duration::MAX,
        };
        Ok(Self { members, settings, error: PhantomData })
    }
}

impl<E: From<Error> + Display + Send + 'static> QueuePool<E> {
    /// Lets the set-up and the jobs fail with your own type of error.
    ///
    /// ```
    /// type Failure = Box<dyn std::error::Error + Send + Sync>;
    ///
    /// let pool = safecl::QueuePool::new(&[safecl::Device::best()?])?.error_type::<Failure>();
    /// let outcome = pool.map(
    ///     ["7", "seven"],
    ///     |_| Ok(()),
    ///     |queue, (), text| Ok(safecl::Buffer::filled(queue, 2, text.parse::<u8>()?)?.to_vec(queue)?),
    /// );
    /// assert!(outcome.results[0].is_ok() && outcome.results[1].is_err());
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[must_use]
    pub fn error_type<F: From<Error> + Display + Send + 'static>(self) -> QueuePool<F> {
        QueuePool { members: self.members, settings: self.settings, error: PhantomData }
    }

    /// Makes [`stream`](Self::stream) hand out each result as soon as it is there, so that one slow job
    /// cannot leave the other devices idle. [`PoolResults::next_event`] tells whose result it is.
    #[must_use]
    pub fn unordered(mut self) -> Self {
        self.settings.is_ordered = false;
        self
    }

    /// Runs each job, and the wait for its queue, [with a timeout](crate::with_timeout).
    #[must_use]
    pub fn job_timeout(mut self, timeout: Duration) -> Self {
        self.settings.job_timeout = timeout;
        self
    }

    /// Sets how many jobs [`stream`](Self::stream) may take beyond the results that it has handed
    /// out, which bounds the memory that waits behind a slow job. The default is 64 for each queue.
    #[must_use]
    pub fn lookahead(mut self, jobs: usize) -> Self {
        self.settings.lookahead = jobs.max(1);
        self
    }

    /// The queues that the pool has now.
    pub fn queues(&self) -> Vec<Queue> {
        self.members.iter().filter_map(Member::current).collect()
    }

    /// Runs all the `jobs`, and returns their results in order.
    ///
    /// Each queue gets a thread. That calls `set_up` for programs and buffers, at the start and
    /// after a failure, and `work` for each job that it takes. A job is done when its queue has
    /// finished. A panic in either closure resumes here. The threads share this one's
    /// [deadline](crate::with_timeout).
    pub fn map<J, S, R: Send>(
        &self,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        set_up: impl Fn(&Queue) -> Result<S, E> + Sync,
        work: impl Fn(&Queue, &mut S, J) -> Result<R, E> + Sync,
    ) -> PoolOutcome<R, E> {
        let settings = Settings { lookahead: usize::MAX, is_ordered: true, ..self.settings };
        let (results, failures) =
            self.run(settings, jobs, set_up, work, |results| results.collect());
        PoolOutcome { results, failures }
    }

    /// Like [`map`](Self::map), for jobs that may never end: `consume` gets the results
    /// as they come, and jobs are taken only as fast as it takes results. Once it returns, no new
    /// job starts, though a source that is blocking must still return. This returns its value, and
    /// the devices' failures that it has not [taken](PoolResults::next_event).
    ///
    /// ```
    /// # let pool = safecl::QueuePool::new(&[safecl::Device::best()?])?;
    /// let (found, failures) = pool.stream(
    ///     0u32..,
    ///     |_| Ok(()),
    ///     |queue, (), job| safecl::Buffer::filled(queue, 1, job * job)?.to_vec(queue),
    ///     |results| results.flatten().find(|square| square[0] > 50),
    /// );
    /// assert_eq!((found, failures.len()), (Some(vec![64]), 0));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn stream<J, S, R: Send, T>(
        &self,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        set_up: impl Fn(&Queue) -> Result<S, E> + Sync,
        work: impl Fn(&Queue, &mut S, J) -> Result<R, E> + Sync,
        consume: impl FnOnce(&mut PoolResults<'_, R, E>) -> T,
    ) -> (T, Vec<DeviceError<E>>) {
        self.run(self.settings, jobs, set_up, work, consume)
    }

    fn run<J, S, R: Send, T>(
        &self,
        Settings { lookahead, is_ordered, job_timeout }: Settings,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        set_up: impl Fn(&Queue) -> Result<S, E> + Sync,
        work: impl Fn(&Queue, &mut S, J) -> Result<R, E> + Sync,
        consume: impl FnOnce(&mut PoolResults<'_, R, E>) -> T,
    ) -> (T, Vec<DeviceError<E>>) {
        let (messages, receiver) = mpsc::channel();
        let source = JobSource::new(jobs.into_iter(), lookahead, self.members.len());
        let failures = Failures::new();
        let run = &Run { source, set_up, work, failures, job_timeout, deadline: deadline() };
        let consumed = thread::scope(|scope| {
            // Made first, so that the workers are told to stop if anything below panics.
            let mut results = PoolResults {
                messages: receiver,
                progress: &run.source.progress,
                failures: &run.failures,
                ready: BTreeMap::new(),
                next_job: is_ordered.then_some(0),
            };
            for (index, member) in self.members.iter().enumerate() {
                let worker = Worker { run, member, index, messages: messages.clone() };
                scope.spawn(move || worker.run());
            }
            // The results end when the last worker's sender goes.
            drop(messages);
            consume(&mut results)
        });
        (consumed, run.failures.lock().drain(..).map(|(failure, _)| failure).collect())
    }
}

impl<E> Clone for QueuePool<E> {
    fn clone(&self) -> Self {
        Self { members: self.members.clone(), ..*self }
    }
}

impl<E> fmt::Debug for QueuePool<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let devices = Vec::from_iter(self.members.iter().map(|member| &member.device));
        f.debug_struct("QueuePool")
            .field("devices", &devices)
            .field("settings", &self.settings)
            .finish()
    }
}
