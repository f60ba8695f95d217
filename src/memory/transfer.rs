//! Reading, writing, copying and filling runs of elements.

use std::{mem::MaybeUninit, slice};

use crate::{
    element::{Element, type_of},
    error::{MemoryError, OutOfMemory, Result},
    queue::Queue,
    runtime::{Command, Span, enqueue},
};

/// Drivers fill with patterns whose size is a power of two up to this.
pub(crate) const MAX_PATTERN: usize = 128;
/// How much of a fill with any other pattern comes from the host.
const SEED_BYTES: usize = 64 << 10;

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
    unsafe { filled_vec(span.bytes / size_of::<T>(), |bytes| queue.state.download(span, bytes)) }
}

/// # Safety
///
/// `fill` must initialise all the bytes of the `len` elements, or fail.
pub(crate) unsafe fn filled_vec<T: Element>(
    len: usize,
    fill: impl FnOnce(&mut [MaybeUninit<u8>]) -> Result<()>,
) -> Result<Vec<T>> {
    let (mut host, bytes) = (Vec::<T>::new(), len * size_of::<T>());
    host.try_reserve_exact(len).map_err(|_| OutOfMemory::Host { requested: bytes as u128 })?;
    // SAFETY: the vector has room for these bytes, and any initialised ones are valid elements.
    unsafe {
        fill(slice::from_raw_parts_mut(host.as_mut_ptr().cast(), bytes))?;
        host.set_len(len);
    }
    Ok(host)
}

/// The spans have one length and do not overlap.
pub(crate) fn copy(queue: &Queue, from: Span<'_>, to: Span<'_>) -> Result<()> {
    assert_eq!(from.bytes, to.bytes);
    let accesses = [from.read(), to.write()];
    if to.bytes == 0 {
        return queue.state.admit(&accesses);
    }
    let (source, target) = (from.allocation.raw(), to.allocation.raw());
    // SAFETY: each span lies within its allocation.
    let copy = queue.state.submit(Command::new("copy", &accesses), |s| unsafe {
        enqueue!(s.clEnqueueCopyBuffer(source, target, from.offset, to.offset, to.bytes))
    });
    copy.map(drop)
}

/// The span starts and ends on a multiple of the element's size.
pub(super) fn fill(queue: &Queue, span: Span<'_>, element: &[u8]) -> Result<()> {
    if span.bytes == 0 {
        return queue.state.admit(&[span.write()]);
    }
    // Drivers are faster with wide patterns, so take the widest that tiles the span.
    let width = 1 << (span.offset | span.bytes | MAX_PATTERN).trailing_zeros();
    let byte_at = |index: usize| element[index % element.len()];
    if (0..element.len()).any(|index| byte_at(index) != byte_at(index + width)) {
        return fill_by_doubling(queue, span, element);
    }
    let pattern: [u8; MAX_PATTERN] = std::array::from_fn(byte_at);
    let (memory, pattern) = (span.allocation.raw(), pattern.as_ptr().cast());
    // SAFETY: the span lies within its allocation, and the driver copies the pattern.
    let fill = queue.state.submit(Command::new("fill", &[span.write()]), |s| unsafe {
        enqueue!(s.clEnqueueFillBuffer(memory, pattern, width, span.offset, span.bytes))
    });
    fill.map(drop)
}

fn fill_by_doubling(queue: &Queue, span: Span<'_>, element: &[u8]) -> Result<()> {
    let seed = element.repeat(SEED_BYTES.min(span.bytes).div_ceil(element.len()));
    queue.state.upload(span.part(0, seed.len()), &seed)?;
    let mut done = seed.len();
    while done < span.bytes {
        let step = done.min(span.bytes - done);
        copy(queue, span.part(0, step), span.part(done, step))?;
        done += step;
    }
    Ok(())
}
