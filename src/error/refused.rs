use std::fmt;

use super::Error;

/// The error of a call that takes ownership of a value: why it failed, and the value, unchanged.
///
/// `?` turns it into its cause, and drops the value.
///
/// ```
/// use safecl::{Error, error::Refused};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut buffer = safecl::Buffer::<u8>::zeroed(&queue, 2)?;
///
/// let Refused { cause, mut value } = buffer.start_write(&queue, vec![1, 2, 3]).unwrap_err();
/// assert!(matches!(cause, Error::Memory(_)));
/// value.truncate(2);
/// buffer.start_write(&queue, value)?.wait()?;
/// # Ok::<(), Error>(())
/// ```
pub struct Refused<T> {
    /// Why the call failed.
    pub cause: Error,
    /// What the call was given.
    pub value: T,
}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        refused.cause
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl<T> std::error::Error for Refused<T> {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}
