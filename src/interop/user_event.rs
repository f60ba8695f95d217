use std::sync::Arc;

use crate::{
    context::Context,
    error::{Error, PoisonCause, Result},
    queue::Event,
    runtime::TrackedEvent,
};

/// An event that the host ends, to hold commands back with [`Queue::wait_for`](crate::Queue::wait_for).
///
/// ```
/// use safecl::{Buffer, UserEvent};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let mut buffer = Buffer::<u8>::zeroed(&queue, 2)?;
/// // SAFETY: nothing waits for the queue until the gate is open.
/// let gate = unsafe { UserEvent::new(queue.context())? };
/// queue.wait_for(gate.event())?;
/// buffer.fill(&queue, 7)?;
/// gate.complete()?;
/// assert_eq!(buffer.to_vec(&queue)?, [7, 7]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// ```compile_fail,E0133
/// # fn f(context: &safecl::Context) {
/// safecl::UserEvent::new(context);
/// # }
/// ```
#[derive(Debug)]
#[must_use = "dropping a user event fails it"]
pub struct UserEvent {
    event: Event,
    ended: bool,
}

assert_send_sync!(UserEvent);

impl UserEvent {
    /// An event that has not ended. Dropping it before it has is the same as [`fail`](Self::fail).
    ///
    /// # Safety
    ///
    /// The event must be ended or dropped, and until then the thread that will do so must not wait
    /// for a command that it holds back. Blocking transfers wait, and so does dropping a queue or
    /// shared memory, unless there is a [timeout](crate::with_timeout). Oclgrind also waits in a
    /// flush, and so in a non-blocking transfer or any use from a second queue.
    ///
    /// Commands that were held back run even if the event fails, so they must be sound then.
    #[doc(alias = "clCreateUserEvent")]
    #[allow(unsafe_code)]
    pub unsafe fn new(context: &Context) -> Result<Self> {
        let handle = context.0.handle.create_user_event()?;
        Ok(Self {
            event: Event::new(&context.0, Arc::new(TrackedEvent::foreign(handle))),
            ended: false,
        })
    }

    /// The event, to wait for.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Ends the event, which lets the commands that wait for it run.
    #[doc(alias = "clSetUserEventStatus")]
    pub fn complete(mut self) -> Result<()> {
        self.end()
    }

    /// Ends the event and poisons its context, so that whoever waits gets [`Error::Poisoned`].
    pub fn fail(self) {}

    fn end(&mut self) -> Result<()> {
        self.event.0.event.handle.complete_user_event()?;
        self.ended = true;
        Ok(())
    }
}

impl Drop for UserEvent {
    /// The driver is told of success, as most hang or abort on a user event that fails.
    fn drop(&mut self) {
        if !self.ended {
            self.event.0.context.poison(&Error::Poisoned(PoisonCause::UserEvent));
            // A failure has been logged, and there is no other way to end the event.
            let _ = self.end();
        }
    }
}
