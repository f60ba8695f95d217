//! Keeps drivers from harming the rest of the process: its signal handlers, its exit and its forks.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod exit;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod libraries;
#[cfg(unix)]
mod signals;

/// Exit is left alone where the C library is not glibc.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) mod exit {
    pub(super) fn install_handler() {}
    pub(crate) fn guard_this_thread() {}
    pub(crate) fn move_handler_to_front() {}
    pub(super) fn while_loading<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    time::Duration,
};

use crate::error::{Error, Result};

/// How many [`DriverInUse`] there are.
static USERS: AtomicUsize = AtomicUsize::new(0);
/// The process is exiting, and the drivers' destructors may have run.
static CLOSED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// This thread runs the exit handlers, so no destructor runs beside its calls.
    static IS_EXITING: Cell<bool> = const { Cell::new(false) };
}

/// While one of these lives, an exit does not run the drivers' destructors.
pub(crate) struct DriverInUse(());

impl DriverInUse {
    pub(crate) fn new() -> Result<Self> {
        USERS.fetch_add(1, SeqCst);
        let in_use = Self(());
        if CLOSED.load(SeqCst) && !IS_EXITING.get() {
            // The process most likely ends meanwhile, unless an exit handler waits for this thread.
            std::thread::sleep(Duration::from_secs(1));
            if CLOSED.load(SeqCst) {
                return Err(Error::invalid_input(
                    "OpenCL cannot be used, as the process is exiting",
                ));
            }
        }
        Ok(in_use)
    }

    /// At exit: if no driver is in use, keeps other threads from starting to use one.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn close_if_unused() -> bool {
        CLOSED.store(true, SeqCst);
        let unused = USERS.load(SeqCst) == 0;
        CLOSED.store(unused, SeqCst);
        unused
    }
}

impl Drop for DriverInUse {
    fn drop(&mut self) {
        USERS.fetch_sub(1, SeqCst);
    }
}

/// Asks to be told of forks and of the exit. Call it once, before OpenCL is loaded.
pub(super) fn install_handlers() {
    #[cfg(unix)]
    // SAFETY: the handler only sets a flag.
    unsafe {
        libc::pthread_atfork(None, None, Some(crate::fork::mark_child))
    };
    exit::install_handler();
}

/// Runs a call in which a driver may load libraries, or start its compiler.
pub(super) fn while_loading<T>(call: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    let _handlers = signals::SavedHandlers::new();
    exit::while_loading(call)
}
