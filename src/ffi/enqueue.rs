//! The arguments that all the `clEnqueue…` functions share.

use std::{
    cell::Cell,
    marker::PhantomData,
    ptr::{null, null_mut},
};

use super::{Api, Handle, Raw, functions::Ptr, kind};
use crate::error::Result;

/// A borrowed event, laid out as an entry of a wait list.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct EventRef<'a>(Raw, PhantomData<&'a Handle<kind::Event>>);

impl<'a> From<&'a Handle<kind::Event>> for EventRef<'a> {
    fn from(event: &'a Handle<kind::Event>) -> Self {
        Self(Raw(event.raw()), PhantomData)
    }
}

/// Where one command goes, what it waits for, and where its event is put. Each command is a method.
#[derive(Clone, Copy)]
pub(crate) struct EnqueueArgs<'a> {
    queue: &'a Handle<kind::Queue>,
    /// A `cl_bool`, for the commands that can block.
    pub(super) blocking: u32,
    wait_list: &'a [EventRef<'a>],
    event: Option<&'a Cell<Option<Handle<kind::Event>>>>,
}

impl<'a> EnqueueArgs<'a> {
    /// For a command that waits for no event and makes none.
    #[inline(always)]
    pub(crate) fn new(queue: &'a Handle<kind::Queue>, blocking: bool) -> Self {
        Self { queue, blocking: blocking.into(), wait_list: &[], event: None }
    }

    /// Runs `enqueue`, which must enqueue one command, so that it waits for `wait_list`. Returns
    /// the command's event.
    #[inline]
    pub(crate) fn with_event(
        self,
        wait_list: &[EventRef<'_>],
        enqueue: impl FnOnce(EnqueueArgs<'_>) -> Result<()>,
    ) -> Result<Handle<kind::Event>> {
        let event = Cell::new(None);
        enqueue(EnqueueArgs { wait_list, event: Some(&event), ..self })?;
        Ok(event.into_inner().expect("a command was enqueued"))
    }

    /// Gives `function` the table, the queue, the wait list's length and address, and the event
    /// out-parameter. Use it through [`enqueue!`].
    ///
    /// # Safety
    ///
    /// If `function` succeeds, it must have passed the out-parameter to a `clEnqueue…` function.
    #[inline(always)]
    pub(super) unsafe fn call<T>(
        self,
        function: impl FnOnce(&Api, Ptr, u32, *const Ptr, *mut Ptr) -> Result<T>,
    ) -> Result<T> {
        let (api, count, mut event) = (self.queue.api(), self.wait_list.len() as u32, null_mut());
        let list = if count == 0 { null() } else { self.wait_list.as_ptr().cast() };
        let out = if self.event.is_some() { &raw mut event } else { null_mut() };
        let value = function(api, self.queue.raw(), count, list, out)?;
        if let Some(place) = self.event {
            // SAFETY: a `clEnqueue…` function that succeeds gives its caller one reference.
            place.set(Some(unsafe { Handle::own(api, event) }));
        }
        Ok(value)
    }

    /// Enqueues a command that ends after the wait list, or if that is empty, after all before it.
    pub(crate) fn marker(self) -> Result<()> {
        // SAFETY: a marker takes only the shared arguments.
        unsafe { enqueue!(self.clEnqueueMarkerWithWaitList()) }
    }

    /// Enqueues a marker that later commands wait for.
    pub(crate) fn barrier(self) -> Result<()> {
        // SAFETY: a barrier takes only the shared arguments.
        unsafe { enqueue!(self.clEnqueueBarrierWithWaitList()) }
    }
}

/// `enqueue!(args.clEnqueue…(a, b))` calls that function, with the queue before `a` and `b`, and
/// the wait list and event after them. It is as unsafe as the function.
macro_rules! enqueue {
    ($args:ident.$function:ident($($argument:expr),* $(,)?)) => {
        $args.call(
            #[inline(always)]
            |api, queue, count, list, event| api.$function(queue, $($argument,)* count, list, event),
        )
    };
}
pub(super) use enqueue;
