use std::{
    ffi::c_void,
    sync::{LazyLock, mpsc},
    time::Duration,
};

use safecl::{Capabilities, Error, Queue, Result};

use crate::support::{lacks, queue};

pub type Ptr = *mut c_void;

/// A queue if the device has `needed`. If it does not, `attempt` must say so.
pub fn queue_with<T>(
    needed: Capabilities,
    attempt: impl FnOnce(&Queue) -> Result<T>,
) -> Option<Queue> {
    let queue = queue();
    if lacks(needed) {
        assert_unsupported(attempt(&queue));
        return None;
    }
    Some(queue)
}

#[track_caller]
pub fn assert_unsupported<T>(result: Result<T>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Unsupported(_))), "expected `Unsupported`, got {error:?}");
}

#[track_caller]
pub fn assert_poisoned<T>(result: Result<T>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Poisoned(_))), "expected `Poisoned`, got {error:?}");
}

/// Another queue of the same context, out of order if the device can.
pub fn second_queue(queue: &Queue) -> Queue {
    let out_of_order = queue.device().capabilities().contains(Capabilities::OUT_OF_ORDER_QUEUES);
    Queue::builder(queue.context()).out_of_order(out_of_order).build().unwrap()
}

/// A function of the OpenCL library, for the part of a C library.
///
/// # Safety
///
/// `F` must be the function's signature.
pub unsafe fn c_function<F: Copy>(name: &str) -> F {
    static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
        // SAFETY: the OpenCL library has no initialiser with preconditions.
        unsafe { libloading::Library::new("libOpenCL.so.1") }.unwrap()
    });
    // SAFETY: the caller gives the signature, and the library is never unloaded.
    *unsafe { LIBRARY.get::<F>(name.as_bytes()) }.unwrap()
}

/// Fails the test, where it would otherwise hang.
pub fn within_a_minute(body: impl FnOnce() + Send + 'static) {
    let (done, finished) = mpsc::channel::<()>();
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    let thread = std::thread::Builder::new().name(name).spawn(move || {
        let _done = done;
        body();
    });
    let ended = finished.recv_timeout(Duration::from_secs(60));
    assert_eq!(ended, Err(mpsc::RecvTimeoutError::Disconnected), "the test hangs");
    thread.unwrap().join().unwrap();
}

/// A kernel that takes a while, and then adds 1 to each element.
pub const SLOW_INCREMENT: &str = "
kernel void slow_increment(global uint* x, uint turns) {
    uint noise = get_global_id(0);
    for (uint i = 0; i < turns; i++) noise = noise * 1664525u + 1013904223u;
    x[get_global_id(0)] += noise == 0x12345678u && turns == 1 ? 2 : 1;
}";

/// Enough turns of [`SLOW_INCREMENT`] for a missing wait to show.
pub fn slow_turns() -> u32 {
    if crate::support::is_simulator() { 2 } else { 20_000 }
}
