//! Bare C calls: straight through the OpenCL library's function pointers.

#![allow(unused_macros, reason = "each benchmark uses a part")]

use std::{ffi::c_void, sync::LazyLock};

use opencl_sys::cl_icd::cl_icd_dispatch;

pub type Ptr = *mut c_void;

/// The function of this name, as a pointer of type `F`.
///
/// # Safety
///
/// `F` must be the function's signature, or `usize`.
pub unsafe fn function<F: Copy>(name: &str) -> F {
    static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
        let name = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };
        // SAFETY: the OpenCL library has no initialiser with preconditions.
        unsafe { libloading::Library::new(name) }.expect("the OpenCL library loads")
    });
    // SAFETY: the caller gives the signature, and the library is never unloaded.
    *unsafe { LIBRARY.get::<F>(name.as_bytes()) }.expect("the function exists")
}

/// Where the function of this name is.
pub fn address(name: &str) -> usize {
    // SAFETY: a symbol is an address.
    unsafe { function(name) }
}

/// Checks a status, as a careful C program would.
#[track_caller]
pub fn ok(status: i32) {
    assert_eq!(status, 0, "an OpenCL call failed");
}

/// The function at `address`, with the type of a field of the dispatch table.
///
/// # Safety
///
/// It must be that field's function.
pub unsafe fn typed<F: Copy>(address: usize, _field: fn(&cl_icd_dispatch) -> Option<F>) -> F {
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute_copy(&address) }
}

/// Calls an OpenCL function, which is looked up once.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        static ADDRESS: std::sync::LazyLock<usize> =
            std::sync::LazyLock::new(|| $crate::support::bare::address(stringify!($name)));
        $crate::support::bare::typed(*ADDRESS, |table| table.$name)($($argument),*)
    }};
}

/// Calls a function whose last parameter receives a status, and checks that.
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let made = $crate::support::bare::call!($name($($argument,)* &mut status));
        $crate::support::bare::ok(status);
        made
    }};
}

/// Enqueues a command and checks the status. With `after EVENTS`, it gives the command's event.
macro_rules! enqueue {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::support::bare::ok($crate::support::bare::call!(
            $name($($argument,)* 0, std::ptr::null(), std::ptr::null_mut())
        ))
    };
    ($name:ident($($argument:expr),* $(,)?) after $events:expr) => {{
        let (events, mut event): (&[$crate::support::bare::Ptr], _) = ($events, std::ptr::null_mut());
        let list = if events.is_empty() { std::ptr::null() } else { events.as_ptr() };
        $crate::support::bare::ok($crate::support::bare::call!(
            $name($($argument,)* events.len() as u32, list, &mut event)
        ));
        event
    }};
}

#[allow(unused_imports, reason = "each benchmark uses a part")]
pub(crate) use {call, create, enqueue};

/// Waits for an event, and releases it.
///
/// # Safety
///
/// The caller must own a reference to it.
pub unsafe fn wait(event: Ptr) {
    // SAFETY: the caller's promise.
    unsafe {
        ok(call!(clWaitForEvents(1, &event)));
        ok(call!(clReleaseEvent(event)));
    }
}

/// # Safety
///
/// `kernel` must be alive, and take `value` at `index`.
pub unsafe fn set_arg<T>(kernel: Ptr, index: u32, value: &T) {
    // SAFETY: the caller's promise.
    ok(unsafe { call!(clSetKernelArg(kernel, index, size_of::<T>(), (&raw const *value).cast())) });
}
