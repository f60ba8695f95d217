//! Turns a driver's logs into errors and warnings at places in the user's own files.

mod source_map;

pub(super) use self::source_map::{FileId, SourceMap};
use crate::{
    context::Context,
    device::Device,
    error::{
        DeviceLog, Diagnostic, Error, ParsedLog, ProgramBuildFailure, Result, Severity, Status,
    },
    ffi::{Handle, kind, sys},
    logging::report,
};

/// The log of each of the context's devices.
pub(super) fn logs(context: &Context, program: &Handle<kind::Program>) -> Result<Vec<String>> {
    context.devices().iter().map(|device| log(program, device)).collect()
}

fn log(program: &Handle<kind::Program>, device: &Device) -> Result<String> {
    program.build_info(device.id(), sys::CL_PROGRAM_BUILD_LOG)
}

/// Adds the logs to the error of a build, compile or link, if that is the program's fault.
pub(super) fn explain(
    context: &Context,
    program: Option<&Handle<kind::Program>>,
    error: Error,
    map: &SourceMap,
) -> Error {
    match error.status() {
        None | Some(Status::OUT_OF_HOST_MEMORY) => error,
        Some(status) => {
            let logs = context.devices().iter().map(|device| {
                program.and_then(|program| log(program, device).ok()).unwrap_or_default()
            });
            failure(context, status, logs, map)
        }
    }
}

/// `logs` has one log for each of the context's devices.
pub(super) fn failure(
    context: &Context,
    status: Status,
    logs: impl Iterator<Item = String>,
    map: &SourceMap,
) -> Error {
    let names = context.devices().iter().map(|device| device.name().to_owned());
    let logs = names.zip(logs).map(|(device, log)| DeviceLog { device, log });
    ProgramBuildFailure::located(status, logs.collect(), map.locator()).into()
}

/// The warnings in the logs of a good build, with their notes.
pub(super) fn warnings(logs: &[String], map: &SourceMap) -> Vec<Diagnostic> {
    let parsed = ParsedLog::parse(logs.iter().map(String::as_str), map.locator());
    let is_note = |diagnostic: &Diagnostic| diagnostic.severity() == Severity::Note;
    parsed.diagnostics.into_iter().skip_while(is_note).collect()
}

/// Like [`warnings`], and logs them.
pub(super) fn report_warnings(logs: &[String], map: &SourceMap) -> Vec<Diagnostic> {
    let warnings = warnings(logs, map);
    for warning in &warnings {
        report!(Warning, "{warning}");
    }
    warnings
}
