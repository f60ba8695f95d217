//! Creating queues.

use std::sync::Arc;

use super::Queue;
use crate::{
    context::Context,
    device::{Capabilities, Device, DeviceKind},
    error::Result,
    ffi::sys,
    runtime::{QueueState, RawQueue},
};

impl Queue {
    /// Starts a queue on another device or with other properties.
    pub fn builder(context: &Context) -> QueueBuilder {
        QueueBuilder {
            context: context.clone(),
            device: context.device().clone(),
            out_of_order: false,
            timing: false,
            profiling: false,
            label: None,
        }
    }
}

/// The settings of a new [`Queue`].
///
/// ```
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// let queue = safecl::Queue::builder(&context).profiling(true).label("upload").build()?;
/// assert!(queue.is_profiling());
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct QueueBuilder {
    context: Context,
    device: Device,
    out_of_order: bool,
    timing: bool,
    profiling: bool,
    label: Option<Arc<str>>,
}

impl QueueBuilder {
    /// Runs commands on this one of the context's devices, in place of the first.
    pub fn device(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// Lets commands that share no buffer run in any order. Needs
    /// [`Capabilities::OUT_OF_ORDER_QUEUES`].
    ///
    /// On Intel's CPU runtime, whose out-of-order queues can hang, the queue stays in order.
    pub fn out_of_order(self, out_of_order: bool) -> Self {
        Self { out_of_order, ..self }
    }

    /// Lets [`Event::timing`](crate::Event::timing) tell when a command ran. Unlike
    /// [`profiling`](Self::profiling), it keeps no records and gives other commands no events.
    pub fn timing(self, timing: bool) -> Self {
        Self { timing, ..self }
    }

    /// Records each command's device time until [`Queue::take_profile`] collects it.
    pub fn profiling(self, profiling: bool) -> Self {
        Self { profiling, ..self }
    }

    /// Names the queue in traces.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Creates the queue.
    pub fn build(self) -> Result<Queue> {
        let device_index = self.context.index_of(&self.device)?;
        let measures = self.timing || self.profiling;
        let mut properties = if measures { sys::CL_QUEUE_PROFILING_ENABLE } else { 0 };
        if self.out_of_order {
            self.device.require("an out-of-order queue", Capabilities::OUT_OF_ORDER_QUEUES)?;
            if !(self.device.bugs().out_of_order_hangs && self.device.kind() == DeviceKind::Cpu) {
                properties |= sys::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
            }
        }
        let raw = RawQueue::create(&self.context.0.handle, &self.device, properties)?;
        let state = QueueState::new(&self.context.0, raw, device_index, self.profiling)?;
        Ok(Queue { label: self.label, ..Queue::from_state(state) })
    }
}
