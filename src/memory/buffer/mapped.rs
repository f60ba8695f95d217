//! Lending a buffer to the host.

#![allow(unsafe_code)]

use std::{
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    slice,
};

use super::transfer;
use crate::{
    element::Element,
    error::Result,
    ffi::Raw,
    logging::report,
    queue::Queue,
    runtime::{Resource, Span, without_deadline},
};

/// A buffer's elements, lent to the host as a slice. The device sees the changes once this is
/// dropped.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut buffer = safecl::Buffer::<u32>::zeroed(&queue, 3)?;
/// buffer.map_host(&queue)?[1] = 7;
/// assert_eq!(buffer.to_vec(&queue)?, [0, 7, 0]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// The slice cannot outlive the mapping, and the buffer cannot be used during it:
///
/// ```compile_fail,E0505
/// # fn f(queue: &safecl::Queue, mut buffer: safecl::Buffer<u32>) -> safecl::Result<u32> {
/// let mapped = buffer.map_host(queue)?;
/// let slice: &[u32] = &mapped;
/// mapped.unmap()?;
/// Ok(slice[0])
/// # }
/// ```
///
/// ```compile_fail,E0502
/// # fn f(queue: &safecl::Queue, mut buffer: safecl::Buffer<u32>) -> safecl::Result<u32> {
/// let mapped = buffer.map_host(queue)?;
/// buffer.to_vec(queue)?;
/// Ok(mapped[0])
/// # }
/// ```
pub struct Mapped<'a, T: Element> {
    resource: &'a Resource,
    start: Raw,
    len: usize,
    /// A copy of memory that the driver mapped at an address too loosely aligned for `T`.
    copy: Option<(Vec<T>, Queue, Span<'a>)>,
    borrow: PhantomData<&'a mut [T]>,
}

assert_send_sync!(Mapped<'_, f32>);

impl<'a, T: Element> Mapped<'a, T> {
    /// `span` must be borrowed exclusively.
    pub(super) fn new(queue: &Queue, span: Span<'a>) -> Result<Self> {
        let start = if span.bytes == 0 {
            queue.state.prepare_access(&[span.write()])?;
            Raw(std::ptr::dangling_mut::<T>().cast())
        } else {
            // SAFETY: the result keeps the borrow, and an allocation unmaps when it is dropped.
            unsafe {
                span.allocation
                    .resource
                    .map(&queue.state, "map", |args| span.enqueue_map(args, true))?
            }
        };

        let mut copy = None;
        if !start.0.cast::<T>().is_aligned() {
            report!(
                Warning,
                "mapping by a copy, as the driver's address is not aligned for `{}`",
                T::TYPE
            );
            copy = Some((transfer::to_vec(queue, span)?, queue.clone(), span));
        }
        let (resource, len) = (&span.allocation.resource, span.bytes / size_of::<T>());
        Ok(Self { resource, start, len, copy, borrow: PhantomData })
    }

    /// # Safety
    ///
    /// `start` must be aligned, and lead to `len` elements that are the caller's alone until
    /// `resource`, which is borrowed exclusively, is unmapped.
    pub(crate) unsafe fn lend(resource: &'a Resource, start: Raw, len: usize) -> Self {
        Self { resource, start, len, copy: None, borrow: PhantomData }
    }

    /// Gives the elements back to the device, as dropping does, but reports a failure at once.
    #[doc(alias = "clEnqueueUnmapMemObject")]
    pub fn unmap(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        let resource = self.resource;
        match self.copy.take() {
            // The changes exist nowhere else, so without them the buffer is stale.
            Some((copy, queue, span)) => without_deadline(|| transfer::write(&queue, span, &copy))
                .map_err(|cause| resource.context.poison(&cause)),
            None => resource.unmap(),
        }
    }
}

impl<T: Element> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.copy {
            Some((copy, ..)) => copy,
            // SAFETY: the aligned mapping lasts while we borrow the buffer, and no command uses it.
            None => unsafe { slice::from_raw_parts(self.start.0.cast(), self.len) },
        }
    }
}

impl<T: Element> DerefMut for Mapped<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.copy {
            Some((copy, ..)) => copy,
            // SAFETY: as in `deref`, and the borrow of the buffer is exclusive.
            None => unsafe { slice::from_raw_parts_mut(self.start.0.cast(), self.len) },
        }
    }
}

impl<T: Element> Drop for Mapped<'_, T> {
    fn drop(&mut self) {
        // After a failure, the buffer's next use tries again or reports it.
        let _ = self.end();
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for Mapped<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
