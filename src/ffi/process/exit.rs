//! Ends the process without the drivers' destructors, if a driver is still in use.
//!
//! A CPU driver registers thousands of exit handlers. They destroy its compiler under the threads
//! that use it, and wait for kernels that may never end, or for threads that a forked child lacks.
//! Nothing takes a handler off glibc's list without running it. So our handler runs the program's
//! own handlers, flushes C's streams, and ends the process there. If no driver is in use, it returns,
//! and the exit goes on as usual.
//!
//! Handlers run last to first, and a compiler registers more as it works, so ours is moved to the
//! front:
//!
//! - when the main thread or one that has used a driver ends. `exit` drops its own thread's locals
//!   before it runs any handler, so then ours is the very first;
//! - after each build, and at a kernel's first launch and the wait after it, for an exit on any other
//!   thread. Such an exit can still destroy what a compiler has made within its current call, so a
//!   thread that then crashes is stopped where it is.

use std::{
    cell::Cell,
    ffi::{c_int, c_void},
    ptr::null_mut,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{DriverInUse, IS_EXITING, libraries};
use crate::fork;

static INSTALLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static GUARD: Guard = const { Guard };
    static GUARD_HAS_RUN: Cell<bool> = const { Cell::new(false) };
    static WITHDRAWING: Cell<bool> = const { Cell::new(false) };
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        GUARD_HAS_RUN.set(true);
        move_handler_to_front();
    }
}

/// Makes our handler the first, should this thread call `exit`.
#[inline]
pub(crate) extern "C" fn guard_this_thread() {
    // This fails only if the thread is already ending.
    let _ = GUARD.try_with(|_| {});
}

/// The main thread may never use a driver, so it gets its guard when the program is loaded.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = guard_this_thread;

/// A library that is unloaded must leave no handler behind.
#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = withdraw_handler;

unsafe extern "C" {
    // Unlike `atexit`, these two can take a handler off the list again, so the list does not grow.
    // glibc also passes the handler the exit status.
    fn __cxa_atexit(
        run: extern "C" fn(*mut c_void, c_int),
        data: *mut c_void,
        key: *mut c_void,
    ) -> c_int;
    fn __cxa_finalize(key: *mut c_void);
    /// glibc's last step of `exit`. `fflush` would wait for a thread that is reading stdin.
    fn fcloseall() -> c_int;
}

/// An address under which nobody else registers handlers.
fn key() -> *mut c_void {
    (&raw const INSTALLED).cast_mut().cast()
}

pub(super) fn install_handler() {
    INSTALLED.store(true, Relaxed);
    move_handler_to_front();
}

/// Runs a call in which a driver may load libraries and register exit handlers.
pub(super) fn while_loading<T>(call: impl FnOnce() -> T) -> T {
    guard_this_thread();
    let value = libraries::while_loading(call);
    move_handler_to_front();
    value
}

#[cold]
pub(crate) fn move_handler_to_front() {
    if INSTALLED.load(Relaxed) {
        // Two threads may both add one. The next withdrawal takes both.
        withdraw_handler();
        // SAFETY: the handler may run on any thread, and is withdrawn before its code is unloaded.
        unsafe { __cxa_atexit(on_exit, null_mut(), key()) };
    }
}

extern "C" fn withdraw_handler() {
    WITHDRAWING.set(true);
    // SAFETY: this runs and removes the handlers of this key: ours alone, which does nothing now.
    unsafe { __cxa_finalize(key()) };
    WITHDRAWING.set(false);
}

extern "C" fn on_exit(_: *mut c_void, status: c_int) {
    if WITHDRAWING.get() {
        return;
    }
    IS_EXITING.set(true);
    if !fork::is_child() && DriverInUse::close_if_unused() {
        return;
    }
    if !GUARD_HAS_RUN.get() {
        stop_threads_that_crash();
    }
    let Some(finalizers) = libraries::own_finalizers() else { return };
    // SAFETY: these are the steps that `exit` has yet to take, without those of the drivers.
    unsafe {
        finalizers.into_iter().for_each(|finalize| finalize());
        fcloseall();
        libc::_exit(status)
    }
}

/// Keeps another thread's crash from cutting the program's exit handlers short, and from changing
/// its status.
fn stop_threads_that_crash() {
    extern "C" fn on_crash(signal: c_int) {
        // SAFETY: a signal handler may call these three.
        unsafe {
            while !IS_EXITING.get() {
                libc::pause();
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT, libc::SIGTRAP] {
        // SAFETY: the handler is fit for any thread at any moment.
        unsafe { libc::signal(signal, on_crash as *const () as usize) };
    }
}
