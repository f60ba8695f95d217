//! The state of a queue.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{ContextState, FaultRecord, Profiler, RawQueue};
use crate::{device::Device, error::Result, ffi};

/// What all the handles of one queue share.
pub(crate) struct QueueState {
    /// How algorithms use the device, once one has run or the user has chosen.
    #[cfg(feature = "algorithms")]
    pub(crate) plan: crate::lock::Lock<Option<crate::device::Plan>>,
    pub(crate) profiler: Option<Arc<Profiler>>,
    pub(super) fault_record: OnceLock<Arc<FaultRecord>>,
    /// Runs the blocking commands of threads that have a deadline.
    pub(super) side_queue: OnceLock<Arc<RawQueue>>,
    /// Whether its drop leaves the waiting to a helper thread.
    pub(crate) abandoned: AtomicBool,
    pub(crate) raw: Arc<RawQueue>,
    pub(crate) device: Device,
    /// The device's position among the context's.
    pub(crate) device_index: usize,
    pub(crate) context: Arc<ContextState>,
}

impl QueueState {
    /// `raw` must be a queue of this context, on the device at `device_index`.
    pub(crate) fn new(
        context: &Arc<ContextState>,
        raw: Arc<RawQueue>,
        device_index: usize,
        profiling: bool,
    ) -> Result<Arc<Self>> {
        context.check()?;
        let profiler = profiling.then(Arc::default);
        context.queues.join(&raw, profiler.clone())?;
        Ok(Arc::new(Self {
            #[cfg(feature = "algorithms")]
            plan: Default::default(),
            profiler,
            fault_record: OnceLock::new(),
            side_queue: OnceLock::new(),
            abandoned: AtomicBool::new(false),
            raw,
            device: context.devices[device_index].clone(),
            device_index,
            context: context.clone(),
        }))
    }

    /// Whether the queue alone orders all commands, so that none need be recorded.
    pub(crate) fn has_single_queue(&self) -> bool {
        self.context.queues.has_single_queue()
    }

    /// Notes a kernel's first launch, for which the driver may run its compiler.
    #[cold]
    pub(crate) fn note_first_launch(&self) {
        if self.device.bugs().crashes_at_exit {
            crate::ffi::exit::move_handler_to_front();
            self.context.compiling.store(true, Relaxed);
        }
    }

    /// Waits to the end, whatever the deadline.
    pub(crate) fn finish(&self) -> Result<()> {
        self.context.finish(&self.raw)
    }
}

impl Drop for QueueState {
    /// Only a queue whose work is finished may leave the registry.
    fn drop(&mut self) {
        let (context, raw) = (self.context.clone(), self.raw.clone());
        let (abandoned, kept) =
            (*self.abandoned.get_mut(), (self.fault_record.take(), self.side_queue.take()));
        ffi::clean_up(move || {
            let may_block =
                !abandoned && (!context.limits_waits() || context.finish_in_time(&raw).is_ok());
            let (owner, queue) = (context.clone(), raw.clone());
            let leave = move || {
                // A failure has poisoned the context, which reports it from now on.
                let _ = context.finish(&raw);
                context.reap();
                #[cfg(feature = "algorithms")]
                context.scratch.release(&raw);
                context.queues.leave(&raw);
                // Freeing these can wait for the device too.
                drop(kept);
            };
            if may_block { leave() } else { owner.clean_up_later(&[queue], leave) }
        });
    }
}
