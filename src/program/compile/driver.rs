//! The driver's calls on programs, for all the devices of a context and with logs on failure.

use std::ffi::CStr;

use crate::{
    context::Context,
    device::{Capabilities, Device},
    error::{Error, Result},
    ffi::{self, DeviceId, Handle, kind},
    logging::{self, report},
    program::{
        diagnostics::{SourceMap, explain},
        source::PROBE_KERNEL,
    },
    runtime::RawQueue,
};

pub(in crate::program) type ProgramHandle = Handle<kind::Program>;

/// Compilers recurse over expressions on the caller's stack, and a long sum overflows the 2 MiB of
/// a Rust thread. Only the pages that are touched cost memory.
pub(in crate::program) fn on_large_stack<T: Send>(
    context: &Context,
    work: impl Fn() -> Result<T> + Sync,
) -> Result<T> {
    const STACK_BYTES: usize = 256 << 20;
    if context.devices()[0].bugs().builds_on_one_thread {
        return work();
    }
    // The new thread knows neither of the caller's callback nor of its locks or its logger.
    ffi::check_not_in_callback()?;
    let is_held_back = logging::is_held_back();
    let work = || if is_held_back { logging::collected(&work) } else { (work(), Vec::new()) };
    let (result, messages) = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("safecl compiler".into());
        match thread.stack_size(STACK_BYTES).spawn_scoped(scope, work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(),
        }
    });
    for (level, message) in messages {
        logging::emit(level, format_args!("{message}"));
    }
    result
}

pub(in crate::program) fn device_ids(context: &Context) -> Vec<&DeviceId> {
    context.devices().iter().map(Device::id).collect()
}

/// `step` builds or compiles. `options` must be the crate's own, or vouched for.
pub(in crate::program) fn translate(
    context: &Context,
    program: &ProgramHandle,
    step: fn(&ProgramHandle, &str) -> Result<()>,
    options: &str,
    map: &SourceMap,
) -> Result<()> {
    report_options(options);
    on_large_stack(context, || step(program, options))
        .map_err(|error| explain(context, Some(program), error, map))
}

/// Builds a program that has no source.
pub(in crate::program) fn build(
    context: &Context,
    program: &ProgramHandle,
    options: &str,
) -> Result<()> {
    translate(context, program, ProgramHandle::build, options, &SourceMap::default())
}

/// `parts` must be compiled programs or libraries of this context, and at least one.
pub(in crate::program) fn link(
    context: &Context,
    parts: &[&ProgramHandle],
    options: &str,
) -> Result<ProgramHandle> {
    context.require("linking", Capabilities::LINKER)?;
    report_options(options);
    on_large_stack(context, || {
        let linked = context.0.handle.link(&device_ids(context), parts, options);
        linked.map_err(|(error, failed)| {
            explain(context, failed.as_ref(), error, &SourceMap::default())
        })
    })
}

fn report_options(options: &str) {
    if !options.is_empty() {
        report!(Debug, "compiler options: {options}");
    }
}

/// Creates and builds a program from one binary for each of the context's devices.
///
/// # Safety
///
/// Each binary must be as its device's driver gave it.
#[allow(unsafe_code)]
pub(in crate::program) unsafe fn load_binaries(
    context: &Context,
    binaries: &[&[u8]],
) -> Result<ProgramHandle> {
    let devices = device_ids(context);
    if binaries.len() != devices.len() || binaries.iter().any(|binary| binary.is_empty()) {
        return Err(Error::invalid_input(format_args!(
            "expected a binary for each of the context's {} devices, found {} that are not empty",
            devices.len(),
            binaries.iter().filter(|binary| !binary.is_empty()).count()
        )));
    }
    let pairs: Vec<_> = devices.into_iter().zip(binaries.iter().copied()).collect();
    // SAFETY: the caller vouches for the binaries.
    let program = unsafe { context.0.handle.program_from_binaries(&pairs)? };
    // Nothing is parsed, so this stays on the caller's thread, which is quicker.
    let built = program.build("");
    built.map_err(|error| explain(context, Some(&program), error, &SourceMap::default()))?;
    Ok(program)
}

/// The binary for each of the context's devices, empty where the driver has none.
pub(in crate::program) fn binaries(
    context: &Context,
    program: &ProgramHandle,
) -> Result<Vec<Vec<u8>>> {
    on_large_stack(context, || program.binaries(&device_ids(context)))
}

/// Runs a probe of the preprocessor on `device`, and returns its report.
#[allow(unsafe_code)]
pub(in crate::program) fn read_report(
    context: &Context,
    device: &Device,
    probe: &ProgramHandle,
) -> Result<String> {
    let queue = RawQueue::create(&context.0.handle, device, 0)?;
    let mut size = 1 << 10;
    loop {
        // SAFETY: each work-item of that kernel writes its own byte.
        let bytes = on_large_stack(context, || unsafe {
            ffi::run_and_read(&context.0.handle, &queue.handle, probe, PROBE_KERNEL, size, size)
        })?;
        if let Ok(text) = CStr::from_bytes_until_nul(&bytes) {
            return Ok(text.to_string_lossy().into_owned());
        }
        size *= 8;
    }
}
