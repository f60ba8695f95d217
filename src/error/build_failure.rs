use std::{fmt, sync::Arc};

use super::{Diagnostic, ParsedLog, Place, Position, Severity, Status};

/// The most diagnostics that a failure displays.
const SHOWN: usize = 50;

/// A program that did not compile or link, with the compiler's log for every device.
///
/// It displays its [diagnostics](Self::diagnostics) as rustc would. A log in which no error has a
/// place is shown whole.
///
/// ```
/// use safecl::{ProgramBuildFailure, error::Status};
///
/// let failure = ProgramBuildFailure::new(Status::BUILD_PROGRAM_FAILURE, "expected ';'");
/// assert_eq!(failure.status().code(), -11);
/// assert!(failure.to_string().contains("expected ';'"));
/// ```
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct ProgramBuildFailure(Arc<Details>);

#[derive(PartialEq, Eq)]
struct Details {
    status: Status,
    device_logs: Vec<DeviceLog>,
    build_log: String,
    parsed: ParsedLog,
}

/// What the compiler of one device said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceLog {
    /// The device's name.
    pub device: String,
    /// The log as the driver gave it.
    pub log: String,
}

impl ProgramBuildFailure {
    /// A failure with one log, for instance to test how a program handles it.
    pub fn new(status: impl Into<Status>, build_log: impl Into<String>) -> Self {
        let log = DeviceLog { device: String::new(), log: build_log.into() };
        Self::with_device_logs(status, vec![log])
    }

    /// A failure with a log for each device.
    pub fn with_device_logs(status: impl Into<Status>, device_logs: Vec<DeviceLog>) -> Self {
        Self::located(status.into(), device_logs, |position| position.unmapped())
    }

    /// `locate` turns the logs' positions into places in the user's files.
    pub(crate) fn located(
        status: Status,
        device_logs: Vec<DeviceLog>,
        locate: impl FnMut(Position<'_>) -> Place,
    ) -> Self {
        let parsed = ParsedLog::parse(device_logs.iter().map(|entry| &*entry.log), locate);
        let build_log = match device_logs.as_slice() {
            [only] => only.log.clone(),
            several => several
                .iter()
                .map(|entry| format!("on {}:\n{}\n", entry.device, entry.log.trim_end()))
                .collect(),
        };
        Self(Arc::new(Details { status, device_logs, build_log, parsed }))
    }

    /// What the driver returned.
    pub fn status(&self) -> Status {
        self.0.status
    }

    /// The errors, warnings and notes, at their places in the user's own files.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.parsed.diagnostics
    }

    /// The raw log. With several devices, each one's log follows its name.
    pub fn build_log(&self) -> &str {
        &self.0.build_log
    }

    /// The raw log of each device.
    pub fn device_logs(&self) -> &[DeviceLog] {
        &self.0.device_logs
    }
}

impl fmt::Display for ProgramBuildFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the program failed to build with {}", self.status())?;
        let ParsedLog { diagnostics, unexplained } = &self.0.parsed;
        if self.device_logs().iter().all(|entry| entry.log.trim().is_empty()) {
            f.write_str(", and the driver gave no log")?;
            if self.status() == Status::LINK_PROGRAM_FAILURE {
                f.write_str("; look for a function that is defined nowhere, or twice")?;
            }
            return Ok(());
        }
        let is_error = |found: &&Diagnostic| found.severity == Severity::Error;
        if !diagnostics.iter().filter(is_error).any(|error| error.place.is_some()) {
            return write!(f, "\n{}", self.build_log().trim_end());
        }
        // However many warnings come first, errors are shown.
        let mut errors_left = SHOWN;
        let mut hidden = 0;
        for (index, diagnostic) in diagnostics.iter().enumerate() {
            if index < SHOWN || (is_error(&diagnostic) && errors_left > 0) {
                errors_left -= usize::from(is_error(&diagnostic));
                write!(f, "\n\n{diagnostic}")?;
            } else {
                hidden += 1;
            }
        }
        if hidden > 0 {
            write!(f, "\n\nand {hidden} more diagnostics")?;
        }
        if !unexplained.is_empty() {
            write!(f, "\n\n{}", unexplained.join("\n"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for ProgramBuildFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
