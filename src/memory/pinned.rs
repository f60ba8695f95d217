//! Typed, page-locked host memory.

#![allow(unsafe_code)]

use std::{
    fmt,
    marker::PhantomData,
    mem::ManuallyDrop,
    ops::{Deref, DerefMut},
    slice,
};

use crate::{
    context::Context, element::Element, error::Result, queue::Queue, runtime::PinnedBlock,
};

/// Page-locked host memory, which moves to and from a device at the full rate of the bus.
///
/// It derefs to a slice, and any transfer takes it or part of it. Pinning is slow, so create such
/// memory once and reuse it.
///
/// ```
/// use safecl::{Buffer, Pinned};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let mut host = Pinned::<f32>::zeroed(&queue, 1024)?;
/// host[0] = 1.5;
/// let buffer = Buffer::from_slice(&queue, &host)?;
/// let host = buffer.start_read(&queue, host)?.wait()?;
/// assert_eq!(host[..2], [1.5, 0.0]);
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct Pinned<T> {
    block: ManuallyDrop<PinnedBlock>,
    len: usize,
    context: Context,
    element: PhantomData<T>,
}

assert_send_sync!(Pinned<f32>);

impl<T: Element> Pinned<T> {
    /// `len` elements whose bytes are all 0.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        let pinned = Self::uninit(queue, len)?;
        // SAFETY: the block has room for `len` elements from `start`.
        unsafe { pinned.start().write_bytes(0, len) };
        Ok(pinned)
    }

    /// A copy of `values`.
    pub fn from_slice(queue: &Queue, values: &[T]) -> Result<Self> {
        let pinned = Self::uninit(queue, values.len())?;
        // SAFETY: the new block has room for them from `start`.
        unsafe { pinned.start().copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        Ok(pinned)
    }

    fn uninit(queue: &Queue, len: usize) -> Result<Self> {
        crate::fork::check()?;
        let context = queue.context().clone();
        context.0.check()?;
        // Not every driver aligns its mappings, so leave room to do it here.
        let bytes = len as u128 * size_of::<T>() as u128 + align_of::<T>() as u128;
        let block = PinnedBlock::new(&context.0, context.0.pool.check_size(bytes)?)?;
        context.0.staging.add_pinned(&block);
        Ok(Self { block: ManuallyDrop::new(block), len, context, element: PhantomData })
    }

    fn start(&self) -> *mut T {
        self.block.start().map_addr(|address| address.next_multiple_of(align_of::<T>())).cast()
    }
}

impl<T: Element> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the block stays mapped while it lives, and its elements were initialised.
        unsafe { slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T: Element> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and we own the block.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<T: Element> AsRef<[T]> for Pinned<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Element> AsMut<[T]> for Pinned<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let (block, context) =
            (unsafe { ManuallyDrop::take(&mut self.block) }, self.context.clone());
        // Unpinning can wait for the device.
        self.context.0.clean_up(move || {
            context.0.staging.remove_pinned(&block);
            drop(block);
        });
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
