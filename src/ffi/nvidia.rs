//! The extension `cl_nv_create_buffer`.

use std::{ffi::c_void, mem, ptr::null_mut};

use super::{Handle, PlatformId, kind, sys};

type CreateBuffer =
    unsafe extern "system" fn(*mut c_void, u64, u64, usize, *mut c_void, *mut i32) -> *mut c_void;

const CL_MEM_LOCATION_HOST_NV: u64 = 1;

impl Handle<kind::Context> {
    /// A buffer in host memory, which kernels write across the bus, if the driver can make one.
    /// `platform` is that of the context.
    pub(crate) fn create_nvidia_host_buffer(
        &self,
        platform: PlatformId,
        bytes: usize,
    ) -> Option<Handle<kind::Memory>> {
        let address = platform.extension_function(c"clCreateBufferNV").ok()??;
        let flags = sys::CL_MEM_READ_WRITE;
        // SAFETY: the extension gives the function this signature, and the new reference is ours.
        unsafe {
            let create = mem::transmute::<*mut c_void, CreateBuffer>(address.as_ptr());
            let raw = create(self.raw(), flags, CL_MEM_LOCATION_HOST_NV, bytes, null_mut(), &mut 0);
            (!raw.is_null()).then(|| Handle::own(self.api(), raw))
        }
    }
}
