//! Lending a buffer to the host.

#![allow(unsafe_code)]

use std::{
    fmt,
    marker::PhantomData,
    mem::MaybeUninit,
    ops::{Deref, DerefMut},
    slice,
};

use super::transfer;
use crate::{
    element::Element,
    error::Result,
    ffi::{MapAccess, Raw},
    logging::report,
    memory::filled_vec,
    queue::Queue,
    runtime::{Access, Resource, Span, without_deadline},
};

/// A buffer's elements, lent to the host as a slice. The device sees the changes once this is
/// dropped. If it is forgotten instead, they may be lost.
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
    access: Access<'a>,
    start: Raw,
    len: usize,
    /// What is lent where the memory cannot be mapped, or only at too loose an alignment for `T`.
    copy: Option<HostCopy<'a, T>>,
    borrow: PhantomData<&'a mut [T]>,
}

struct HostCopy<'a, T> {
    values: Vec<T>,
    /// Where the values go back to, unless they are only read.
    target: Option<(Queue, Span<'a>)>,
}

assert_send_sync!(Mapped<'_, f32>);

impl<'a, T: Element> Mapped<'a, T> {
    /// `span` must be borrowed exclusively.
    pub(super) fn new(queue: &Queue, span: Span<'a>, mode: MapAccess) -> Result<Self> {
        let (access, len) = (span.write(), span.bytes / size_of::<T>());
        let start = Raw(std::ptr::dangling_mut::<T>().cast());
        let mut mapped = Self { access, start, len, copy: None, borrow: PhantomData };
        queue.state.prepare_access(&[access])?;
        if len == 0 {
            return Ok(mapped);
        }
        if span.may_map() {
            // SAFETY: the result keeps the borrow, and an allocation unmaps when it is dropped.
            mapped.start = unsafe {
                access
                    .resource
                    .map(&queue.state, "map", access.range, |args| span.enqueue_map(args, mode))?
            };
            if mode == MapAccess::Overwrite {
                // SAFETY: these bytes are mapped, and no command uses them.
                unsafe { mapped.start.0.write_bytes(0, span.bytes) };
            }
            if mapped.start.0.cast::<T>().is_aligned() {
                return Ok(mapped);
            }
            report!(
                Warning,
                "mapping by a copy, as the driver's address is not aligned for `{}`",
                T::TYPE
            );
        }
        let values = if mode == MapAccess::Overwrite {
            // SAFETY: all the bytes are set.
            unsafe {
                filled_vec(queue, len, |bytes| {
                    bytes.fill(MaybeUninit::new(0));
                    Ok(())
                })?
            }
        } else {
            transfer::to_vec(queue, span)?
        };
        let target = (mode != MapAccess::Read).then(|| (queue.clone(), span));
        mapped.copy = Some(HostCopy { values, target });
        Ok(mapped)
    }

    /// # Safety
    ///
    /// `start` must be aligned, and lead to `len` elements that are the caller's alone until
    /// `resource`, which is borrowed exclusively, is unmapped.
    pub(crate) unsafe fn lend(resource: &'a Resource, start: Raw, len: usize) -> Self {
        Self { access: resource.write(), start, len, copy: None, borrow: PhantomData }
    }

    /// Gives the elements back to the device, as dropping does, but reports a failure at once.
    #[doc(alias = "clEnqueueUnmapMemObject")]
    pub fn unmap(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        let Access { resource, range, .. } = self.access;
        match self.copy.take() {
            // The changes exist nowhere else, so without them the buffer is stale.
            Some(HostCopy { values, target: Some((queue, span)) }) => {
                without_deadline(|| transfer::write(&queue, span, &values))
                    .map_err(|cause| resource.context.poison(&cause))
            }
            _ => resource.unmap_range(range),
        }
    }
}

impl<T: Element> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.copy {
            Some(copy) => &copy.values,
            // SAFETY: the aligned mapping lasts while we borrow the buffer, and no command uses it.
            None => unsafe { slice::from_raw_parts(self.start.0.cast(), self.len) },
        }
    }
}

impl<T: Element> DerefMut for Mapped<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.copy {
            Some(copy) => &mut copy.values,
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

/// A buffer's elements, lent to the host as a slice to read.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut buffer = safecl::Buffer::from_slice(&queue, &[1u32, 2, 3])?;
/// assert_eq!(buffer.map_read(&queue)?.iter().sum::<u32>(), 6);
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct MappedRead<'a, T: Element>(pub(super) Mapped<'a, T>);

impl<T: Element> Deref for MappedRead<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for MappedRead<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
