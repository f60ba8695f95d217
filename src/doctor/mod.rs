//! Checks that a device computes what the host does, and reports on it.
//!
//! An application can [`check`] a device before it trusts it, or offer [`write_report`] to a user
//! who has trouble. `cargo run --features doctor --example doctor` prints that report.
//!
//! ```
//! use std::time::Duration;
//!
//! let device = safecl::Device::best()?;
//! for finding in safecl::doctor::check(&device, Duration::from_secs(600)) {
//!     assert!(!finding.outcome.is_failure(), "{finding}");
//! }
//! # Ok::<(), safecl::Error>(())
//! ```

mod checks;
mod report;

use std::{
    fmt,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use self::checks::{CHECKS, Check};
pub use self::report::write_report;
use crate::device::Device;

/// What one check found. It displays as a line of the report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What was checked, such as `transfers`.
    pub name: &'static str,
    /// How it ended.
    pub outcome: Outcome,
    /// How long it took, builds included.
    pub elapsed: Duration,
}

/// How a check ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Every result was the host's.
    Passed,
    /// It does not apply to the device, for this reason.
    Skipped(&'static str),
    /// A call failed or a result was wrong, as the text says.
    Failed(String),
    /// Time ran out before it had ended, or begun.
    TimedOut,
}

impl Outcome {
    /// Whether it failed or timed out.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::TimedOut)
    }
}

/// Tries transfers, queues, OpenCL C, images, safe kernels and algorithms on `device`, and compares
/// the results with the host's.
///
/// Each step of the iterator runs one check, in a context of its own. Together they take at most
/// `time_limit`: one that is still running then is left behind on its thread.
pub fn check(device: &Device, time_limit: Duration) -> impl Iterator<Item = Finding> + use<> {
    let (device, mut left) = (device.clone(), time_limit);
    CHECKS.iter().map(move |check| {
        let start = Instant::now();
        let outcome = if left.is_zero() { Outcome::TimedOut } else { run(check, &device, left) };
        let elapsed = start.elapsed();
        left = left.saturating_sub(elapsed);
        Finding { name: check.name, outcome, elapsed }
    })
}

fn run(check: &'static Check, device: &Device, time_limit: Duration) -> Outcome {
    let ((sender, receiver), device) = (mpsc::channel(), device.clone());
    let thread = thread::Builder::new().name("safecl doctor".into());
    if let Err(error) = thread.spawn(move || sender.send(check.run(&device))) {
        return Outcome::Failed(format!("no thread could start: {error}"));
    }
    receiver.recv_timeout(time_limit).unwrap_or_else(|error| match error {
        RecvTimeoutError::Timeout => Outcome::TimedOut,
        RecvTimeoutError::Disconnected => Outcome::Failed("it panicked".into()),
    })
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<20}{:>5.1} s  ", self.name, self.elapsed.as_secs_f64())?;
        match &self.outcome {
            Outcome::Passed => f.write_str("ok"),
            Outcome::Skipped(reason) => write!(f, "skipped: {reason}"),
            Outcome::Failed(reason) => write!(f, "FAILED: {reason}"),
            Outcome::TimedOut => f.write_str("OUT OF TIME"),
        }
    }
}
