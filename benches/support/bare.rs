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

type Sizes = *const usize;
pub type Transfer =
    unsafe extern "system" fn(Ptr, Ptr, u32, usize, usize, Ptr, u32, Ptr, Ptr) -> i32;

/// The functions for buffers and launches.
pub struct Calls {
    pub create: unsafe extern "system" fn(Ptr, u64, usize, Ptr, *mut i32) -> Ptr,
    pub release: unsafe extern "system" fn(Ptr) -> i32,
    pub read: Transfer,
    pub write: Transfer,
    pub fill:
        unsafe extern "system" fn(Ptr, Ptr, *const u8, usize, usize, usize, u32, Ptr, Ptr) -> i32,
    pub set_arg: unsafe extern "system" fn(Ptr, u32, usize, *const u8) -> i32,
    pub launch: unsafe extern "system" fn(Ptr, Ptr, u32, Sizes, Sizes, Sizes, u32, Ptr, Ptr) -> i32,
    pub wait: unsafe extern "system" fn(u32, *const Ptr) -> i32,
    pub release_event: unsafe extern "system" fn(Ptr) -> i32,
    pub finish: unsafe extern "system" fn(Ptr) -> i32,
}

// SAFETY: each field has its function's signature.
pub static CALLS: LazyLock<Calls> = LazyLock::new(|| unsafe {
    Calls {
        create: function("clCreateBuffer"),
        release: function("clReleaseMemObject"),
        read: function("clEnqueueReadBuffer"),
        write: function("clEnqueueWriteBuffer"),
        fill: function("clEnqueueFillBuffer"),
        set_arg: function("clSetKernelArg"),
        launch: function("clEnqueueNDRangeKernel"),
        wait: function("clWaitForEvents"),
        release_event: function("clReleaseEvent"),
        finish: function("clFinish"),
    }
});
