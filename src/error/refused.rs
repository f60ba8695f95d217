//! Errors that keep what their call was given.

use std::{
    any::Any,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use super::Error;

/// The error of a call that takes a value for its own. It reads as its [`cause`](Self::cause), and
/// keeps the value for [`Error::take_back`].
#[derive(Clone)]
pub struct Refused(Arc<Kept>);

struct Kept {
    cause: Error,
    value: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Refused {
    /// Why the call was refused.
    pub fn cause(&self) -> &Error {
        &self.0.cause
    }
}

impl Error {
    /// The value that a refused call was given, as it was. It is `None` if the error keeps no value
    /// of this type, or if it has been taken.
    ///
    /// ```
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    /// let mut buffer = safecl::Buffer::<u8>::zeroed(&queue, 2)?;
    ///
    /// let error = buffer.start_write(&queue, vec![1, 2, 3]).unwrap_err();
    /// assert!(error.to_string().starts_with("cannot write 3 elements into 2"));
    /// let mut data: Vec<u8> = error.take_back().unwrap();
    /// data.truncate(2);
    /// buffer.start_write(&queue, data)?.wait()?;
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn take_back<T: Any>(&self) -> Option<T> {
        let Self::Refused(Refused(kept)) = self else { return None };
        let mut value = kept.value.lock().unwrap_or_else(PoisonError::into_inner);
        value.take_if(|value| value.is::<T>())?.downcast().ok().map(|value| *value)
    }

    /// This error, keeping `value`.
    #[cold]
    pub(crate) fn keeping(self, value: impl Any + Send) -> Self {
        let value = Mutex::new(Some(Box::new(value) as _));
        Self::Refused(Refused(Arc::new(Kept { cause: self, value })))
    }

    /// This error, without any value that it keeps.
    pub(crate) fn into_cause(self) -> Self {
        match self {
            Self::Refused(refused) => refused.cause().clone(),
            cause => cause,
        }
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause().fmt(f)
    }
}

impl fmt::Debug for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause().fmt(f)
    }
}

impl std::error::Error for Refused {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause().source()
    }
}
