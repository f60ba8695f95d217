//! The crate's one kind of mutex.

use std::{
    ops::{Deref, DerefMut},
    sync::{Mutex, MutexGuard, PoisonError, TryLockError},
};

use crate::{error::Error, fork, logging::Deferral};

/// A mutex that holds back log messages while it is locked, so no logger runs under it.
///
/// No other user code runs under a lock either, so a panic cannot leave its data half changed,
/// and poisoning is ignored.
#[derive(Debug, Default)]
pub(crate) struct Lock<T>(Mutex<T>);

pub(crate) struct Locked<'a, T> {
    // Fields drop in order: unlock first, then deliver the messages.
    guard: MutexGuard<'a, T>,
    _deferral: Deferral,
}

impl<T> Lock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_, T> {
        let guard = self.0.try_lock().unwrap_or_else(|error| self.lock_slowly(error));
        Locked { guard, _deferral: Deferral::begin() }
    }

    #[cold]
    fn lock_slowly<'a>(&'a self, error: TryLockError<MutexGuard<'a, T>>) -> MutexGuard<'a, T> {
        if let TryLockError::Poisoned(poisoned) = error {
            return poisoned.into_inner();
        }
        // The thread that holds it was left behind in the parent. Calls that can return an error
        // have done so before they get here.
        assert!(!fork::is_child(), "{}", Error::Forked);
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Deref for Locked<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Locked<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}
