//! Bare C calls: straight through the OpenCL library's function pointers.

use std::{ffi::c_void, sync::LazyLock};

pub type Ptr = *mut c_void;

/// The function of this name, as a pointer of type `F`.
///
/// # Safety
///
/// `F` must be the function's signature.
pub unsafe fn function<F: Copy>(name: &str) -> F {
    static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
        let name = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };
        // SAFETY: the OpenCL library has no initialiser with preconditions.
        unsafe { libloading::Library::new(name) }.expect("the OpenCL library loads")
    });
    // SAFETY: the caller gives the signature, and the library is never unloaded.
    *unsafe { LIBRARY.get::<F>(name.as_bytes()) }.expect("the function exists")
}

/// Checks a status, as a careful C program would.
#[track_caller]
pub fn ok(status: i32) {
    assert_eq!(status, 0, "an OpenCL call failed");
}
