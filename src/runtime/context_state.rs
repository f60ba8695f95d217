//! The state of a context, and how it learns of failures.

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use super::{
    ImageFormats, KernelCache, Pool, QueueRegistry, RawQueue, Reaper, RecentPrograms, Staging,
    SubBufferCaches, TrackedEvent, UnverifiedLaunches, Waiter,
};
use crate::{
    device::Device,
    error::{Error, PoisonCause, Result},
    ffi::{self, Calls, DriverInUse, Handle, PlatformId, exit, kind},
    fork,
    lock::Lock,
    logging::{log_notices, report},
};

/// What everything in one context shares.
pub(crate) struct ContextState {
    /// No other context of the process has it, even after this one has ended.
    pub(crate) id: u64,
    /// The first failure, if there has been one.
    failure: OnceLock<PoisonCause>,
    abandoned: AtomicBool,
    /// A kernel has had its first launch since the last wait, on a driver that crashes at exit.
    pub(crate) compiling: AtomicBool,
    pub(crate) kernels: KernelCache,
    pub(crate) programs: RecentPrograms,
    #[cfg(feature = "algorithms")]
    pub(crate) scratch: super::ScratchPool,
    pub(crate) pool: Pool,
    pub(crate) staging: Staging,
    pub(crate) sub_buffers: SubBufferCaches,
    /// For each of the six kinds of image.
    pub(crate) image_formats: Lock<HashMap<u32, ImageFormats>>,
    /// Taken by a thread that maps memory which other threads may map too.
    pub(crate) map_lock: Lock<()>,
    /// Held while a command is submitted whose buffer is split among devices with separate memories.
    pub(crate) split_lock: Lock<()>,
    pub(crate) queues: QueueRegistry,
    pub(crate) unverified: UnverifiedLaunches,
    pub(crate) waiter: Arc<Waiter>,
    pub(crate) reaper: Arc<Reaper>,
    service_queue: Lock<Option<Arc<RawQueue>>>,
    // Fields drop in order, and the driver's context must outlast its objects.
    pub(crate) handle: Handle<kind::Context>,
    pub(crate) devices: Vec<Device>,
    _in_use: Option<DriverInUse>,
}

impl ContextState {
    /// `create` must give a context of `devices`, of which there is at least one. It is given their
    /// platform, which is set up to make calls one at a time if a device needs that.
    pub(crate) fn new(
        devices: Vec<Device>,
        create: impl FnOnce(PlatformId) -> Result<Handle<kind::Context>>,
    ) -> Result<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        let in_use = devices[0].bugs().crashes_at_exit.then(DriverInUse::new).transpose()?;
        let mut platform = devices[0].platform().id;
        if devices.iter().any(|device| device.bugs().runs_commands_inline) {
            platform = platform.serialized(Calls::All);
        }
        let handle = create(platform)?;
        Ok(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            failure: OnceLock::new(),
            abandoned: AtomicBool::new(false),
            compiling: AtomicBool::new(false),
            kernels: KernelCache::default(),
            programs: RecentPrograms::default(),
            #[cfg(feature = "algorithms")]
            scratch: super::ScratchPool::default(),
            pool: Pool::new(&devices),
            staging: Staging::new(&devices),
            sub_buffers: SubBufferCaches::default(),
            image_formats: Lock::default(),
            map_lock: Lock::default(),
            split_lock: Lock::default(),
            queues: QueueRegistry::default(),
            unverified: UnverifiedLaunches::default(),
            waiter: Arc::default(),
            reaper: Arc::default(),
            service_queue: Lock::new(None),
            handle,
            devices,
            _in_use: in_use,
        }))
    }

    /// Fails if the context is poisoned, or is a forked child's copy.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        fork::check()?;
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Poisoned(cause.clone())))
    }

    /// Marks the context's data as untrustworthy, and returns the error that it now gives.
    #[cold]
    pub(crate) fn poison(&self, cause: &Error) -> Error {
        if self.failure.set(PoisonCause::of(cause)).is_ok() {
            report!(Error, "the context is poisoned: {}", self.failure.wait());
        }
        Error::Poisoned(self.failure.wait().clone())
    }

    /// Poisons the context, and keeps its waits and drops from blocking.
    pub(crate) fn abandon(&self) {
        if !fork::is_child() {
            // An earlier failure remains the cause.
            let _ = self.failure.set(PoisonCause::Abandoned);
            self.abandoned.store(true, Ordering::Release);
            self.waiter.wake_all();
        }
    }

    #[inline]
    pub(crate) fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Acquire)
    }

    /// For a step without which it is unknown whether enqueued commands have run.
    pub(crate) fn poison_on_error(&self, step: Result<()>) {
        // In a callback, the step never reached the driver. `check_failures` says so.
        if let (Err(cause), false) = (step, ffi::in_callback()) {
            self.poison(&cause);
        }
    }

    /// Fails if any command is known to have failed. Call it before the host trusts a result.
    pub(crate) fn check_failures(&self) -> Result<()> {
        fork::check()?;
        log_notices();
        if self.compiling.load(Ordering::Relaxed) && self.compiling.swap(false, Ordering::Relaxed) {
            exit::move_handler_to_front();
        }
        self.check()?;
        ffi::check_not_in_callback()?;
        self.queues
            .retire()
            .and_then(|()| self.unverified.check())
            .map_err(|cause| self.poison(&cause))
    }

    /// Blocks until `event` has ended. It waits even in a poisoned context.
    pub(crate) fn wait(&self, event: &TrackedEvent) -> Result<()> {
        self.poison_on_error(event.wait());
        self.check_failures()
    }

    /// Blocks until all the commands on `queue` have ended.
    pub(crate) fn finish(&self, queue: &Arc<RawQueue>) -> Result<()> {
        fork::check()?;
        let checked_launch = self.unverified.latest(queue);
        // A marker can be seen to end before the commands that it follows are marked complete.
        let earlier =
            if queue.finishes_by_marker { self.queues.watched(queue) } else { Vec::new() };
        let waited =
            queue.finish().and_then(|()| earlier.iter().try_for_each(|event| event.wait()));
        self.confirm_finish(waited, checked_launch)
    }

    /// Follows a wait for a queue's commands, of which the latest checked launch was this one.
    pub(super) fn confirm_finish(
        &self,
        waited: Result<()>,
        checked_launch: Option<u64>,
    ) -> Result<()> {
        self.poison_on_error(waited);
        self.check_failures()?;
        if let Some(launch) = checked_launch {
            self.unverified.mark_verified(launch);
        }
        Ok(())
    }

    /// Empties the runtime's caches.
    pub(crate) fn trim(&self) {
        if fork::is_child() {
            return;
        }
        self.kernels.clear();
        self.programs.clear();
        #[cfg(feature = "algorithms")]
        self.scratch.clear();
        self.pool.shrink_to(0);
        self.staging.trim();
        self.image_formats.lock().clear();
        let trimmed = self.queues.trim().and(self.sub_buffers.trim(self));
        if !matches!(trimmed, Err(Error::TimedOut)) {
            self.poison_on_error(trimmed);
        }
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub(crate) fn is_ready(&self, event: &TrackedEvent) -> bool {
        event.flush().is_err() || !matches!(event.poll(), Ok(false))
    }

    /// A queue outside the registry, for memory that no user's command touches.
    pub(crate) fn service_queue(&self) -> Result<Arc<RawQueue>> {
        fork::check()?;
        let mut queue = self.service_queue.lock();
        match &*queue {
            Some(queue) => Ok(queue.clone()),
            None => Ok(queue.insert(RawQueue::create(&self.handle, &self.devices[0], 0)?).clone()),
        }
    }
}
