//! Reading, writing and copying runs of elements.

#![allow(unsafe_code)]

use std::slice;

use super::host_backed::device_alignment;
use crate::{
    element::{Element, type_of},
    error::{MemoryError, Result},
    memory::{check_lengths, filled_vec},
    queue::Queue,
    runtime::{Command, Span},
};

pub(super) fn reinterpreted_len<U: Element>(span: Span<'_>) -> Result<usize> {
    let (Span { offset, bytes, .. }, size) = (span, type_of::<U>().size());
    let target = std::any::type_name::<U>();
    if offset % size != 0 || bytes % size != 0 {
        return Err(MemoryError::Reinterpret { bytes, offset, target, size }.into());
    }
    let align = device_alignment::<U>();
    if span.allocation.host_address().is_some_and(|start| start % align != 0) {
        return Err(MemoryError::HostAlignment { target, align }.into());
    }
    Ok(bytes / size)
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

/// The spans have one length and do not overlap.
pub(super) fn copy(queue: &Queue, from: Span<'_>, to: Span<'_>) -> Result<()> {
    assert_eq!(from.bytes, to.bytes);
    let accesses = [from.read(), to.write()];
    if to.bytes == 0 {
        return queue.state.prepare_access(&accesses);
    }
    let command = Command::new("copy", &accesses).bytes(to.bytes);
    queue
        .state
        .submit(command, |args| args.copy_buffer(from.start(), to.start(), to.bytes))
        .map(drop)
}
