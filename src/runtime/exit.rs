//! Finishes the work of queues that are never dropped, before the process ends.
//!
//! Exit destroys a CPU driver's compiler while the driver's threads still use it. Exit handlers run
//! last to first, and the compiler registers more as it works, so ours is moved to the front:
//!
//! - when the main thread or one that has used a queue ends. `exit` drops its own thread's locals
//!   before it runs any handler, so then ours is the very first;
//! - at a kernel's first launch and the wait after it, for an exit on any other thread.

use std::{
    cell::Cell,
    ffi::{c_int, c_void},
    ptr::null_mut,
    sync::{Arc, Weak},
};

use super::RawQueue;
use crate::{lock::Lock, logging};

static LANES: Lock<Vec<Weak<RawQueue>>> = Lock::new(Vec::new());

thread_local! {
    static GUARD: Guard = const { Guard };
    static WITHDRAWING: Cell<bool> = const { Cell::new(false) };
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        move_handler_to_front();
    }
}

pub(super) fn finish_at_exit(lane: &Arc<RawQueue>) {
    let mut lanes = LANES.lock();
    lanes.retain(|lane| lane.strong_count() > 0);
    lanes.push(Arc::downgrade(lane));
    guard_this_thread();
}

#[inline]
pub(super) extern "C" fn guard_this_thread() {
    // This fails only if the thread is already ending.
    let _ = GUARD.try_with(|_| {});
}

/// The main thread may never use a queue, so it gets its guard when the program is loaded.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = guard_this_thread;

/// A library that is unloaded must leave no handler behind.
#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = withdraw_handler;

// Unlike `atexit`, these can take a handler off the list again, so the list does not grow.
unsafe extern "C" {
    fn __cxa_atexit(run: extern "C" fn(*mut c_void), data: *mut c_void, key: *mut c_void) -> c_int;
    fn __cxa_finalize(key: *mut c_void);
}

/// An address under which nobody else registers handlers.
fn key() -> *mut c_void {
    (&raw const LANES).cast_mut().cast()
}

#[cold]
pub(super) fn move_handler_to_front() {
    let lanes = LANES.lock();
    if !lanes.is_empty() {
        withdraw_handler();
        // SAFETY: the handler may run on any thread, and is withdrawn before its code is unloaded.
        unsafe { __cxa_atexit(finish_all, null_mut(), key()) };
    }
}

extern "C" fn withdraw_handler() {
    WITHDRAWING.set(true);
    // SAFETY: this runs and removes the handlers of this key: ours alone, which does nothing now.
    unsafe { __cxa_finalize(key()) };
    WITHDRAWING.set(false);
}

extern "C" fn finish_all(_: *mut c_void) {
    if WITHDRAWING.get() {
        return;
    }
    // The logger's own locals may be gone by now.
    logging::muted(|| {
        let lanes = std::mem::take(&mut *LANES.lock());
        for lane in lanes.iter().filter_map(Weak::upgrade) {
            // A marker, since `clFinish` would also wait for what other threads keep adding.
            let _ = lane.marker().and_then(|marker| marker.wait());
        }
    });
}
