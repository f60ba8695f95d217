//! Which messages are wanted, and where they go.
//!
//! Messages go to the [`log`] crate's logger, under the target `safecl`. Without a logger, choose a
//! [`LogLevel`] with the variable `SAFECL_LOG` or with [`set_log_level`], and they go to stderr.
//!
//! ```
//! use safecl::logging::{LogLevel, log_level, set_log_level};
//!
//! set_log_level(LogLevel::Warning);
//! assert_eq!(log_level(), LogLevel::Warning);
//! ```

mod delivery;
mod level;
mod notices;

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub use self::level::{LogLevel, ParseLogLevelError};
pub(crate) use self::{
    delivery::{Deferral, collected, emit, is_held_back, muted},
    notices::{keep_notice, log_notices},
};

/// An index into `LogLevel::ALL`, or one of the two values below.
static SETTING: AtomicU8 = AtomicU8::new(ENVIRONMENT_UNREAD);
const ENVIRONMENT_UNREAD: u8 = u8::MAX;
const LEFT_TO_LOG: u8 = u8::MAX - 1;

/// Sets how much the crate reports, overriding `SAFECL_LOG`.
///
/// Messages go to the [`log`] crate's logger, or to stderr if no logger takes them. Until a level
/// is set, the logger's own filter decides and nothing goes to stderr.
pub fn set_log_level(level: LogLevel) {
    SETTING.store(level as u8, Relaxed);
}

/// The level that was set, or else the most verbose one that the [`log`] crate's logger takes.
pub fn log_level() -> LogLevel {
    chosen_level().unwrap_or_else(|| {
        let taken = LogLevel::ALL.into_iter().rfind(|&level| delivery::logger_takes(level));
        taken.unwrap_or(LogLevel::Quiet)
    })
}

#[inline]
fn chosen_level() -> Option<LogLevel> {
    if SETTING.load(Relaxed) == ENVIRONMENT_UNREAD {
        read_environment();
    }
    LogLevel::ALL.get(usize::from(SETTING.load(Relaxed))).copied()
}

#[cold]
fn read_environment() {
    let text = std::env::var_os("SAFECL_LOG").filter(|text| !text.is_empty());
    let parsed = text.map(|text| text.to_string_lossy().parse::<LogLevel>());
    let setting = match parsed {
        Some(Ok(level)) => level as u8,
        _ => LEFT_TO_LOG,
    };
    let first = SETTING.compare_exchange(ENVIRONMENT_UNREAD, setting, Relaxed, Relaxed).is_ok();
    if let (true, Some(Err(error))) = (first, parsed) {
        delivery::to_stderr(LogLevel::Warning, &format!("SAFECL_LOG: {error}"));
    }
}

/// Whether a message of this level might be logged. Two loads and no call.
#[inline]
pub(crate) fn enabled(level: LogLevel) -> bool {
    match chosen_level() {
        Some(chosen) => level <= chosen,
        None => level.filter() <= log::max_level(),
    }
}

/// Like `enabled(Trace)`, in fewer steps and also true until the environment has been read.
#[inline]
pub(crate) fn may_trace() -> bool {
    match SETTING.load(Relaxed) {
        LEFT_TO_LOG => log::max_level() == log::LevelFilter::Trace,
        setting => setting >= LogLevel::Trace as u8,
    }
}

/// `report!(Info, "built {name}")` logs at a [`LogLevel`], formatting only if it is enabled.
macro_rules! report {
    ($level:ident, $($message:tt)+) => {
        if $crate::logging::enabled($crate::logging::LogLevel::$level) {
            $crate::logging::emit($crate::logging::LogLevel::$level, format_args!($($message)+));
        }
    };
}
pub(crate) use report;
