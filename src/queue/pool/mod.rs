//! Spreads jobs over devices of any platforms.

mod jobs;
mod results;
mod worker;

use std::{
    sync::{atomic::AtomicUsize, mpsc},
    thread,
};

pub use self::results::{DeviceError, PoolOutcome, PoolResults};
use self::{jobs::JobSource, worker::Workers};
use crate::{
    context::Context,
    device::Device,
    error::{Error, Result},
    queue::Queue,
};

/// Queues on any devices, each of which takes the next job as soon as it is free.
///
/// A device has *failed* if its set-up fails, if its context is poisoned, or if its driver refuses
/// a call. It takes no more jobs in that run, and the others carry on. The job that it had is
/// reported and not repeated, as that job may be the cause. Any other error is only its job's.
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
#[derive(Clone, Debug)]
pub struct QueuePool {
    queues: Vec<Queue>,
    /// The devices that did not even give a queue.
    unavailable: Vec<DeviceError>,
    lookahead: usize,
}

assert_send_sync!(QueuePool);

impl QueuePool {
    /// One queue for each of `devices`, in a context of its own, so that a failure stays with its
    /// device. List a device twice to overlap its transfers with its kernels.
    ///
    /// A device that gives no queue is among the failures of every run. It is an error only if
    /// none gives one.
    pub fn new(devices: &[Device]) -> Result<Self> {
        let (mut queues, mut unavailable) = (Vec::new(), Vec::new());
        for device in devices {
            match Context::new(device).and_then(|context| Queue::new(&context)) {
                Ok(queue) => queues.push(queue),
                Err(error) => unavailable.push(DeviceError::failure(device, error)),
            }
        }
        match unavailable.first() {
            Some(first) if queues.is_empty() => Err(first.error.clone()),
            _ => Ok(Self { unavailable, ..Self::from_queues(queues)? }),
        }
    }

    /// A pool of these queues. Those that share a context also fail together.
    pub fn from_queues(queues: impl IntoIterator<Item = Queue>) -> Result<Self> {
        let queues: Vec<_> = queues.into_iter().collect();
        if queues.is_empty() {
            return Err(Error::invalid_input("a pool needs at least one device"));
        }
        Ok(Self { lookahead: 64 * queues.len(), queues, unavailable: Vec::new() })
    }

    /// Sets how many jobs [`stream`](Self::stream) may take beyond the results that it has handed
    /// out, which bounds the memory that waits behind a slow job. The default is 64 for each queue.
    #[must_use]
    pub fn lookahead(self, jobs: usize) -> Self {
        Self { lookahead: jobs.max(1), ..self }
    }

    /// The pool's queues.
    pub fn queues(&self) -> &[Queue] {
        &self.queues
    }

    /// Runs all the `jobs`, and returns their results in order.
    ///
    /// Each queue gets a thread. That calls `set_up` once, for programs and buffers, and then
    /// `work` for each job that it takes. A job is done when its queue has finished. A panic in
    /// either closure resumes here.
    pub fn map<J, S, R: Send>(
        &self,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        set_up: impl Fn(&Queue) -> Result<S> + Sync,
        work: impl Fn(&Queue, &mut S, J) -> Result<R> + Sync,
    ) -> PoolOutcome<R> {
        let (results, failures) =
            self.run(usize::MAX, jobs, set_up, work, |results| results.collect());
        PoolOutcome { results, failures }
    }

    /// Like [`map`](Self::map), for jobs that may never end: `consume` gets the results in order
    /// as they come, and jobs are taken only as fast as it takes results. Once it returns, no new
    /// job starts, though a source that is blocking must still return. This returns its value, and
    /// the devices that failed.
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
        set_up: impl Fn(&Queue) -> Result<S> + Sync,
        work: impl Fn(&Queue, &mut S, J) -> Result<R> + Sync,
        consume: impl FnOnce(&mut PoolResults<'_, R>) -> T,
    ) -> (T, Vec<DeviceError>) {
        self.run(self.lookahead, jobs, set_up, work, consume)
    }

    fn run<J, S, R: Send, T>(
        &self,
        lookahead: usize,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        set_up: impl Fn(&Queue) -> Result<S> + Sync,
        work: impl Fn(&Queue, &mut S, J) -> Result<R> + Sync,
        consume: impl FnOnce(&mut PoolResults<'_, R>) -> T,
    ) -> (T, Vec<DeviceError>) {
        let (messages, receiver) = mpsc::channel();
        let workers = Workers {
            source: JobSource::new(jobs.into_iter(), lookahead),
            working: AtomicUsize::new(self.queues.len()),
            failures: self.unavailable.clone().into(),
        };
        let consumed = thread::scope(|scope| {
            // Made first, so that the workers are told to stop if anything below panics.
            let mut results = PoolResults::new(receiver, &workers.source.job_limit);
            for queue in &self.queues {
                let (workers, messages, set_up, work) =
                    (&workers, messages.clone(), &set_up, &work);
                scope.spawn(move || workers.run(queue, &messages, set_up, work));
            }
            // The results end when the last worker's sender goes.
            drop(messages);
            consume(&mut results)
        });
        (consumed, workers.into_failures())
    }
}
