//! A fill at the full rate of a device's memory, for drivers whose own is slower.
//!
//! Programs and kernels are built on top of buffers, so this one is made with bare calls.

use std::{
    ptr::{null, null_mut},
    sync::OnceLock,
};

use crate::{
    context::Context,
    error::Result,
    ffi::{Handle, kind},
    lock::Lock,
    logging::report,
    queue::Queue,
    runtime::{Command, Span, enqueue},
};

/// The bytes in one store.
pub(super) const WIDTH: usize = 16;
const STORES_PER_ITEM: usize = 4;
const GROUP_SIZE: usize = 256;

/// A context's kernel, or `None` if it did not build.
#[derive(Default)]
struct FillKernel(OnceLock<Option<Lock<Handle<kind::Kernel>>>>);

/// The span starts and ends on a multiple of [`WIDTH`]. Returns `false`, having done nothing, if
/// there is no kernel.
pub(super) fn try_fill(queue: &Queue, span: Span<'_>, pattern: [u8; WIDTH]) -> Result<bool> {
    let cached = queue.context().attachment::<FillKernel>();
    if cached.0.get().is_none() {
        let built = build(queue.context()).inspect_err(|error| {
            report!(Warning, "leaving fills to the driver: {error}");
        });
        // Another thread may have been quicker.
        let _ = cached.0.set(built.ok().map(Lock::new));
    }
    let Some(Some(kernel)) = cached.0.get() else { return Ok(false) };

    let (first, count) = (span.offset / WIDTH, span.bytes / WIDTH);
    let items = count.div_ceil(STORES_PER_ITEM).next_multiple_of(GROUP_SIZE);
    let memory = span.allocation.raw().expose_provenance().to_ne_bytes();
    let args: [&[u8]; 4] =
        [&memory, &(first as u64).to_ne_bytes(), &(count as u64).to_ne_bytes(), &pattern];
    // SAFETY: these are the kernel's arguments, and it writes nothing but the span.
    queue.state.submit(Command::new("fill", &[span.write()]), |s| unsafe {
        let kernel = kernel.lock();
        for (index, arg) in (0..).zip(args) {
            s.api.clSetKernelArg(kernel.raw(), index, arg.len(), arg.as_ptr().cast())?;
        }
        enqueue!(s.clEnqueueNDRangeKernel(kernel.raw(), 1, null(), &items, &GROUP_SIZE))
    })?;
    Ok(true)
}

fn build(context: &Context) -> Result<Handle<kind::Kernel>> {
    let (api, source) = (context.0.handle.api(), include_str!("fill.cl"));
    // SAFETY: there is one string, of the given length, and both new references are ours.
    unsafe {
        let raw = api.clCreateProgramWithSource(
            context.as_raw(),
            1,
            &source.as_ptr().cast(),
            &source.len(),
        )?;
        let program = Handle::<kind::Program>::own(api, raw);
        api.clBuildProgram(program.raw(), 0, null(), c"".as_ptr(), null(), null_mut())?;
        Ok(Handle::own(api, api.clCreateKernel(program.raw(), c"fill".as_ptr())?))
    }
}
