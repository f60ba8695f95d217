//! One device of a pool, and its queue of the moment.

use crate::{context::Context, device::Device, error::Result, fork, lock::Lock, queue::Queue};

pub(super) struct Member {
    pub(super) device: Device,
    /// `None` until one can be made, and after a failure.
    queue: Lock<Option<Queue>>,
    /// Whether the pool makes the queue. Jobs may count on the context of one that it was given.
    pub(super) is_replaceable: bool,
}

impl Member {
    pub(super) fn new(device: &Device) -> Self {
        Self { device: device.clone(), queue: Lock::new(None), is_replaceable: true }
    }

    pub(super) fn with_queue(queue: Queue) -> Self {
        Self {
            device: queue.device().clone(),
            queue: Lock::new(Some(queue)),
            is_replaceable: false,
        }
    }

    pub(super) fn current(&self) -> Option<Queue> {
        self.queue.lock().clone()
    }

    /// Its queue, which is a new one in a new context if need be.
    pub(super) fn open(&self) -> Result<Queue> {
        fork::check()?;
        match self.current() {
            Some(queue) if self.is_replaceable && queue.context().is_poisoned() => {
                self.close(queue)
            }
            Some(queue) => return Ok(queue),
            None => {}
        }
        let made = Queue::new(&Context::new(&self.device)?)?;
        // Another run of the pool may have been quicker.
        Ok(self.queue.lock().get_or_insert_with(|| made.clone()).clone())
    }

    /// Lets go of a queue that has failed, without waiting for it.
    pub(super) fn close(&self, failed: Queue) {
        if self.is_replaceable {
            self.queue.lock().take_if(|queue| *queue == failed);
            failed.abandon();
        }
    }
}
