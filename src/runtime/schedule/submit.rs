//! The only way onto a queue: ordering, flushing, failure and profiling all happen here.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{batch::Closed, ordering::Moment};
use crate::{
    error::{Error, Result, Status},
    ffi::{EnqueueArgs, EventRef},
    runtime::{Access, QueueState, TrackedEvent, Work},
};

const MARKER: &str = "marker";

/// What the runtime must know about a command.
#[derive(Clone, Copy)]
pub(crate) struct Command<'a> {
    /// Its name in profiles.
    pub(crate) label: &'a str,
    pub(crate) work: Work<'a>,
    pub(crate) accesses: &'a [Access<'a>],
    /// Events of the same context to wait for, besides those that the accesses imply.
    pub(crate) after: &'a [Arc<TrackedEvent>],
    pub(crate) completion: Completion,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completion {
    /// Nobody waits for this very command.
    Unobserved,
    /// The same, but another queue may well be next, and should wait for no later command.
    Recorded,
    /// The caller gets an event.
    WithEvent,
    /// The call blocks, and returns `Ok` only if the command succeeded.
    Blocking,
}

/// How other queues will be ordered after a command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Recording {
    /// There are none, and the baseline will stand for it.
    SingleQueue,
    /// Its resources name this batch already.
    InBatch {
        generation: u64,
        number: u64,
    },
    JoinsBatch,
    Event,
}

impl<'a> Command<'a> {
    #[inline]
    pub(crate) fn new(label: &'a str, accesses: &'a [Access<'a>]) -> Self {
        Self { label, work: Work::Other, accesses, after: &[], completion: Completion::Unobserved }
    }

    /// Tells profiles how much it transfers, copies or fills.
    #[inline]
    pub(crate) fn bytes(self, bytes: usize) -> Self {
        Self { work: Work::Bytes(bytes), ..self }
    }

    #[inline]
    pub(crate) fn completion(self, completion: Completion) -> Self {
        Self { completion, ..self }
    }

    pub(super) fn takes_turns(self) -> bool {
        self.accesses.iter().any(|access| access.resource.takes_turns())
    }
}

impl QueueState {
    /// Checks that a command may use these resources, and ends their forgotten mappings. An empty
    /// operation calls this in the place of [`submit`](Self::submit).
    #[inline]
    pub(crate) fn prepare_access(&self, accesses: &[Access<'_>]) -> Result<()> {
        self.context.check()?;
        accesses.iter().try_for_each(|Access { resource, range, .. }| {
            if !Arc::ptr_eq(&resource.context, &self.context) {
                return Err(Error::WrongContext(resource.noun));
            }
            resource.unmap_range(*range)
        })
    }

    /// Runs `enqueue`, which must enqueue one command.
    ///
    /// A `WithEvent` command always gives an event. Unless it is `Blocking`, an error means that the
    /// command was not enqueued.
    #[inline]
    pub(crate) fn submit(
        &self,
        command: Command<'_>,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<()>,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        self.prepare_access(command.accesses)?;
        if self.device.bugs().crashes_at_exit {
            crate::ffi::exit::guard_this_thread();
        }
        if command.completion == Completion::Blocking && self.context.limits_waits() {
            return self.submit_in_time(command, enqueue);
        }
        self.submit_unchecked(command, enqueue)
    }

    /// Comes before a command that maps memory, and waits where a mapping could run too early.
    pub(crate) fn prepare_map(&self, access: Access<'_>) -> Result<()> {
        if self.device.bugs().maps_overtake_other_devices && self.shares_with_other_devices() {
            self.prepare_access(&[access])?;
            access.resource.wait_in_time(true)?;
        }
        Ok(())
    }

    fn shares_with_other_devices(&self) -> bool {
        self.context.devices.len() > 1 && !self.has_single_queue()
    }

    /// Waits on the host for all that the command follows. A failure poisons the context.
    #[cold]
    fn wait_for_earlier_commands(&self, command: Command<'_>) {
        for access in command.accesses {
            // Even a read can make the driver move the memory away from another reader.
            access.resource.wait_until_idle(true);
        }
        for event in command.after.iter().filter(|event| !event.is_foreign()) {
            self.context.poison_on_error(event.wait());
        }
    }

    /// Submits one of the driver's own fills, with an event where it would be wrong without.
    pub(crate) fn submit_fill(
        &self,
        label: &str,
        target: Access<'_>,
        bytes: usize,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<()>,
    ) -> Result<()> {
        let needs_event = self.device.bugs().fills_need_events;
        let completion = if needs_event { Completion::WithEvent } else { Completion::Recorded };
        self.submit(Command::new(label, &[target]).bytes(bytes).completion(completion), enqueue)
            .map(drop)
    }

    /// Submits a command that the caller will wait for.
    pub(crate) fn submit_with_event(
        &self,
        command: Command<'_>,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<()>,
    ) -> Result<Arc<TrackedEvent>> {
        let event = self.submit(command.completion(Completion::WithEvent), enqueue)?;
        Ok(event.expect("the command was submitted with an event"))
    }

    /// An event that ends after all the commands so far.
    pub(crate) fn marker(&self) -> Result<Arc<TrackedEvent>> {
        self.submit_with_event(Command::new(MARKER, &[]), |args| args.marker())
    }

    /// Submits without [`prepare_access`](Self::prepare_access), for clean-up that even a
    /// poisoned context needs.
    #[inline]
    pub(crate) fn submit_unchecked(
        &self,
        command: Command<'_>,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<()>,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        let queues = &self.context.queues;
        let needs_event = match command.completion {
            Completion::Unobserved | Completion::Recorded => false,
            Completion::WithEvent => true,
            Completion::Blocking => !self.device.tuning().blocking_calls_report_failure,
        };
        let plain = !needs_event
            && self.profiler.is_none()
            && command.after.is_empty()
            && !command.takes_turns();
        let recording = if !plain {
            Recording::Event
        } else if queues.has_single_queue() {
            Recording::SingleQueue
        } else {
            self.recording(command)
        };
        let outcome = if recording == Recording::Event {
            self.enqueue_with_event(command, enqueue).map(Some)
        } else {
            enqueue(self.args(command)).map(|()| {
                // Another thread may have enqueued the marker that was to follow this command.
                if !queues.has_single_queue() && recording != self.open_batch() {
                    self.record_in_batch(command);
                }
                None
            })
        };
        if command.completion == Completion::Blocking {
            self.check_blocking(outcome)
        } else {
            outcome
        }
    }

    #[inline]
    fn args(&self, command: Command<'_>) -> EnqueueArgs<'_> {
        EnqueueArgs::new(&self.raw.handle, command.completion == Completion::Blocking)
    }

    #[inline]
    fn open_batch(&self) -> Recording {
        let generation = self.context.queues.generation();
        Recording::InBatch { generation, number: self.raw.batches.open_number() }
    }

    /// For a command that needs no event itself, in a context with several queues.
    fn recording(&self, command: Command<'_>) -> Recording {
        if command.completion != Completion::Unobserved
            || !self.raw.in_order
            || self.device.bugs().runs_commands_inline
        {
            return Recording::Event;
        }
        let generation = self.context.queues.generation();
        let number = self.raw.batches.open_number();
        let mut recording = Recording::InBatch { generation, number };
        for access in command.accesses {
            let mut usage = access.resource.usage();
            if !usage.is_in_batch(access, number) {
                if !usage.may_join_batch(access, &self.raw) {
                    recording = Recording::Event;
                } else if recording != Recording::Event {
                    recording = Recording::JoinsBatch;
                }
            }
        }
        recording
    }

    #[cold]
    fn record_in_batch(&self, command: Command<'_>) {
        for access in command.accesses {
            access.resource.usage().record_in_batch(access, &self.raw);
        }
    }

    #[inline(never)]
    fn enqueue_with_event(
        &self,
        command: Command<'_>,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<()>,
    ) -> Result<Arc<TrackedEvent>> {
        if self.device.bugs().runs_commands_inline && self.shares_with_other_devices() {
            self.wait_for_earlier_commands(command);
        }
        // No borrow keeps these commands apart. One that blocks does so after the lock.
        let turn = command.takes_turns().then(|| self.context.split_lock.lock());
        let command =
            if turn.is_some() { command.completion(Completion::WithEvent) } else { command };
        let blockers = self.blockers(command)?;
        let waits: SmallVec<[_; 8]> =
            blockers.iter().map(|event| EventRef::from(&event.handle)).collect();
        let batches = self.close_batches(command, !waits.is_empty())?;
        let before = Moment::now(&self.raw);
        let event = self.raw.track(self.args(command).with_event(&waits, enqueue)?);
        self.raw.batches.end(batches, Some(&event));
        self.record(command, &event, before);
        if let Some(profiler) = &self.profiler {
            self.context.poison_on_error(profiler.add(command.label, command.work, &event));
        }
        Ok(event)
    }

    /// The batches that the command's own event may end. If it could be held up, as a native
    /// kernel can be by the host, they get a marker before it.
    fn close_batches(&self, command: Command<'_>, waits: bool) -> Result<Closed> {
        let runs_code = !matches!(command.work, Work::Bytes(_)) && command.label != MARKER;
        if self.has_single_queue() {
            Ok(Closed::new())
        } else if waits || runs_code && command.completion == Completion::WithEvent {
            self.raw.end_batches().map(|()| Closed::new())
        } else {
            Ok(self.raw.batches.close())
        }
    }

    /// What the command must wait for, all of it flushed.
    fn blockers(&self, command: Command<'_>) -> Result<SmallVec<[Arc<TrackedEvent>; 8]>> {
        let mut blockers: SmallVec<[_; 8]> = command.after.iter().cloned().collect();
        if !self.has_single_queue() {
            for access in command.accesses {
                let conflicts = access.resource.usage().conflicts(access, Some(&self.raw));
                for event in conflicts.events() {
                    blockers.push(event?);
                }
            }
        }
        blockers.sort_unstable_by_key(Arc::as_ptr);
        blockers.dedup_by(|a, b| Arc::ptr_eq(a, b));
        // Whatever flushes this command also flushes those before it on its own queue.
        let mut elsewhere = blockers.iter().filter(|event| !event.is_on(&self.raw));
        elsewhere.try_for_each(|event| event.flush())?;
        Ok(blockers)
    }

    fn record(&self, command: Command<'_>, event: &Arc<TrackedEvent>, before: Moment) {
        if !self.has_single_queue() {
            for access in command.accesses {
                access.resource.usage().record_event(access, &self.raw, event, before);
            }
        }
        // `check_blocking` looks at a blocking command's own event.
        let own = (command.completion != Completion::Blocking).then_some(event);
        for event in command.after.iter().chain(own) {
            self.context.poison_on_error(self.context.queues.watch(&self.raw, event.clone()));
        }
    }

    /// Finds out whether a blocking command really ran. CPU drivers can return success without
    /// having copied anything.
    fn check_blocking(
        &self,
        outcome: Result<Option<Arc<TrackedEvent>>>,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        match &outcome {
            Ok(Some(event)) if !matches!(event.poll(), Ok(true)) => self.context.wait(event)?,
            Ok(_) => self.context.check_failures()?,
            Err(error) => {
                // The caller is about to get its borrowed memory back, so nothing may be left
                // running. This also tells a refused call from a broken context.
                self.finish()?;
                if error.status() == Some(Status::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
                    return Err(self.context.poison(error));
                }
            }
        }
        outcome
    }
}
