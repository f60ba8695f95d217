use super::{Error, KernelFault, Status};

/// The first failure in a context, which every later operation reports in [`Error::Poisoned`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PoisonCause {
    /// A command, or the wait for one, failed with this status.
    #[error("a command failed on the device with {0}")]
    Status(Status),
    /// A safe kernel met a bad index, or a failed assertion.
    #[error("{0}")]
    KernelFault(Box<KernelFault>),
    /// The closure of a native kernel panicked with this message.
    #[error("a native kernel panicked: {0}")]
    NativeKernelPanic(Box<str>),
    /// A user event was failed, or dropped before it was completed.
    #[error("a user event was failed, or dropped before it was completed")]
    UserEvent,
    /// The context was [abandoned](crate::Context::abandon).
    #[error("the context was abandoned")]
    Abandoned,
    /// Some other error, with this message, left it unknown whether commands have run.
    #[error("{0}")]
    Other(Box<str>),
}

impl PoisonCause {
    pub(crate) fn of(error: &Error) -> Self {
        match error {
            Error::Poisoned(cause) => cause.clone(),
            Error::NativeKernelPanic(message) => Self::NativeKernelPanic(message.clone()),
            _ => error.status().map_or_else(|| Self::Other(error.to_string().into()), Self::Status),
        }
    }
}
