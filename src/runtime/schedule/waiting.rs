//! What a future does when it is polled.

use std::{
    sync::Arc,
    task::{Poll, Waker},
    thread,
    time::Instant,
};

use super::waiter::EAGER;
use crate::{
    device::DeviceKind,
    error::Result,
    runtime::{ContextState, TrackedEvent},
};

/// A future's interest in one event. Dropping it withdraws the interest.
pub(crate) struct Waiting {
    pub(crate) event: Arc<TrackedEvent>,
    first_polled: Option<Instant>,
    registration: Option<u64>,
    pub(crate) context: Arc<ContextState>,
}

impl Waiting {
    pub(crate) fn new(context: Arc<ContextState>, event: Arc<TrackedEvent>) -> Self {
        Self { event, first_polled: None, registration: None, context }
    }

    pub(crate) fn poll(&mut self, waker: &Waker) -> Poll<Result<()>> {
        if self.context.is_abandoned()
            || self.context.is_ready(&self.event)
            || !self.arrange_wake(waker)
        {
            // Polling alone does not make the command's writes visible.
            return Poll::Ready(self.context.wait_in_time(&self.event));
        }
        Poll::Pending
    }

    /// Returns whether `waker` will be woken.
    fn arrange_wake(&mut self, waker: &Waker) -> bool {
        let since = *self.first_polled.get_or_insert_with(Instant::now);
        if since.elapsed() < EAGER {
            // A CPU's driver needs this core, if its thread was woken here.
            if self.context.devices[0].kind() == DeviceKind::Cpu {
                thread::yield_now();
            }
            waker.wake_by_ref();
            return true;
        }
        // A waker's clone is user code, so it comes before the lock.
        let waker = waker.clone();
        self.context.waiter.register(&mut self.registration, &self.event, waker, since)
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        if let Some(id) = self.registration
            && !crate::fork::is_child()
        {
            self.context.waiter.withdraw(id);
        }
    }
}
