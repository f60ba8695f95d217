//! Waits that give up.
//!
//! OpenCL has no timed wait, so one with a deadline polls, and lets the driver wait only once there
//! is nothing left to wait for. The methods named `…_in_time` do that. All the others wait to the
//! end, as they must where memory is about to be freed or handed back.

use std::{
    cell::Cell,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use super::waiter::{EAGER, time_between_polls};
use crate::{
    error::{Error, Result, Status},
    ffi::{self, EnqueueArgs, sys},
    runtime::{Access, Command, ContextState, QueueState, RawQueue, Resource, TrackedEvent},
};

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `body`, in which this thread's waits for a device end with [`Error::TimedOut`] once
/// `timeout` has passed. That covers `finish`, events, blocking transfers, mappings and algorithms.
///
/// The commands go on, and everything stays usable. A blocking transfer that times out has not
/// begun, so neither side has changed. A drop that would have to wait longer leaves its clean-up to
/// a helper thread. Of nested limits, the earliest holds. See
/// [the manual](crate::manual::services#deadlines).
///
/// ```
/// use std::time::Duration;
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let buffer = safecl::Buffer::filled(&queue, 2, 7u8)?;
/// match safecl::with_timeout(Duration::from_millis(200), || buffer.to_vec(&queue)) {
///     Err(safecl::Error::TimedOut) => println!("the device is still busy"),
///     values => assert_eq!(values?, [7, 7]),
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
pub fn with_timeout<R>(timeout: Duration, body: impl FnOnce() -> R) -> R {
    match Instant::now().checked_add(timeout) {
        Some(deadline) => with_deadline(deadline, body),
        None => body(),
    }
}

/// Like [`with_timeout`], up to a moment, which several calls or threads can share.
pub fn with_deadline<R>(deadline: Instant, body: impl FnOnce() -> R) -> R {
    replacing_deadline(Some(DEADLINE.get().map_or(deadline, |outer| outer.min(deadline))), body)
}

/// For a step that would lose something if it gave up.
pub(crate) fn without_deadline<R>(body: impl FnOnce() -> R) -> R {
    replacing_deadline(None, body)
}

/// This thread's deadline.
#[inline]
pub(crate) fn deadline() -> Option<Instant> {
    DEADLINE.get()
}

fn replacing_deadline<R>(deadline: Option<Instant>, body: impl FnOnce() -> R) -> R {
    struct Restore(Option<Instant>);

    impl Drop for Restore {
        fn drop(&mut self) {
            DEADLINE.set(self.0);
        }
    }

    let _outer = Restore(DEADLINE.replace(deadline));
    body()
}

impl ContextState {
    /// Whether this thread must stay out of the driver's waits.
    #[inline]
    pub(crate) fn limits_waits(&self) -> bool {
        deadline().is_some() || self.is_abandoned()
    }

    /// Where waits are limited, polls until a wait for `event` would return at once. After an error,
    /// the command may still be running.
    pub(crate) fn poll_in_time(&self, event: &TrackedEvent) -> Result<()> {
        if !self.limits_waits() {
            return Ok(());
        }
        let start = Instant::now();
        while !self.is_ready(event) {
            self.check()?;
            let now = Instant::now();
            let left = deadline().map_or(Duration::MAX, |end| end.saturating_duration_since(now));
            match now - start {
                _ if left.is_zero() => return Err(Error::TimedOut),
                age if age < EAGER => thread::yield_now(),
                age => thread::sleep(time_between_polls(age).min(left)),
            }
        }
        Ok(())
    }

    /// Like [`wait`](Self::wait), up to the deadline.
    pub(crate) fn wait_in_time(&self, event: &TrackedEvent) -> Result<()> {
        self.poll_in_time(event).and_then(|()| self.wait(event))
    }

    /// Like [`finish`](Self::finish), up to the deadline.
    pub(crate) fn finish_in_time(&self, queue: &Arc<RawQueue>) -> Result<()> {
        if !self.limits_waits() {
            return self.finish(queue);
        }
        self.check()?;
        ffi::check_not_in_callback()?;
        let (checked_launch, earlier) = (self.unverified.latest(queue), self.queues.watched(queue));
        // `clFinish` would also wait for what other threads have enqueued since the marker.
        self.wait_in_time(&*queue.marker()?)?;
        self.confirm_finish(earlier.iter().try_for_each(|event| event.wait()), checked_launch)
    }
}

impl Resource {
    /// Like [`wait_until_idle`](Self::wait_until_idle), up to the deadline. The caller must still
    /// check the context for failures.
    pub(crate) fn wait_in_time(&self, writes: bool) -> Result<()> {
        let context = &self.context;
        if !context.limits_waits() {
            self.wait_until_idle(writes);
            return Ok(());
        }
        context.check()?;
        if context.queues.has_single_queue() {
            return context.queues.all().iter().try_for_each(|queue| context.finish_in_time(queue));
        }
        let conflicts = self.usage().conflicts(&Access { writes, ..self.read() }, None);
        conflicts.events().try_for_each(|event| context.wait_in_time(&*event?))
    }
}

impl QueueState {
    /// Where waits are limited, waits for all that a command with these accesses would follow.
    ///
    /// A command that borrows host memory cannot be left running, so it is enqueued only after this.
    pub(crate) fn wait_for_turn(&self, accesses: &[Access<'_>]) -> Result<()> {
        if !self.context.limits_waits() {
            return Ok(());
        }
        let turn =
            self.submit_with_event(Command::new("marker", accesses), |args| args.marker())?;
        self.context.wait_in_time(&turn)
    }

    /// Runs a blocking command, unless the deadline comes before its turn.
    ///
    /// Other threads may have enqueued long commands meanwhile, so it runs on a queue of its own.
    /// It needs no ordering there: all before it has ended, and it ends before its borrows do. The
    /// exception is a part of a buffer that takes turns with the others, which no borrow holds back.
    #[cold]
    pub(super) fn submit_in_time(
        &self,
        command: Command<'_>,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<()>,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        self.wait_for_turn(command.accesses)?;
        if command.takes_turns() {
            return self.submit_unchecked(command, enqueue);
        }
        let (context, queue) = (&self.context, self.side_queue()?);
        let event = match EnqueueArgs::new(&queue.handle, true).with_event(&[], enqueue) {
            Ok(event) => queue.track(event),
            Err(error) => {
                context.finish(queue)?;
                let ran = error.status() == Some(Status::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
                return Err(if ran { context.poison(&error) } else { error });
            }
        };
        if let Some(profiler) = &self.profiler {
            context.poison_on_error(profiler.add(command.label, command.work, &event));
        }
        context.wait(&event).map(|()| Some(event))
    }

    fn side_queue(&self) -> Result<&Arc<RawQueue>> {
        if let Some(queue) = self.side_queue.get() {
            return Ok(queue);
        }
        let properties = if self.profiler.is_some() { sys::CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let made = RawQueue::create(&self.context.handle, &self.device, properties)?;
        Ok(self.side_queue.get_or_init(|| made))
    }
}
