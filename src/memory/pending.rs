//! Transfers that run while the host goes on.

#![allow(unsafe_code)]

use std::{
    fmt,
    mem::MaybeUninit,
    ops::{Deref, DerefMut},
    pin::Pin,
    sync::Arc,
    task::{self, Poll, ready},
    time::Duration,
};

use super::{Pinned, check_lengths};
use crate::{
    element::Element,
    error::{Refused, Result},
    ffi::{self, Direction},
    queue::{Event, Queue},
    runtime::{CleanUp, Span, TrackedEvent, with_timeout},
};

/// Owned host memory that a transfer can read: `Vec<T>`, `Box<[T]>`, `Arc<[T]>` or [`Pinned<T>`].
///
/// These keep their elements in place when they are moved or forgotten. Borrowed memory could be
/// freed under a forgotten transfer, so it is refused:
///
/// ```compile_fail,E0277
/// # fn f(queue: &safecl::Queue, buffer: &safecl::Buffer<u32>) {
/// let mut host = [0u32; 4];
/// std::mem::forget(buffer.start_read(queue, &mut host[..]));
/// # }
/// ```
pub trait HostMemory: Deref<Target = [Self::Element]> + Send + 'static + sealed::Sealed {
    /// The type of the elements.
    type Element: Element;
}

/// Owned host memory that a transfer can write: `Vec<T>`, `Box<[T]>` or [`Pinned<T>`].
pub trait HostMemoryMut: HostMemory + DerefMut {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! host_memory {
    ($($owner:ty),+) => {$(
        impl<T: Element> sealed::Sealed for $owner {}

        impl<T: Element> HostMemory for $owner {
            type Element = T;
        }
    )+};
}

host_memory!(Vec<T>, Box<[T]>, Arc<[T]>, Pinned<T>);

impl<T: Element> HostMemoryMut for Vec<T> {}
impl<T: Element> HostMemoryMut for Box<[T]> {}
impl<T: Element> HostMemoryMut for Pinned<T> {}

/// A transfer in progress, which owns its host memory. [`wait`](Self::wait) or `.await` hands the
/// memory back. Dropping returns at once: the transfer goes on, and the memory is freed when it ends.
///
/// The buffer is not borrowed meanwhile: later commands on it are ordered after the transfer.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut buffer = safecl::Buffer::from_slice(&queue, &[1u32, 2, 3])?;
/// let pending = buffer.start_read(&queue, vec![0; 3])?;
/// buffer.fill(&queue, 0)?;
/// assert_eq!(pollster::block_on(pending)?, [1, 2, 3]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[must_use = "dropping a transfer discards its memory"]
pub struct Pending<H: Send + 'static> {
    /// Initialised while `Some`. Moving a bare `Box` would assert unique access to memory that
    /// the driver is using; inside `MaybeUninit` it does not.
    host: Option<MaybeUninit<H>>,
    event: Event,
    /// Whether dropping `host` may run the user's code.
    pub(crate) runs_user_code: bool,
}

assert_send_sync!(Pending<Vec<f32>>);

impl<H: HostMemory> Pending<H> {
    pub(super) fn read(queue: &Queue, span: Span<'_>, host: H) -> Result<Self, Refused<H>>
    where
        H: HostMemoryMut,
    {
        Self::new(queue, host, |host| {
            check_lengths("read", span.bytes / size_of::<H::Element>(), host.len())?;
            // SAFETY: the lengths agree, and `new` keeps the memory until the event has ended.
            unsafe { queue.state.start(Direction::Download, span, host.as_mut_ptr().cast()) }
        })
    }

    pub(super) fn write(queue: &Queue, span: Span<'_>, host: H) -> Result<Self, Refused<H>> {
        Self::new(queue, host, |host| {
            check_lengths("write", host.len(), span.bytes / size_of::<H::Element>())?;
            // SAFETY: as in `read`, and an upload only reads.
            unsafe { queue.state.start(Direction::Upload, span, host.as_ptr().cast_mut().cast()) }
        })
    }
}

impl<H: Send + 'static> Pending<H> {
    /// Keeps `host` until the command that `enqueue` submits has ended. An error must mean that no
    /// command uses it.
    pub(crate) fn new(
        queue: &Queue,
        host: H,
        enqueue: impl FnOnce(&mut H) -> Result<Arc<TrackedEvent>>,
    ) -> Result<Self, Refused<H>> {
        let mut host = MaybeUninit::new(host);
        // SAFETY: it has just been initialised.
        match enqueue(unsafe { host.assume_init_mut() }) {
            Ok(event) => {
                event.flush_ignoring_errors();
                let event = Event::new(&queue.state.context, event);
                Ok(Self { host: Some(host), event, runs_user_code: false })
            }
            // SAFETY: it is initialised, and no command uses it.
            Err(cause) => Err(Refused { cause, value: unsafe { host.assume_init() } }),
        }
    }

    /// Blocks until the transfer is done, and hands its memory back.
    pub fn wait(mut self) -> Result<H> {
        let outcome = self.event.wait();
        self.hand_back(outcome)
    }

    /// Like [`wait`](Self::wait), and hands the transfer back with the error, which is
    /// [`Error::TimedOut`](crate::Error::TimedOut) if it has not ended in time.
    pub fn wait_timeout(mut self, timeout: Duration) -> Result<H, Refused<Self>> {
        let outcome = self.event.wait_timeout(timeout).and_then(|()| self.hand_back(Ok(())));
        outcome.map_err(|cause| Refused { cause, value: self })
    }

    /// Blocks until the transfer has ended, and hands its memory back even if it failed, which
    /// [`event`](Self::event) tells. A failed read leaves any values in it.
    ///
    /// `None` if the driver has not let go of the memory, as after a timeout. It is freed once it has.
    pub fn into_host(mut self) -> Option<H> {
        let succeeded = self.event.wait().is_ok();
        self.take_host(succeeded)
    }

    /// Whether [`wait`](Self::wait) would succeed at once.
    pub fn is_complete(&self) -> Result<bool> {
        self.event.is_complete()
    }

    /// The end of the transfer.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// `outcome` is that of a wait for the event.
    fn hand_back(&mut self, outcome: Result<()>) -> Result<H> {
        let host = self.take_host(outcome.is_ok());
        outcome.map(|()| host.expect("a transfer is not polled after it has ended"))
    }

    /// `succeeded` is what a wait for the event has said. Memory that may be in use is left in place.
    fn take_host(&mut self, succeeded: bool) -> Option<H> {
        // Inside a native kernel nothing can wait, so that is left to the drop's clean-up.
        let has_ended = !ffi::in_callback() && (succeeded || self.event.0.event.has_ended());
        let host = self.host.take_if(|_| has_ended)?;
        // SAFETY: it was initialised, and the command that used it has ended.
        Some(unsafe { host.assume_init() })
    }
}

// The host memory is on the heap, and never pinned in Rust's sense.
impl<H: Send + 'static> Unpin for Pending<H> {}

impl<H: Send + 'static> Future for Pending<H> {
    type Output = Result<H>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<H>> {
        let outcome = ready!(Pin::new(&mut self.event).poll(task));
        Poll::Ready(self.hand_back(outcome))
    }
}

impl<H: Send + 'static> Drop for Pending<H> {
    fn drop(&mut self) {
        let Some(host) = self.host.take() else { return };
        let (context, event) = (self.event.0.context.clone(), self.event.0.event.clone());
        let runs_user_code = self.runs_user_code;
        ffi::clean_up(move || {
            let (owner, after) = (context.clone(), vec![event.clone()]);
            let is_ready = context.is_ready(&event);
            let free = move || {
                // A failure poisons the context, which reports it from now on.
                context.poison_on_error(event.wait());
                if event.has_ended() {
                    // SAFETY: it was initialised, and the command that used it has ended.
                    drop(unsafe { host.assume_init() });
                }
            };
            match (is_ready, runs_user_code) {
                (true, true) => free(),
                // Freeing pinned memory could wait for later commands.
                (true, false) => with_timeout(Duration::ZERO, free),
                (false, _) => {
                    let (work, context) = (Box::new(free), owner.clone());
                    owner.reaper.add(CleanUp { after, work, runs_user_code, context });
                }
            }
        });
    }
}

impl<H: Send + 'static> fmt::Debug for Pending<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("event", &self.event).finish_non_exhaustive()
    }
}
