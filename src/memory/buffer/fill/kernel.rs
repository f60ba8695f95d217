//! A fill at the full rate of a device's memory, for drivers whose own is slower.
//!
//! Programs and kernels are built on top of buffers, so this one is made with `ffi` directly.

#![allow(unsafe_code)]

use super::{MAX_PATTERN, repeated};
use crate::{
    context::Context,
    error::Result,
    ffi::{Handle, RawArgument, WorkSizes, kind},
    logging::report,
    queue::Queue,
    runtime::{Command, InternalKernel, Span},
};

/// The bytes in one store.
const WIDTH: usize = 16;
const STORES_PER_ITEM: usize = 4;
const WARP: usize = 32;
/// The most stores after which a pattern may repeat.
const MAX_PERIOD: usize = MAX_PATTERN / WIDTH;

/// Returns `false`, having done nothing, if there is no kernel or the element does not suit it.
pub(super) fn try_fill(queue: &Queue, span: Span<'_>, element: &[u8]) -> Result<bool> {
    let period = (1..=MAX_PERIOD).find(|stores| (stores * WIDTH).is_multiple_of(element.len()));
    let Some(period) = period else { return Ok(false) };
    let context = queue.context();
    // A failure is kept as a program without kernels, so that it is not tried again.
    let kernels = context.0.kernels.get_or_build(b"fill", || {
        let built =
            build(context).and_then(|kernel| InternalKernel::new(kernel, context.devices()));
        Ok(Vec::from_iter(
            built.inspect_err(|error| report!(Warning, "leaving fills to the driver: {error}")),
        ))
    })?;
    let Some(kernel) = kernels.first() else { return Ok(false) };

    // The stores are aligned, so the first may begin before the span does.
    let lead = span.offset % WIDTH;
    let pattern = repeated(element, element.len() - lead % element.len());
    let group = MAX_PERIOD / period * period * WARP;
    let items = (lead + span.bytes).div_ceil(WIDTH * STORES_PER_ITEM).next_multiple_of(group);
    let sizes = WorkSizes {
        dimensions: 1,
        global: [items, 1, 1],
        local: Some([group, 1, 1]),
        offset: None,
    };
    let [start, end] = [span.offset, span.offset + span.bytes].map(|at| (at as u64).to_ne_bytes());
    let values: [&[u8]; 4] = [&start, &end, &(period as u32).to_ne_bytes(), &pattern];
    let accesses = [span.write()];
    let command = Command::new("fill", &accesses).bytes(span.bytes);
    // SAFETY: these are the kernel's arguments, and it writes nothing but the span.
    queue.state.submit(command, |enqueue| unsafe {
        let _locked = kernel.has_launched.lock();
        kernel.handle.set_argument(0, RawArgument::Object(span.allocation.object()))?;
        for (index, value) in (1..).zip(values) {
            kernel.handle.set_argument(index, RawArgument::Bytes(value))?;
        }
        enqueue.nd_range(&kernel.handle, &sizes)
    })?;
    Ok(true)
}

fn build(context: &Context) -> Result<Handle<kind::Kernel>> {
    let program = context.0.handle.program_from_source(include_bytes!("fill.cl"))?;
    program.build("")?;
    program.create_kernel("fill")
}
