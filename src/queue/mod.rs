//! Queues, their events and profiles, and pools of queues over several devices.
//!
//! A [`Queue`] carries commands to one device, and is the first argument of every operation on
//! memory. Borrows order the commands, so an [`Event`] is needed only to wait for or time one. A
//! [`Profile`] holds the times of many, and a [`QueuePool`] shares jobs among devices.
//! [`with_timeout`] limits any wait.

mod builder;
mod event;
mod pool;
mod profile;

use std::{
    ffi::c_void,
    fmt,
    hash::{Hash, Hasher},
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

pub use self::{
    builder::QueueBuilder,
    event::Event,
    pool::{DeviceError, PoolEvent, PoolOutcome, PoolResults, QueuePool},
    profile::Profile,
};
pub use crate::runtime::{CommandRecord, Timing, with_deadline, with_timeout};
use crate::{
    context::Context,
    device::Device,
    error::{Error, Result},
    runtime::{Command, QueueState},
};

/// Carries commands to one device. Clones are cheap and refer to the same queue.
///
/// Commands run as if in the order of their borrows, on one queue or many: one that reads a buffer
/// waits for the last write to it, and one that writes also waits for the reads since.
///
/// Dropping the last clone waits for the queue's work, unless it was [abandoned](Self::abandon).
///
/// ```
/// use safecl::{Buffer, Context, Device, Queue};
///
/// let context = Context::new(&Device::best()?)?;
/// let (first, second) = (Queue::new(&context)?, Queue::new(&context)?);
///
/// let mut buffer = Buffer::<u8>::zeroed(&first, 2)?;
/// buffer.fill(&first, 7)?;
/// assert_eq!(buffer.to_vec(&second)?, [7, 7]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cl_command_queue", alias = "CommandQueue")]
pub struct Queue {
    pub(crate) state: Arc<QueueState>,
    context: Context,
    label: Option<Arc<str>>,
}

assert_send_sync!(Queue);

impl Queue {
    /// An in-order queue on the context's first device.
    #[doc(alias = "clCreateCommandQueue")]
    pub fn new(context: &Context) -> Result<Self> {
        Self::builder(context).build()
    }

    pub(crate) fn from_state(state: Arc<QueueState>) -> Self {
        Self { context: Context(state.context.clone()), state, label: None }
    }

    /// The queue's context.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The device that runs the queue's commands.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.state.device
    }

    /// Whether independent commands may run in any order.
    pub fn is_out_of_order(&self) -> bool {
        !self.state.raw.in_order
    }

    /// Whether the queue records the device time of its commands.
    pub fn is_profiling(&self) -> bool {
        self.state.profiler.is_some()
    }

    /// Makes sure that the commands so far will start, without waiting for them.
    #[doc(alias = "clFlush")]
    pub fn flush(&self) -> Result<()> {
        self.state.context.check()?;
        self.state.raw.flush()
    }

    /// Blocks until all the commands so far have ended.
    #[doc(alias = "clFinish")]
    pub fn finish(&self) -> Result<()> {
        let context = &self.state.context;
        context.finish_in_time(&self.state.raw).map(|()| context.reap())
    }

    /// Like [`finish`](Self::finish), and gives [`Error::TimedOut`] if they have not ended in time.
    ///
    /// Each call enqueues a marker. To poll, take one [`marker`](Self::marker) and ask that.
    pub fn finish_timeout(&self, timeout: Duration) -> Result<()> {
        with_timeout(timeout, || self.finish())
    }

    /// Drops this handle, and keeps the drop of the last one from waiting. The commands still run,
    /// and other queues still wait for those whose memory they use. A launch of OpenCL C also waits
    /// for the safe kernels among them.
    pub fn abandon(self) {
        self.state.abandoned.store(true, Relaxed);
    }

    /// An event that ends after all the commands so far. Await it to finish without blocking.
    #[doc(alias = "clEnqueueMarkerWithWaitList")]
    pub fn marker(&self) -> Result<Event> {
        Ok(Event::new(&self.state.context, self.state.marker()?))
    }

    /// Holds this queue's later commands back until `event` has ended. The host does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        if !Arc::ptr_eq(&event.0.context, &self.state.context) {
            return Err(Error::WrongContext("event"));
        }
        let after = std::slice::from_ref(&event.0.event);
        self.enqueue_barrier(Command { after, ..Command::new("barrier", &[]) })
    }

    /// Holds later commands back until the earlier ones have ended, as an in-order queue does anyway.
    #[doc(alias = "clEnqueueBarrierWithWaitList")]
    pub fn barrier(&self) -> Result<()> {
        self.enqueue_barrier(Command::new("barrier", &[]))
    }

    pub(crate) fn enqueue_barrier(&self, command: Command<'_>) -> Result<()> {
        // Out of order, PoCL lets a barrier with a wait list overtake the barrier before it, and
        // then forgets that one. A marker does wait for it.
        if self.is_out_of_order() && !(command.after.is_empty() && command.accesses.is_empty()) {
            let marker = self.state.submit_with_event(command, |args| args.marker())?;
            return self.submit_barrier(Command { after: &[marker], accesses: &[], ..command });
        }
        self.submit_barrier(command)
    }

    fn submit_barrier(&self, command: Command<'_>) -> Result<()> {
        self.state.submit(command, |args| args.barrier()).map(drop)
    }

    /// Finishes a [profiling](QueueBuilder::profiling) queue, and returns the times of its
    /// commands since the last call. It keeps the latest 1,048,576, and counts the rest as
    /// [omitted](Profile::omitted).
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if the driver does not measure times, like rusticl 22.3.
    pub fn take_profile(&self) -> Result<Profile> {
        let profiler = self.state.profiler.as_ref().ok_or_else(|| {
            Error::invalid_input(
                "this queue keeps no records; create it with `Queue::builder(..).profiling(true)`",
            )
        })?;
        self.finish()?;
        let label = self.label.as_deref().unwrap_or(self.device().name());
        let (mut commands, omitted) = profiler.take()?;
        for command in &mut commands {
            command.timing = command.timing.in_nanoseconds(self.device())?;
        }
        Ok(Profile::new(label.to_owned(), commands, omitted))
    }

    /// The `cl_command_queue`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.state.raw.handle.raw()
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.state, &other.state)
    }
}

impl Eq for Queue {}

impl Hash for Queue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.state).hash(state);
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", self.device())
            .field("label", &self.label)
            .field("out_of_order", &self.is_out_of_order())
            .field("profiling", &self.is_profiling())
            .finish()
    }
}
