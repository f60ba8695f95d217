use std::{
    fmt,
    sync::{Mutex, PoisonError},
};

use crate::error::Error;

/// The error of a call that takes a value for its own, with that value as it was.
///
/// It reads as its [`Error`], and `?` turns it into that.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut buffer = safecl::Buffer::<u8>::zeroed(&queue, 2)?;
///
/// let refused = buffer.start_write(&queue, vec![1, 2, 3]).unwrap_err();
/// assert!(refused.to_string().starts_with("cannot write 3 elements into 2"));
/// let mut data = refused.into_inner();
/// data.truncate(2);
/// buffer.start_write(&queue, data)?.wait()?;
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct Refused<T> {
    error: Error,
    /// Never locked. The mutex lets `Box<dyn Error + Send + Sync>` hold a value that is not `Sync`.
    value: Box<Mutex<T>>,
}

assert_send_sync!(Refused<std::cell::Cell<u8>>);

impl<T> Refused<T> {
    #[cold]
    pub(crate) fn new(error: Error, value: T) -> Self {
        Self { error, value: Box::new(Mutex::new(value)) }
    }

    /// Why the call was refused.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The value that the call was given.
    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        refused.error
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl<T> std::error::Error for Refused<T> {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.error.source()
    }
}
