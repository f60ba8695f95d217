//! Acquiring and releasing shared memory.

use std::{
    fmt,
    ops::{Deref, DerefMut},
};

use super::external::Semaphore;
use crate::{
    element::Element,
    error::Result,
    ffi::{GraphicsApi, Handle, kind},
    memory::{
        Buffer, Source,
        image::{Image, ImageKind, Pixel},
    },
    queue::Queue,
    runtime::{Access, Command, Completion, without_deadline},
};

/// A [`Buffer`] or an [`Image`].
pub trait Shareable: sealed::Memory {}

mod sealed {
    pub trait Memory {
        #[allow(private_interfaces, reason = "the trait is sealed")]
        fn parts(&self) -> (&super::Handle<super::kind::Memory>, super::Access<'_>);
    }
}

impl<T: Element> Shareable for Buffer<T> {}
impl<T: Element> sealed::Memory for Buffer<T> {
    #[allow(private_interfaces, reason = "the trait is sealed")]
    fn parts(&self) -> (&Handle<kind::Memory>, Access<'_>) {
        let span = self.as_view().span;
        (span.start().0, span.write())
    }
}

impl<P: Pixel, K: ImageKind> Shareable for Image<P, K> {}
impl<P: Pixel, K: ImageKind> sealed::Memory for Image<P, K> {
    #[allow(private_interfaces, reason = "the trait is sealed")]
    fn parts(&self) -> (&Handle<kind::Memory>, Access<'_>) {
        (self.memory(), self.resource().write())
    }
}

/// A buffer or an image of Vulkan, OpenGL or another API. OpenCL can use it only through the guard
/// that [`acquire`](Self::acquire) gives.
///
/// ```no_run
/// use safecl::{Buffer, Queue, interop::Shared};
///
/// fn clear(queue: &Queue, vertices: &mut Shared<Buffer<f32>>) -> safecl::Result<()> {
///     let mut vertices = vertices.acquire(queue)?;
///     vertices.fill(queue, 0.0)?;
///     vertices.release()
/// }
/// ```
///
/// # The contract
///
/// The functions that make one are `unsafe`, and their caller promises that:
///
/// - the memory is initialised, and no other `Shared` covers it;
/// - the other API's work on it has ended before each `acquire`, or ends before it signals the
///   semaphore of [`acquire_after`](Self::acquire_after);
/// - that API leaves it alone until the guard has ended, or until the semaphore of
///   [`release_and_signal`](Acquired::release_and_signal) is signalled;
/// - the buffer or image is not moved out of the guard, as by `mem::swap`.
pub struct Shared<M: Shareable> {
    pub(super) memory: M,
    /// `None` for OpenGL.
    external: Option<GraphicsApi>,
    /// The queue that has acquired it. It is kept here, since the guard may be forgotten.
    holder: Option<Queue>,
}

impl<M: Shareable> Shared<M> {
    pub(super) fn new(memory: M, external: Option<GraphicsApi>) -> Self {
        Self { memory, external, holder: None }
    }

    /// Takes the memory over for OpenCL. Any queue of the context may then use it.
    #[doc(alias = "clEnqueueAcquireGLObjects", alias = "clEnqueueAcquireExternalMemObjectsKHR")]
    pub fn acquire(&mut self, queue: &Queue) -> Result<Acquired<'_, M>> {
        self.take(queue)?;
        Ok(Acquired(self))
    }

    /// Takes the memory over once `semaphore` has been signalled. The host does not wait.
    #[doc(alias = "clEnqueueWaitSemaphoresKHR")]
    pub fn acquire_after(
        &mut self,
        queue: &Queue,
        semaphore: &Semaphore,
    ) -> Result<Acquired<'_, M>> {
        self.enqueue_semaphore(queue, semaphore, false)?;
        self.acquire(queue)
    }

    pub(super) fn take(&mut self, queue: &Queue) -> Result<()> {
        if self.holder.is_none() {
            let (memory, access) = self.memory.parts();
            queue.state.submit(Command::new("acquire", &[access]), |args| {
                args.hand_over(self.external.as_ref(), memory, true)
            })?;
            self.holder = Some(queue.clone());
        }
        Ok(())
    }

    /// Releases the memory if it is held, and waits for that unless a semaphore will tell.
    pub(super) fn give_back(&mut self, semaphore: Option<&Semaphore>) -> Result<()> {
        // The other API may use the memory as soon as this returns.
        without_deadline(|| self.release(semaphore))
    }

    fn release(&mut self, semaphore: Option<&Semaphore>) -> Result<()> {
        let Some(queue) = self.holder.clone() else { return Ok(()) };
        semaphore.map_or(Ok(()), |semaphore| semaphore.check_context(&queue))?;
        let context = &queue.state.context;
        let verified = context.verify_checked_launches();
        let (memory, access) = self.memory.parts();
        access.resource.unmap()?;
        // The other API gets its memory back even from a poisoned context.
        let accesses = [access];
        let command = Command::new("release", &accesses).completion(Completion::WithEvent);
        let released = queue.state.submit_unchecked(command, |args| {
            args.hand_over(self.external.as_ref(), memory, false)
        })?;
        self.holder = None;
        match semaphore {
            Some(semaphore) => self.enqueue_semaphore(&queue, semaphore, true)?,
            None => released.expect("the command was submitted with an event").wait()?,
        }
        verified.and_then(|()| context.check_failures())
    }

    /// The command counts as a write, which orders it among the memory's other commands.
    fn enqueue_semaphore(&self, queue: &Queue, semaphore: &Semaphore, signals: bool) -> Result<()> {
        semaphore.check_context(queue)?;
        let label = if signals { "signal semaphore" } else { "wait for semaphore" };
        queue.state.submit(Command::new(label, &[self.memory.parts().1]), |args| {
            args.use_semaphore(&semaphore.handle, signals)
        })?;
        queue.flush()
    }
}

impl<M: Shareable> Drop for Shared<M> {
    fn drop(&mut self) {
        // A failure has been logged, and there is nobody else to tell.
        let _ = self.give_back(None);
    }
}

impl<M: Shareable + fmt::Debug> fmt::Debug for Shared<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shared").field(&self.memory).finish()
    }
}

/// [`Shared`] memory while OpenCL has it. Dropping this releases it, and waits for that, even past a
/// [deadline](crate::with_timeout).
#[must_use = "the memory is released when this is dropped"]
pub struct Acquired<'a, M: Shareable>(&'a mut Shared<M>);

impl<M: Shareable> Acquired<'_, M> {
    /// Releases the memory and waits for that, like a drop, but reports any failure.
    #[doc(alias = "clEnqueueReleaseGLObjects", alias = "clEnqueueReleaseExternalMemObjectsKHR")]
    pub fn release(self) -> Result<()> {
        self.0.give_back(None)
    }

    /// Releases the memory and then signals `semaphore`. After an error, nothing signals it.
    ///
    /// The host waits only for safe kernels that could still report a fault.
    #[doc(alias = "clEnqueueSignalSemaphoresKHR")]
    pub fn release_and_signal(self, semaphore: &Semaphore) -> Result<()> {
        self.0.give_back(Some(semaphore))
    }
}

impl<M: Shareable> Deref for Acquired<'_, M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.0.memory
    }
}

impl<M: Shareable> DerefMut for Acquired<'_, M> {
    fn deref_mut(&mut self) -> &mut M {
        &mut self.0.memory
    }
}

impl<M: Shareable> Drop for Acquired<'_, M> {
    fn drop(&mut self) {
        // `release` is for those who want to know.
        let _ = self.0.give_back(None);
    }
}

impl<M: Shareable + fmt::Debug> fmt::Debug for Acquired<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Acquired").field(&self.0.memory).finish()
    }
}
