//! Exits with 0 if OpenCL has a device. It stands alone, so that it builds in a moment.

use std::{
    ffi::{c_char, c_void},
    mem::transmute,
    process::ExitCode,
    ptr::null_mut,
};

type Ptr = *mut c_void;
type GetPlatforms = unsafe extern "C" fn(u32, *mut Ptr, *mut u32) -> i32;
type GetDevices = unsafe extern "C" fn(Ptr, u64, u32, *mut Ptr, *mut u32) -> i32;

const RTLD_LAZY: i32 = 1;
const CL_DEVICE_TYPE_ALL: u64 = 0xffff_ffff;

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> Ptr;
    fn dlsym(library: Ptr, name: *const c_char) -> Ptr;
}

fn main() -> ExitCode {
    // SAFETY: every OpenCL library has these two functions, with these signatures.
    let found = unsafe {
        let library = dlopen(c"libOpenCL.so.1".as_ptr(), RTLD_LAZY);
        if library.is_null() {
            return ExitCode::FAILURE;
        }
        let get_platforms: GetPlatforms = transmute(dlsym(library, c"clGetPlatformIDs".as_ptr()));
        let get_devices: GetDevices = transmute(dlsym(library, c"clGetDeviceIDs".as_ptr()));
        let mut platforms = [null_mut(); 64];
        get_platforms(64, platforms.as_mut_ptr(), null_mut());
        platforms.into_iter().filter(|platform| !platform.is_null()).any(|platform| {
            let mut count = 0;
            get_devices(platform, CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut count) == 0 && count > 0
        })
    };
    if found { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
