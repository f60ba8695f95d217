//! The driver's queues and events. They do not refer to their context's state, so that state can
//! hold them without a cycle.

use std::sync::{
    Arc, OnceLock, Weak,
    atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
};

use super::{Timing, batch::Batches};
use crate::{
    device::Device,
    error::{Error, PoisonCause, Result, Status},
    ffi::{EnqueueArgs, Handle, kind, sys},
    fork,
    lock::Lock,
};

/// A command queue of the driver.
pub(crate) struct RawQueue {
    pub(crate) handle: Handle<kind::Queue>,
    pub(crate) in_order: bool,
    pub(crate) finishes_by_marker: bool,
    pub(super) flush_waits: bool,
    pub(super) batches: Batches,
    pub(crate) write_copies: Lock<WriteCopies>,
    /// How many events have been made.
    events: AtomicU64,
}

/// Memory that enqueued writes read. It is leaked unless they are seen to end.
#[derive(Default)]
pub(crate) struct WriteCopies(pub(crate) Vec<Vec<u8>>);

impl WriteCopies {
    pub(crate) fn free(mut self) {
        self.0.clear();
    }
}

impl Drop for WriteCopies {
    fn drop(&mut self) {
        self.0.drain(..).for_each(std::mem::forget);
    }
}

impl RawQueue {
    pub(crate) fn new(handle: Handle<kind::Queue>, device: &Device, in_order: bool) -> Arc<Self> {
        let bugs = device.bugs();
        Arc::new(Self {
            handle,
            in_order,
            finishes_by_marker: bugs.finish_skips_flushed || bugs.runs_commands_inline,
            flush_waits: bugs.flush_waits,
            batches: Batches::default(),
            write_copies: Lock::default(),
            events: AtomicU64::new(0),
        })
    }

    /// `device` must be one of the context's, or the driver refuses.
    pub(crate) fn create(
        context: &Handle<kind::Context>,
        device: &Device,
        properties: u64,
    ) -> Result<Arc<Self>> {
        let handle = context.create_queue(device.id(), properties)?;
        Ok(Self::new(handle, device, properties & sys::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0))
    }

    pub(crate) fn flush(&self) -> Result<()> {
        self.handle.flush()
    }

    pub(crate) fn finish(self: &Arc<Self>) -> Result<()> {
        fork::check()?;
        let batches = self.batches.close();
        let copies = std::mem::take(&mut *self.write_copies.lock());
        if self.finishes_by_marker {
            self.marker()?.block()?;
        } else {
            self.handle.finish()?;
        }
        self.batches.end(batches, None);
        copies.free();
        Ok(())
    }

    /// An event that ends after everything enqueued so far.
    pub(crate) fn marker(self: &Arc<Self>) -> Result<Arc<TrackedEvent>> {
        let event = EnqueueArgs::new(&self.handle, false).with_event(&[], |args| args.marker())?;
        Ok(self.track(event))
    }

    /// `handle` must be the event of a command that has just been enqueued here.
    pub(crate) fn track(self: &Arc<Self>, handle: Handle<kind::Event>) -> Arc<TrackedEvent> {
        let number = self.events.fetch_add(1, SeqCst);
        Arc::new(TrackedEvent {
            queue: Some(self.clone()),
            number,
            ..TrackedEvent::foreign(handle)
        })
    }

    /// Events numbered below this belong to commands that are already enqueued.
    pub(crate) fn events_made(&self) -> u64 {
        self.events.load(SeqCst)
    }
}

/// The end of one command.
pub(crate) struct TrackedEvent {
    pub(crate) handle: Handle<kind::Event>,
    queue: Option<Arc<RawQueue>>,
    pub(crate) number: u64,
    flushed: AtomicBool,
    /// A wait has seen it succeed. Polling does not set this, as it does not synchronise memory.
    awaited: AtomicBool,
    /// Set if this is the last command of a staged transfer, and stands for all of it.
    pub(crate) staged: OnceLock<Staged>,
}

pub(crate) struct Staged {
    pub(crate) first: Arc<TrackedEvent>,
    /// Alive while a thread copies for the transfer. Until then, a failure is not its end.
    pub(crate) host_work: Weak<()>,
}

impl TrackedEvent {
    /// An event from no queue of ours, which somebody else must flush.
    pub(crate) fn foreign(handle: Handle<kind::Event>) -> Self {
        let (flushed, awaited) = (false.into(), false.into());
        Self { handle, queue: None, number: 0, flushed, awaited, staged: OnceLock::new() }
    }

    /// Whether `queue` runs new commands after this one without being told to.
    pub(crate) fn precedes(&self, queue: &Arc<RawQueue>) -> bool {
        queue.in_order && self.is_on(queue)
    }

    pub(crate) fn is_on(&self, queue: &Arc<RawQueue>) -> bool {
        self.queue.as_ref().is_some_and(|own| Arc::ptr_eq(own, queue))
    }

    /// Whether it comes from no queue of ours, so that it may be waiting for the host.
    pub(crate) fn is_foreign(&self) -> bool {
        self.queue.is_none()
    }

    pub(crate) fn was_awaited(&self) -> bool {
        self.awaited.load(SeqCst)
    }

    /// Makes sure that the command will start. Some drivers run nothing until flushed.
    pub(crate) fn flush(&self) -> Result<()> {
        if let (Some(queue), false) = (&self.queue, self.flushed.load(SeqCst)) {
            queue.flush()?;
            self.flushed.store(true, SeqCst);
        }
        Ok(())
    }

    /// Flushes a command that uses host memory. After an error, the caller would think that its
    /// memory is free, so errors are left to the wait, which flushes again.
    pub(crate) fn flush_ignoring_errors(&self) {
        let _ = self.flush();
    }

    /// Whether the command has succeeded yet. One that failed is [`Error::Poisoned`].
    pub(crate) fn poll(&self) -> Result<bool> {
        match self.handle.info(sys::CL_EVENT_COMMAND_EXECUTION_STATUS)? {
            ..0 if self.staged.get().is_some_and(|all| all.host_work.strong_count() > 0) => {
                Ok(false)
            }
            code @ ..0 => Err(Error::Poisoned(PoisonCause::Status(Status::from_code(code)))),
            state => Ok(state == sys::CL_COMPLETE),
        }
    }

    /// Whether the command is known to have succeeded or failed.
    pub(crate) fn has_ended(&self) -> bool {
        self.was_awaited() || matches!(self.poll(), Ok(true) | Err(Error::Poisoned(_)))
    }

    fn block(&self) -> Result<()> {
        self.flush()?;
        loop {
            self.handle.wait()?;
            // A device without threads of its own returns at once if the command cannot run yet.
            if !matches!(self.poll(), Ok(false)) {
                return Ok(());
            }
            std::thread::yield_now();
        }
    }

    pub(crate) fn wait(&self) -> Result<()> {
        if self.was_awaited() {
            return Ok(());
        }
        let waited = self.block();
        if let (Err(_), Some(queue)) = (&waited, &self.queue) {
            // Try once more to see it end, so that its host memory need not be leaked.
            let _ = queue.finish();
        }
        // The command's own status says more than "an event in the list failed".
        self.poll().and(waited)?;
        self.awaited.store(true, SeqCst);
        Ok(())
    }

    /// Needs a finished command on a profiling queue.
    pub(crate) fn timing(&self) -> Result<Timing> {
        let first = self.staged.get().map_or(self, |all| &all.first);
        let read = |name| first.handle.profiling_info(name);
        Ok(Timing {
            queued: read(sys::CL_PROFILING_COMMAND_QUEUED)?,
            submitted: read(sys::CL_PROFILING_COMMAND_SUBMIT)?,
            started: read(sys::CL_PROFILING_COMMAND_START)?,
            ended: self.handle.profiling_info(sys::CL_PROFILING_COMMAND_END)?,
        })
    }
}
