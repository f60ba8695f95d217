//! The calls on events that come from no queue of ours.

use super::{Handle, Raw, kind, sys};
use crate::error::Result;

impl Handle<kind::Context> {
    pub(crate) fn create_user_event(&self) -> Result<Handle<kind::Event>> {
        let api = self.api();
        // SAFETY: the context is alive, and the new reference is ours.
        unsafe { Ok(Handle::own(api, api.clCreateUserEvent(self.raw())?)) }
    }
}

impl Handle<kind::Event> {
    /// The driver refuses any event but a user event that has not ended.
    pub(crate) fn complete_user_event(&self) -> Result<()> {
        // SAFETY: we hold a reference to the event.
        unsafe { self.api().clSetUserEventStatus(self.raw(), sys::CL_COMPLETE) }
    }

    /// Flushes the queue that the event came from, if any.
    ///
    /// # Safety
    ///
    /// That queue must be alive.
    pub(crate) unsafe fn flush_foreign_queue(&self) -> Result<()> {
        match self.info(sys::CL_EVENT_COMMAND_QUEUE)? {
            Raw::NULL => Ok(()),
            // SAFETY: the caller's promise.
            Raw(queue) => unsafe { self.api().clFlush(queue) },
        }
    }
}
