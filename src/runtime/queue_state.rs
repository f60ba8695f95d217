use std::sync::{Arc, atomic::Ordering::Relaxed};

use super::{ContextState, RawQueue, attachments::Attachments, profiler::Profiler};
use crate::{device::Device, error::Result, ffi};

/// What all the handles of one queue share.
pub(crate) struct QueueState {
    /// May hold kernels and buffers, but no queue.
    #[cfg_attr(not(feature = "algorithms"), expect(dead_code))]
    pub(crate) attachments: Attachments,
    pub(crate) profiler: Option<Arc<Profiler>>,
    pub(crate) lane: Arc<RawQueue>,
    pub(crate) device: Device,
    /// The device's position among the context's.
    pub(crate) device_index: usize,
    pub(crate) context: Arc<ContextState>,
}

impl QueueState {
    /// `lane` must be a queue of this context, on the device at `device_index`.
    pub(crate) fn new(
        context: &Arc<ContextState>,
        lane: Arc<RawQueue>,
        device_index: usize,
        profiling: bool,
    ) -> Result<Arc<Self>> {
        context.check()?;
        let profiler = profiling.then(Arc::default);
        context.roster.join(&lane, profiler.clone())?;
        Ok(Arc::new(Self {
            attachments: Attachments::default(),
            profiler,
            lane,
            device: context.devices[device_index].clone(),
            device_index,
            context: context.clone(),
        }))
    }

    /// Whether the queue alone orders all commands, so that none need be recorded.
    pub(crate) fn has_single_queue(&self) -> bool {
        self.context.roster.has_single_queue()
    }

    /// Notes a kernel's first launch, for which the driver may run its compiler.
    #[cold]
    pub(crate) fn note_first_launch(&self) {
        if self.device.quirks().crashes_at_exit {
            crate::ffi::exit::move_handler_to_front();
            self.context.compiling.store(true, Relaxed);
        }
    }

    pub(crate) fn finish(&self) -> Result<()> {
        self.context.finish(&self.lane)
    }
}

impl Drop for QueueState {
    /// Only a queue whose work is finished may leave the roster.
    fn drop(&mut self) {
        let (context, lane) = (self.context.clone(), self.lane.clone());
        ffi::clean_up(move || {
            // A failure has poisoned the context, which reports it from now on.
            let _ = context.finish(&lane);
            context.roster.leave(&lane);
        });
    }
}
