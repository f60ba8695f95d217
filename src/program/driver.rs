//! The driver's calls on programs.

#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_void},
    ptr::{null, null_mut},
};

use super::source::SourceMap;
use crate::{
    context::Context,
    device::{Capabilities, Device},
    error::{DeviceLog, Error, ProgramBuildFailure, Result, Status},
    ffi::{self, Handle, InfoValue, Raw, kind, sys},
    logging::{self, report},
    runtime::RawQueue,
};

pub(super) type ProgramHandle = Handle<kind::Program>;

/// Compilers recurse over expressions on the caller's stack, and a long sum overflows the 2 MiB of
/// a Rust thread. Only the pages that are touched cost memory.
pub(super) fn on_large_stack<T: Send>(work: impl Fn() -> Result<T> + Sync) -> Result<T> {
    const STACK_BYTES: usize = 256 << 20;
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

pub(super) fn raw_devices(context: &Context) -> Vec<*mut c_void> {
    context.devices().iter().map(Device::as_raw).collect()
}

/// `text` must not be empty.
pub(super) fn create_from_source(context: &Context, text: &[u8]) -> Result<ProgramHandle> {
    context.require("building from source", Capabilities::COMPILER)?;
    let api = context.0.handle.api();
    // SAFETY: there is one string, of the given length, and the new reference is ours.
    unsafe {
        let raw =
            api.clCreateProgramWithSource(context.as_raw(), 1, &text.as_ptr().cast(), &text.len())?;
        Ok(Handle::own(api, raw))
    }
}

/// Creates and builds a program from one binary for each of the context's devices.
///
/// # Safety
///
/// Each binary must be as its device's driver gave it.
pub(super) unsafe fn load_binaries(context: &Context, binaries: &[&[u8]]) -> Result<ProgramHandle> {
    let devices = raw_devices(context);
    if binaries.len() != devices.len() || binaries.iter().any(|binary| binary.is_empty()) {
        return Err(Error::invalid_input(format_args!(
            "expected a binary for each of the context's {} devices, found {} that are not empty",
            devices.len(),
            binaries.iter().filter(|binary| !binary.is_empty()).count()
        )));
    }
    let lengths: Vec<_> = binaries.iter().map(|binary| binary.len()).collect();
    let starts: Vec<_> = binaries.iter().map(|binary| binary.as_ptr()).collect();
    let api = context.0.handle.api();
    // SAFETY: the three lists are equally long, the caller vouches for the binaries, and the new
    // reference is ours.
    let program = unsafe {
        let raw = api.clCreateProgramWithBinary(
            context.as_raw(),
            devices.len() as u32,
            devices.as_ptr(),
            lengths.as_ptr(),
            starts.as_ptr(),
            null_mut(),
        )?;
        Handle::own(api, raw)
    };
    build(context, &program, "", &SourceMap::default())?;
    Ok(program)
}

/// `options` must be the crate's own, or vouched for.
pub(super) fn build(
    context: &Context,
    program: &ProgramHandle,
    options: &str,
    map: &SourceMap,
) -> Result<()> {
    let options = option_string(options)?;
    // SAFETY: the options end in NUL, and no device list means all of them.
    let built = unsafe {
        program.api().clBuildProgram(program.raw(), 0, null(), options.as_ptr(), null(), null_mut())
    };
    built.map_err(|error| explain(context, Some(program), error, map))
}

/// Like [`build`], without linking.
pub(super) fn compile(
    context: &Context,
    program: &ProgramHandle,
    options: &str,
    map: &SourceMap,
) -> Result<()> {
    let (options, api, raw) = (option_string(options)?, program.api(), program.raw());
    // SAFETY: the options end in NUL, there are no headers, and no device list means all of them.
    let compiled = unsafe {
        api.clCompileProgram(
            raw,
            0,
            null(),
            options.as_ptr(),
            0,
            null(),
            null(),
            null(),
            null_mut(),
        )
    };
    compiled.map_err(|error| explain(context, Some(program), error, map))
}

/// `parts` must be compiled programs or libraries of this context, and at least one.
pub(super) fn link(
    context: &Context,
    parts: &[&ProgramHandle],
    options: &str,
) -> Result<ProgramHandle> {
    context.require("linking", Capabilities::LINKER)?;
    let (options, api, devices) =
        (option_string(options)?, context.0.handle.api(), raw_devices(context));
    let parts: Vec<_> = parts.iter().map(|part| part.raw()).collect();
    let mut code = sys::CL_SUCCESS;
    // SAFETY: the lists have the given lengths and hold live objects, and a new reference is ours.
    let linked = unsafe {
        let raw = api.clLinkProgram(
            context.as_raw(),
            devices.len() as u32,
            devices.as_ptr(),
            options.as_ptr(),
            parts.len() as u32,
            parts.as_ptr(),
            null(),
            null_mut(),
            &mut code,
        )?;
        (!raw.is_null()).then(|| Handle::own(api, raw))
    };
    match linked {
        Some(linked) if code == sys::CL_SUCCESS => Ok(linked),
        _ => {
            let code = if code == sys::CL_SUCCESS { sys::CL_LINK_PROGRAM_FAILURE } else { code };
            let error = Error::from_call("clLinkProgram", code);
            Err(explain(context, linked.as_ref(), error, &SourceMap::default()))
        }
    }
}

/// Runs a kernel of the crate's own that fills a buffer of any size with text and then zeros, with
/// one work-item for each byte.
pub(super) fn read_text(
    context: &Context,
    device: &Device,
    program: &ProgramHandle,
    kernel: &str,
) -> Result<String> {
    let queue = RawQueue::create(&context.0.handle, device, 0)?;
    let mut size = 1 << 10;
    loop {
        // SAFETY: each work-item writes its own byte.
        let bytes = on_large_stack(|| unsafe {
            ffi::run_and_read(&context.0.handle, &queue.handle, program, kernel, size, size)
        })?;
        if let Ok(text) = CStr::from_bytes_until_nul(&bytes) {
            return Ok(text.to_string_lossy().into_owned());
        }
        size *= 8;
    }
}

fn option_string(options: &str) -> Result<CString> {
    if !options.is_empty() {
        report!(Debug, "compiler options: {options}");
    }
    CString::new(options).map_err(Error::invalid_input)
}

/// Adds the logs to an error that is the program's fault.
fn explain(
    context: &Context,
    program: Option<&ProgramHandle>,
    error: Error,
    map: &SourceMap,
) -> Error {
    match error.status() {
        None | Some(Status::OUT_OF_HOST_MEMORY) => error,
        Some(status) => {
            let logs = context.devices().iter().map(|device| DeviceLog {
                device: device.name().to_owned(),
                log: program.and_then(|program| log(program, device).ok()).unwrap_or_default(),
            });
            ProgramBuildFailure::located(status, logs.collect(), map.locator()).into()
        }
    }
}

fn log(program: &ProgramHandle, device: &Device) -> Result<String> {
    build_info(program, device, sys::CL_PROGRAM_BUILD_LOG)
}

/// The log of each of the context's devices.
pub(super) fn logs(context: &Context, program: &ProgramHandle) -> Result<Vec<String>> {
    context.devices().iter().map(|device| log(program, device)).collect()
}

pub(super) fn build_info<T: InfoValue>(
    program: &ProgramHandle,
    device: &Device,
    name: u32,
) -> Result<T> {
    // SAFETY: both objects are alive, and `query` passes room for `size` bytes.
    ffi::query(|size, value, needed| unsafe {
        program.api().clGetProgramBuildInfo(
            program.raw(),
            device.as_raw(),
            name,
            size,
            value,
            needed,
        )
    })
}

/// The binary for each of the context's devices, empty where the driver has none.
pub(super) fn binaries(context: &Context, program: &ProgramHandle) -> Result<Vec<Vec<u8>>> {
    let order: Vec<Raw> = program.info(sys::CL_PROGRAM_DEVICES)?;
    let sizes: Vec<usize> = program.info(sys::CL_PROGRAM_BINARY_SIZES)?;
    let mut binaries: Vec<_> = sizes.into_iter().map(|size| vec![0u8; size]).collect();
    let mut starts: Vec<_> = binaries
        .iter_mut()
        .map(|binary| if binary.is_empty() { null_mut() } else { binary.as_mut_ptr() })
        .collect();
    let (size, value) = (size_of_val(&*starts), starts.as_mut_ptr().cast());
    // SAFETY: each pointer is null, or has room for the size that the driver just gave.
    unsafe {
        let name = sys::CL_PROGRAM_BINARIES;
        program.api().clGetProgramInfo(program.raw(), name, size, value, null_mut())?;
    }
    let in_context_order = context.devices().iter().map(|device| {
        // PoCL lists the parent in the place of its sub-devices.
        let position = order.iter().position(|raw| raw.0 == device.as_raw());
        let position = position.or((order.len() == 1).then_some(0));
        position.and_then(|position| binaries.get(position).cloned()).unwrap_or_default()
    });
    Ok(in_context_order.collect())
}
