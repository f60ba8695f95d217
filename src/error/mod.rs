//! Everything that can go wrong. Each message says what was asked, what was wrong, and the numbers.
//!
//! Match on [`Error`] for the cause. After any error but [`Error::Poisoned`],
//! [`Error::NativeKernelPanic`] and [`Error::Forked`], the context and its objects are still usable.
//! A call that takes ownership of a value fails with a [`Refused`], which hands the value back.

mod advice;
#[cfg(feature = "algorithms")]
mod algorithm;
mod build_failure;
mod build_log;
mod diagnostic;
mod fault;
mod launch;
mod memory;
mod poison;
mod program;
mod refused;
mod status;
mod unsupported;

use std::fmt;

#[cfg(feature = "algorithms")]
pub use self::algorithm::AlgorithmError;
pub use self::{
    build_failure::{DeviceLog, ProgramBuildFailure},
    diagnostic::{Diagnostic, Severity},
    fault::KernelFault,
    launch::{LaunchError, LaunchProblem},
    memory::{MemoryError, OutOfMemory},
    poison::PoisonCause,
    program::{SourceError, UnknownKernel},
    refused::Refused,
    status::Status,
    unsupported::{Requirement, Unsupported},
};
pub(crate) use self::{
    build_log::{ParsedLog, Position},
    diagnostic::Place,
};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed.
///
/// `Debug` prints the same text as `Display`, so an error returned from `main` reads well.
///
/// ```
/// use safecl::{Buffer, Error};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// match Buffer::<u8>::zeroed(&queue, usize::MAX) {
///     Err(Error::OutOfMemory(details)) => println!("trying a smaller batch: {details}"),
///     other => panic!("{other:?}"),
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No OpenCL library or driver is installed.
    #[error("no OpenCL driver: {0}. {advice}", advice = advice::for_missing_driver(std::env::consts::OS))]
    NoDriver(Box<str>),

    /// No device meets the needs. The text lists those that there are.
    #[error("{0}")]
    NoDevice(Box<str>),

    /// The driver refused a call.
    #[error("{function} failed with {status}")]
    Call {
        /// The name of the OpenCL function.
        function: &'static str,
        /// What it returned.
        status: Status,
    },

    /// The device lacks a capability, an extension or a version.
    #[error(transparent)]
    Unsupported(Box<Unsupported>),

    /// A program did not compile or link.
    #[error(transparent)]
    ProgramBuildFailure(#[from] ProgramBuildFailure),

    /// A program's source or options were refused before the compiler saw them.
    #[error(transparent)]
    Source(Box<SourceError>),

    /// A program has no kernel of the name that was asked for.
    #[error(transparent)]
    UnknownKernel(Box<UnknownKernel>),

    /// A launch does not fit its kernel or its device. Nothing was enqueued.
    #[error(transparent)]
    Launch(Box<LaunchError>),

    /// A size or range does not fit a buffer. Nothing was enqueued.
    #[error(transparent)]
    Memory(Box<MemoryError>),

    /// Memory could not be allocated. The context is still usable.
    #[error(transparent)]
    OutOfMemory(Box<OutOfMemory>),

    /// An algorithm was given input that it cannot take.
    #[cfg(feature = "algorithms")]
    #[error(transparent)]
    Algorithm(Box<AlgorithmError>),

    /// An object was used with a queue of another context.
    #[error("the {0} and the queue belong to different contexts; create both from one `Context`")]
    WrongContext(&'static str),

    /// A request makes no sense as given, for the reason in the text.
    #[error("{0}")]
    InvalidInput(Box<str>),

    /// The closure of a native kernel panicked with this message, which poisons its context.
    #[error("a native kernel panicked: {0}")]
    NativeKernelPanic(Box<str>),

    /// A command failed while it ran, so nothing in its context can be trusted.
    #[error("{0}; this context's data cannot be trusted, so create a new `Context`")]
    Poisoned(PoisonCause),

    /// A wait reached its [deadline](crate::with_timeout). Nothing is lost.
    #[error("timed out waiting for the device, whose commands go on")]
    TimedOut,

    /// wgpu or Vulkan failed, for the reason in the text.
    #[cfg(feature = "wgpu")]
    #[error("sharing with wgpu failed: {0}")]
    Graphics(Box<str>),

    /// This process was forked from one that had loaded OpenCL. A driver's threads do not survive
    /// a fork, so nothing of OpenCL works in the child.
    #[error(
        "OpenCL cannot be used in a forked child; fork before the first use, or start a new program"
    )]
    Forked,
}

impl Error {
    /// The OpenCL status behind this error, if the driver gave one.
    pub fn status(&self) -> Option<Status> {
        match self {
            Self::Call { status, .. } | Self::Poisoned(PoisonCause::Status(status)) => {
                Some(*status)
            }
            Self::ProgramBuildFailure(failure) => Some(failure.status()),
            Self::Launch(launch) => match launch.problem {
                LaunchProblem::RefusedByDriver(status) => Some(status),
                _ => None,
            },
            _ => None,
        }
    }

    pub(crate) fn invalid_input(reason: impl fmt::Display) -> Self {
        Self::InvalidInput(reason.to_string().into())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Details are boxed, which keeps every `Result` small.
macro_rules! boxed_from {
    ($($variant:ident($detail:ty)),+) => {$(
        impl From<$detail> for Error {
            #[cold]
            fn from(detail: $detail) -> Self {
                Self::$variant(Box::new(detail))
            }
        }
    )+};
}

boxed_from!(Unsupported(Unsupported), Launch(LaunchError));
boxed_from!(Source(SourceError), UnknownKernel(UnknownKernel));
boxed_from!(Memory(MemoryError), OutOfMemory(OutOfMemory));
#[cfg(feature = "algorithms")]
boxed_from!(Algorithm(AlgorithmError));

const _: () = assert!(size_of::<Error>() <= 32);
assert_send_sync!(Error);
