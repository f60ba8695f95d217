//! Rust code that a driver calls.

use std::{
    cell::{Cell, RefCell},
    mem::{self, ManuallyDrop},
};

use super::process::exit;
use crate::{
    error::{Error, Result},
    fork, logging,
};

type CleanUp = Box<dyn FnOnce() + Send>;

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
    /// Empty outside a callback. Without a destructor, it still serves a thread that is ending.
    static DEFERRED: RefCell<ManuallyDrop<Vec<CleanUp>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// The clean-up of what a callback dropped. It is done when this is dropped.
#[derive(Default)]
#[must_use]
pub(crate) struct DeferredCleanUp(Vec<CleanUp>);

impl Drop for DeferredCleanUp {
    fn drop(&mut self) {
        self.0.drain(..).for_each(clean_up);
    }
}

/// Runs `body`, which must not unwind, with no logger and no OpenCL calls. The driver may hold its
/// own locks meanwhile, and a wait from inside a command would be a wait for itself.
pub(crate) fn as_callback(body: impl FnOnce()) -> DeferredCleanUp {
    exit::guard_this_thread();
    let outer = IN_CALLBACK.replace(true);
    logging::muted(body);
    IN_CALLBACK.set(outer);
    DeferredCleanUp(DEFERRED.with_borrow_mut(|list| mem::take(&mut **list)))
}

/// Runs the part of a destructor that calls OpenCL: now, or after the callback that we are in. In a
/// forked child it is never run, as the objects are the parent's.
#[inline]
pub(crate) fn clean_up(work: impl FnOnce() + Send + 'static) {
    if fork::is_child() {
        mem::forget(work)
    } else if IN_CALLBACK.get() {
        DEFERRED.with_borrow_mut(|list| list.push(Box::new(work)))
    } else {
        work()
    }
}

#[inline]
pub(crate) fn in_callback() -> bool {
    IN_CALLBACK.get()
}

/// Fails where OpenCL must not be called: in a callback, and in a forked child.
#[inline]
pub(crate) fn check_not_in_callback() -> Result<()> {
    #[cold]
    fn refusal() -> Error {
        Error::invalid_input("a native kernel cannot use OpenCL, as the driver is waiting for it")
    }

    if in_callback() { Err(refusal()) } else { fork::check() }
}
