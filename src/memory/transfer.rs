//! Reading, writing and copying runs of elements.

use std::{mem::MaybeUninit, slice};

use crate::{
    element::{Element, type_of},
    error::{MemoryError, Result},
    queue::Queue,
    runtime::{Command, Span, enqueue},
};

pub(crate) fn check_lengths(operation: &'static str, from: usize, to: usize) -> Result<()> {
    if from == to {
        Ok(())
    } else {
        Err(MemoryError::LengthMismatch { operation, from, to }.into())
    }
}

pub(super) fn reinterpreted_len<U: Element>(span: Span<'_>) -> Result<usize> {
    let (Span { offset, bytes, .. }, size) = (span, type_of::<U>().size());
    if offset % size == 0 && bytes % size == 0 {
        return Ok(bytes / size);
    }
    Err(MemoryError::Reinterpret { bytes, offset, target: std::any::type_name::<U>(), size }.into())
}

pub(super) fn write<T: Element>(queue: &Queue, span: Span<'_>, host: &[T]) -> Result<()> {
    check_lengths("write", host.len(), span.bytes / size_of::<T>())?;
    queue.state.upload(span, bytemuck::cast_slice(host))
}

pub(super) fn read<T: Element>(queue: &Queue, span: Span<'_>, host: &mut [T]) -> Result<()> {
    check_lengths("read", span.bytes / size_of::<T>(), host.len())?;
    // SAFETY: these are `host`'s bytes. A download leaves them initialised, and any are valid.
    let bytes = unsafe { slice::from_raw_parts_mut(host.as_mut_ptr().cast(), span.bytes) };
    queue.state.download(span, bytes)
}

pub(super) fn to_vec<T: Element>(queue: &Queue, span: Span<'_>) -> Result<Vec<T>> {
    // SAFETY: a successful download initialises all the bytes.
    unsafe {
        filled_vec(queue, span.bytes / size_of::<T>(), |bytes| queue.state.download(span, bytes))
    }
}

/// # Safety
///
/// `fill` must initialise all the bytes of the `len` elements, or fail.
pub(crate) unsafe fn filled_vec<T: Element>(
    queue: &Queue,
    len: usize,
    fill: impl FnOnce(&mut [MaybeUninit<u8>]) -> Result<()>,
) -> Result<Vec<T>> {
    let (mut host, bytes) = (Vec::<T>::new(), len * size_of::<T>());
    queue.state.context.allocate_on_host(bytes, || Ok(host.try_reserve_exact(len).ok()))?;
    #[cfg(target_os = "linux")]
    prefer_huge_pages(host.spare_capacity_mut());
    // SAFETY: the vector has room for these bytes, and any initialised ones are valid elements.
    unsafe {
        fill(slice::from_raw_parts_mut(host.as_mut_ptr().cast(), bytes))?;
        host.set_len(len);
    }
    Ok(host)
}

/// Faulting in fresh memory 4 KiB at a time takes several times as long as the transfer.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(memory: &mut [MaybeUninit<T>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies within `memory`, and this advice changes no contents.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

/// The spans have one length and do not overlap.
pub(super) fn copy(queue: &Queue, from: Span<'_>, to: Span<'_>) -> Result<()> {
    assert_eq!(from.bytes, to.bytes);
    let accesses = [from.read(), to.write()];
    if to.bytes == 0 {
        return queue.state.prepare_access(&accesses);
    }
    let (source, target) = (from.allocation.raw(), to.allocation.raw());
    // SAFETY: each span lies within its allocation.
    let copy = queue.state.submit(Command::new("copy", &accesses), |s| unsafe {
        enqueue!(s.clEnqueueCopyBuffer(source, target, from.offset, to.offset, to.bytes))
    });
    copy.map(drop)
}
