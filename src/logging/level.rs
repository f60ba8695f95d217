use std::{fmt, str::FromStr};

/// How much the crate reports. Each level includes those before it.
///
/// ```
/// use safecl::LogLevel;
///
/// assert_eq!("debug".parse(), Ok(LogLevel::Debug));
/// assert_eq!("LOG_DEBUG_TRACE".parse(), Ok(LogLevel::DebugTrace));
/// assert!(LogLevel::Error < LogLevel::Info);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum LogLevel {
    /// Nothing.
    Quiet,
    /// Failed OpenCL calls.
    Error,
    /// Compiler warnings, and fallbacks to a slower or less checked path.
    Warning,
    /// The device chosen, and builds.
    Info,
    /// Build options, and the decisions of the cache and the pool.
    Debug,
    /// The name of each OpenCL call, before it is made.
    Trace,
    /// The arguments, result and duration of each OpenCL call.
    DebugTrace,
}

impl LogLevel {
    /// Every level, from the quietest to the most verbose.
    pub const ALL: [Self; 7] = [
        Self::Quiet,
        Self::Error,
        Self::Warning,
        Self::Info,
        Self::Debug,
        Self::Trace,
        Self::DebugTrace,
    ];

    /// The name that `Display` prints.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Quiet => "quiet",
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
            Self::Debug => "debug",
            Self::Trace => "trace",
            Self::DebugTrace => "debug_trace",
        }
    }

    pub(super) const fn filter(self) -> log::LevelFilter {
        match self {
            Self::Quiet => log::LevelFilter::Off,
            Self::Error => log::LevelFilter::Error,
            Self::Warning => log::LevelFilter::Warn,
            Self::Info => log::LevelFilter::Info,
            Self::Debug => log::LevelFilter::Debug,
            Self::Trace | Self::DebugTrace => log::LevelFilter::Trace,
        }
    }

    /// `log` has one trace level, so targets tell our two apart.
    pub(super) const fn target(self) -> &'static str {
        match self {
            Self::Trace => "safecl::call",
            Self::DebugTrace => "safecl::call::detail",
            _ => "safecl",
        }
    }
}

impl fmt::Display for LogLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for LogLevel {
    type Err = ParseLogLevelError;

    /// Ignores letter case, `_`, `-` and a leading `LOG_`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.trim().to_ascii_lowercase();
        let letters = lower.strip_prefix("log_").unwrap_or(&lower).replace(['_', '-'], "");
        // `warn` and `off` are how `RUST_LOG` spells these two.
        match letters.as_str() {
            "warn" => Some(Self::Warning),
            "off" => Some(Self::Quiet),
            _ => Self::ALL.into_iter().find(|level| level.name().replace('_', "") == letters),
        }
        .ok_or_else(|| ParseLogLevelError(text.to_owned()))
    }
}

/// Text that names no [`LogLevel`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown log level `{0}`; the levels are {names}", names = LogLevel::ALL.map(LogLevel::name).join(", "))]
pub struct ParseLogLevelError(String);
