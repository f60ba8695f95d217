//! Whether this process is a forked child.
//!
//! A child has copies of the parent's objects and locks, but none of the threads that serve them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// The loader has the C library call this in every child.
#[cfg(unix)]
pub(crate) extern "C" fn mark_child() {
    IS_CHILD.store(true, Relaxed);
}

/// Whether the process was forked after OpenCL had been loaded.
#[inline(always)]
pub(crate) fn is_child() -> bool {
    cfg!(unix) && IS_CHILD.load(Relaxed)
}

/// Fails in a forked child. Call it before taking a lock.
#[inline(always)]
pub(crate) fn check() -> Result<()> {
    if is_child() { Err(Error::Forked) } else { Ok(()) }
}
