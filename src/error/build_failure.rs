use std::{fmt, sync::Arc};

use super::Status;

/// A program that did not compile or link, with the compiler's log for every device.
///
/// ```
/// use safecl::{ProgramBuildFailure, Status};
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
        let build_log = match device_logs.as_slice() {
            [only] => only.log.clone(),
            several => several
                .iter()
                .map(|entry| format!("on {}:\n{}\n", entry.device, entry.log.trim_end()))
                .collect(),
        };
        Self(Arc::new(Details { status: status.into(), device_logs, build_log }))
    }

    /// What the driver returned.
    pub fn status(&self) -> Status {
        self.0.status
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
        write!(
            f,
            "the program failed to build with {}\n{}",
            self.status(),
            self.build_log().trim_end()
        )
    }
}

impl fmt::Debug for ProgramBuildFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
