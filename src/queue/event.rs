//! Waiting for commands.

use std::{
    ffi::c_void,
    fmt,
    hash::{Hash, Hasher},
    pin::Pin,
    sync::Arc,
    task::{self, Poll},
    time::Duration,
};

use crate::{
    error::{Error, Result, Status},
    runtime::{ContextState, Timing, TrackedEvent, Waiting, with_timeout},
};

/// The end of a command, which can be waited for or awaited under any executor.
///
/// Ordering needs no events: commands wait for each other as their borrows demand.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let event = queue.marker()?;
/// event.wait()?;
/// assert!(event.is_complete()?);
///
/// pollster::block_on(async { queue.marker()?.await })?;
/// # Ok::<(), safecl::Error>(())
/// ```
#[doc(alias = "cl_event")]
pub struct Event(pub(crate) Waiting);

assert_send_sync!(Event);

impl Event {
    pub(crate) fn new(context: &Arc<ContextState>, event: Arc<TrackedEvent>) -> Self {
        Self(Waiting::new(context.clone(), event))
    }

    /// Blocks until the command has ended. Some drivers spin meanwhile; `.await` never does.
    #[doc(alias = "clWaitForEvents")]
    pub fn wait(&self) -> Result<()> {
        self.0.context.wait_in_time(&self.0.event)
    }

    /// Like [`wait`](Self::wait), and gives [`Error::TimedOut`] if the command has not ended in time.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<()> {
        with_timeout(timeout, || self.wait())
    }

    /// Whether the command has succeeded yet. It starts the command if need be, and never blocks.
    pub fn is_complete(&self) -> Result<bool> {
        if self.0.context.is_ready(&self.0.event) {
            self.wait().map(|()| true)
        } else {
            self.0.context.check().map(|()| false)
        }
    }

    /// Waits for the command, and tells when it ran. Its queue must be a
    /// [timing](crate::queue::QueueBuilder::timing) or profiling one.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the driver does not measure times, like rusticl 22.3.
    #[doc(alias = "clGetEventProfilingInfo")]
    pub fn timing(&self) -> Result<Timing> {
        self.wait()?;
        let timing = self.0.event.timing().map_err(|error| match error.status() {
            Some(Status::PROFILING_INFO_NOT_AVAILABLE) => Error::invalid_input(
                "this event's queue measures no times; create it with \
                 `Queue::builder(..).timing(true)` or `.profiling(true)`",
            ),
            _ => error,
        })?;
        timing.in_nanoseconds(&self.0.context.devices[0])
    }

    /// The `cl_event`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.event.handle.raw()
    }
}

impl Clone for Event {
    fn clone(&self) -> Self {
        Self::new(&self.0.context, self.0.event.clone())
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Event {}

impl Hash for Event {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_raw().hash(state);
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        self.0.poll(task.waker())
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Event").field(&self.as_raw()).finish()
    }
}
