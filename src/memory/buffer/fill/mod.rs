//! Filling with elements of any size.
//!
//! OpenCL fills only with a pattern whose size is a power of two. Other elements are written by a
//! kernel on NVIDIA, by a host function on a CPU that can follow host pointers, and elsewhere by
//! writing a short *seed* and doubling it with copies.

mod kernel;
mod native;

use std::borrow::Cow;

use super::{ScopedMappings, transfer::copy};
use crate::{
    device::Tuning,
    error::Result,
    queue::Queue,
    runtime::{Allocation, Span},
};

/// Drivers fill with patterns whose size is a power of two up to this.
pub(crate) const MAX_PATTERN: usize = 128;
/// The size of a seed that the driver fills, and of one that the host writes.
const DRIVER_SEED: usize = 1 << 20;
const HOST_SEED: usize = 64 << 10;
/// Below this, the driver's fastest fill is over too soon for a kernel of our own to matter.
const MIN_KERNEL_BYTES: usize = 16 << 20;

/// Repeats `element` over the span, which starts and ends on a multiple of its size.
pub(super) fn fill(queue: &Queue, span: Span<'_>, element: &[u8]) -> Result<()> {
    if span.bytes == 0 {
        return queue.state.prepare_access(&[span.write()]);
    }
    let repeats_after = |width: usize| {
        let (head, tail) = element.split_at(width % element.len());
        element.starts_with(tail) && element.ends_with(head)
    };
    let Tuning { fastest_fill_is_bytewise, slow_fills, .. } = *queue.device().tuning();
    let narrow_offsets = queue.device().bugs().narrow_offsets;
    // CPU drivers are faster with wide patterns, so take the widest that tiles the span.
    let widest = 1 << (span.offset | span.bytes | MAX_PATTERN).trailing_zeros();
    let fast = if fastest_fill_is_bytewise && repeats_after(1) {
        1
    } else if slow_fills {
        widest.min(4)
    } else {
        widest
    };
    let offsets_fit = !narrow_offsets || i32::try_from(span.offset + span.bytes).is_ok();
    let one_call = offsets_fit && repeats_after(fast);
    let worth_a_kernel = if one_call {
        span.bytes > MIN_KERNEL_BYTES
    } else {
        span.bytes > HOST_SEED || !repeats_after(widest)
    };
    if slow_fills && worth_a_kernel && kernel::try_fill(queue, span, element)? {
        return Ok(());
    }
    // The driver copies a native kernel's arguments, and has no way to say that memory ran out.
    let large_fill = span.bytes > HOST_SEED && element.len() <= HOST_SEED;
    if !one_call && large_fill && span.may_map() && ScopedMappings::suits(queue.device())? {
        return native::fill(queue, span, element);
    }
    let seeded = if one_call {
        return fill_with_pattern(queue, span, element, fast);
    } else if offsets_fit && repeats_after(widest) {
        let seed = span.part(0, DRIVER_SEED.min(span.bytes));
        fill_with_pattern(queue, seed, element, widest)?;
        seed.bytes
    } else {
        let seed = host_seed(element, span.bytes);
        let target = span.part(0, seed.len());
        // By way of a buffer, as a write would wait for the queue.
        match &Allocation::try_copy(&queue.state, &seed)? {
            Some(allocation) => copy(queue, Span { allocation, offset: 0, ..target }, target)?,
            None => queue.state.upload(target, &seed)?,
        }
        seed.len()
    };
    doublings(seeded, span.bytes)
        .try_for_each(|(at, bytes)| copy(queue, span.part(0, bytes), span.part(at, bytes)))
}

/// The start of a fill of `bytes` bytes, in whole elements.
pub(crate) fn host_seed(element: &[u8], bytes: usize) -> Cow<'_, [u8]> {
    match HOST_SEED.min(bytes).div_ceil(element.len()) {
        1 => element.into(),
        count => element.repeat(count).into(),
    }
}

/// The copies from the start that spread `seeded` bytes over `total`: each one's offset and size.
pub(crate) fn doublings(seeded: usize, total: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some(seeded), |at| at.checked_mul(2))
        .take_while(move |&at| at < total)
        .map(move |at| (at, at.min(total - at)))
}

/// Copies of `element`, without the first `skipped` bytes, which are at most one element.
fn repeated(element: &[u8], skipped: usize) -> [u8; MAX_PATTERN] {
    let mut pattern = [0; MAX_PATTERN];
    let seeded = element.len().min(MAX_PATTERN);
    pattern[..seeded].copy_from_slice(&element[..seeded]);
    pattern[..seeded].rotate_left(skipped);
    doublings(seeded, MAX_PATTERN).for_each(|(at, bytes)| pattern.copy_within(..bytes, at));
    pattern
}

fn fill_with_pattern(queue: &Queue, span: Span<'_>, element: &[u8], width: usize) -> Result<()> {
    let pattern = repeated(element, 0);
    queue.state.submit_fill("fill", span.write(), span.bytes, |args| {
        args.fill_buffer(span.allocation.memory(), span.offset, span.bytes, &pattern[..width])
    })
}
