//! Creating buffers.

#![allow(unsafe_code)]

use std::{ffi::c_void, fmt, marker::PhantomData};

use super::{Sink, Source, View, fill, sealed, transfer};
use crate::{
    device::DeviceKind,
    element::{Element, type_of},
    error::{Refused, Result},
    ffi::sys,
    queue::Queue,
    runtime::{Allocation, Span},
};

/// Up to this size, a CPU driver allocates and copies in less time than a command takes to start.
const MAX_DIRECT_COPY: usize = 64 << 10;

fn copies_directly<T>(queue: &Queue, len: usize) -> bool {
    queue.device().kind() == DeviceKind::Cpu
        && (1..=MAX_DIRECT_COPY / size_of::<T>()).contains(&len)
}

/// An array in a device's memory.
///
/// A buffer is initialised when created and has one owner. Reading takes `&`, writing takes `&mut`,
/// and those borrows order the commands, across queues too. It may be dropped at any time: its
/// memory is kept until the commands that use it have ended.
///
/// ```
/// use safecl::{Buffer, Context, Device, Queue};
///
/// let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let mut buffer = Buffer::from_slice(&queue, &[1u32, 2, 3, 4])?;
/// buffer.slice_mut(1..3)?.fill(&queue, 0)?;
/// assert_eq!(buffer.to_vec(&queue)?, [1, 0, 0, 4]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// It cannot be written through a shared borrow, nor cloned into a second owner:
///
/// ```compile_fail,E0596
/// fn clear(queue: &safecl::Queue, buffer: &safecl::Buffer<u32>) {
///     buffer.fill(queue, 0);
/// }
/// ```
///
/// ```compile_fail,E0599
/// fn alias(buffer: safecl::Buffer<u32>) -> safecl::Buffer<u32> {
///     buffer.clone()
/// }
/// ```
#[doc(alias = "cl_mem")]
pub struct Buffer<T> {
    pub(crate) allocation: Allocation,
    len: usize,
    element: PhantomData<T>,
}

assert_send_sync!(Buffer<f32>);

impl<T: Element> Buffer<T> {
    /// A buffer with a copy of `values`.
    #[doc(alias = "clCreateBuffer")]
    pub fn from_slice(queue: &Queue, values: &[T]) -> Result<Self> {
        let bytes = bytemuck::cast_slice(values);
        if copies_directly::<T>(queue, values.len())
            && let Some(allocation) = Allocation::try_copy(&queue.state, bytes)?
        {
            // SAFETY: the allocation holds exactly `values`.
            return Ok(unsafe { Self::from_allocation(allocation, values.len()) });
        }
        // SAFETY: it is written in full, or dropped.
        let mut buffer = unsafe { Self::uninit(queue, values.len())? };
        buffer.write(queue, values)?;
        Ok(buffer)
    }

    pub(super) fn copy_of(queue: &Queue, source: View<'_, T>) -> Result<Self> {
        // SAFETY: it is written in full, or dropped.
        let mut copy = unsafe { Self::uninit(queue, source.len())? };
        copy.copy_from(queue, &source)?;
        Ok(copy)
    }

    /// A buffer of `len` elements whose bytes are all 0.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        Self::repeating(queue, len, &[0])
    }

    /// A buffer of `len` copies of `value`.
    pub fn filled(queue: &Queue, len: usize, value: T) -> Result<Self> {
        Self::repeating(queue, len, bytemuck::bytes_of(&value))
    }

    /// Like [`zeroed`](Self::zeroed), in memory that the driver places for the host to reach. On an
    /// integrated GPU, [`map_host`](Self::map_host) may need that to copy nothing.
    #[doc(alias = "CL_MEM_ALLOC_HOST_PTR")]
    pub fn mappable(queue: &Queue, len: usize) -> Result<Self> {
        let bytes = len as u128 * size_of::<T>() as u128;
        let flags = sys::CL_MEM_READ_WRITE | sys::CL_MEM_ALLOC_HOST_PTR;
        // SAFETY: the allocation holds `len` elements, and is filled in full or dropped.
        let buffer = unsafe {
            Self::from_allocation(Allocation::with_flags(&queue.state, bytes, flags)?, len)
        };
        fill::fill(queue, sealed::Source::span(&buffer), &[0]).map(|()| buffer)
    }

    /// `pattern` is an element or one byte. Elements go by reference, as they can be megabytes.
    fn repeating(queue: &Queue, len: usize, pattern: &[u8]) -> Result<Self> {
        if copies_directly::<T>(queue, len) {
            let bytes = pattern.repeat(len * size_of::<T>() / pattern.len());
            if let Some(allocation) = Allocation::try_copy(&queue.state, &bytes)? {
                // SAFETY: the allocation holds `len` elements.
                return Ok(unsafe { Self::from_allocation(allocation, len) });
            }
        }
        // SAFETY: it is filled in full, or dropped.
        let buffer = unsafe { Self::uninit(queue, len)? };
        fill::fill(queue, sealed::Source::span(&buffer), pattern)?;
        Ok(buffer)
    }

    /// # Safety
    ///
    /// The buffer may hold another one's old data, so each element must be written before a user
    /// can read it.
    pub(crate) unsafe fn uninit(queue: &Queue, len: usize) -> Result<Self> {
        let allocation = Allocation::new(&queue.state, len as u128 * size_of::<T>() as u128)?;
        // SAFETY: the allocation is large enough, and the caller initialises it.
        Ok(unsafe { Self::from_allocation(allocation, len) })
    }

    /// # Safety
    ///
    /// The allocation must hold `len` elements, initialised before a user can read them.
    pub(crate) unsafe fn from_allocation(allocation: Allocation, len: usize) -> Self {
        // Refuses zero-sized elements at compile time.
        type_of::<T>();
        Self { allocation, len, element: PhantomData }
    }

    /// Shortens the buffer to at most `len` elements. It keeps its memory.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The same bytes as elements of another type, such as `f32` as [`Float4`](crate::Float4).
    ///
    /// # Errors
    ///
    /// If the bytes do not divide into whole `U`, the error hands back the buffer.
    #[allow(clippy::result_large_err, reason = "the error hands back the buffer")]
    pub fn into_reinterpreted<U: Element>(self) -> Result<Buffer<U>, Refused<Self>> {
        match transfer::reinterpreted_len::<U>(sealed::Source::span(&self)) {
            // SAFETY: these are the same bytes, and any bytes are valid elements.
            Ok(len) => Ok(unsafe { Buffer::from_allocation(self.allocation, len) }),
            Err(cause) => Err(Refused { cause, value: self }),
        }
    }

    /// The `cl_mem`, valid while `self` lives, or null for a buffer that was created empty. It can
    /// be larger than the buffer. From now on the pool will not reuse this memory.
    pub fn as_raw(&self) -> *mut c_void {
        self.allocation.expose();
        self.allocation.raw()
    }
}

impl<T: Element> sealed::Source<T> for Buffer<T> {
    #[inline]
    fn span(&self) -> Span<'_> {
        // The buffer can be borrowed only once the parts of an earlier split are gone.
        self.allocation.resource.join();
        Span { allocation: &self.allocation, offset: 0, bytes: self.len * size_of::<T>() }
    }
}

impl<T: Element> Source<T> for Buffer<T> {}
impl<T: Element> Sink<T> for Buffer<T> {}

impl<T: Element> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer<{}>({} elements)", T::TYPE, self.len())
    }
}
