//! The calls on contexts.

use std::{
    ffi::{CStr, c_char, c_void},
    ptr::null_mut,
};

use super::{DeviceId, Handle, Kind, PlatformId, Raw, check_not_null, kind, load, query, sys};
use crate::{
    error::{Error, Result},
    logging::keep_notice,
};

impl Handle<kind::Context> {
    /// A context of distinct devices of `platform`. What the driver reports about it is logged.
    pub(crate) fn create_context(platform: PlatformId, devices: &[&DeviceId]) -> Result<Self> {
        // SAFETY: there are no properties to vouch for.
        unsafe { Self::create_context_with(platform, devices, &[]) }
    }

    /// # Safety
    ///
    /// `properties` must be names and values that the driver can use.
    pub(crate) unsafe fn create_context_with(
        platform: PlatformId,
        devices: &[&DeviceId],
        properties: &[[isize; 2]],
    ) -> Result<Self> {
        let (api, properties) = (platform.api, property_list(platform, properties));
        let ids: Vec<_> = devices.iter().map(|device| device.raw()).collect();
        let (count, notify) = (ids.len() as u32, on_notice as *const ());
        // SAFETY: the properties end in 0, the devices are alive, and the new reference is ours.
        unsafe {
            let raw =
                api.clCreateContext(properties.as_ptr(), count, ids.as_ptr(), notify, null_mut())?;
            Ok(Self::own(api, raw))
        }
    }

    /// Takes a reference to a context that other code made.
    ///
    /// # Safety
    ///
    /// `raw` must be a live context of `platform`.
    pub(crate) unsafe fn retain_context(platform: PlatformId, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::retain(platform.api, raw) }
    }

    /// The devices of a context that other code made.
    ///
    /// # Safety
    ///
    /// `raw` must be null or a live context of the system's OpenCL library.
    pub(crate) unsafe fn devices_of(raw: *mut c_void) -> Result<Vec<Raw>> {
        check_not_null(raw, "context")?;
        let api = load()?;
        // SAFETY: the context is alive, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            api.clGetContextInfo(raw, sys::CL_CONTEXT_DEVICES, size, value, needed)
        })
    }

    /// Takes a reference to an object that other code made, if its `context_query` names this context.
    ///
    /// # Safety
    ///
    /// `raw` must be null or a live object of kind `K`.
    pub(crate) unsafe fn adopt<K: Kind>(
        &self,
        raw: *mut c_void,
        context_query: u32,
        noun: &str,
    ) -> Result<Handle<K>> {
        check_not_null(raw, noun)?;
        // SAFETY: the caller's promise.
        let handle = unsafe { Handle::retain(self.api(), raw)? };
        if handle.info::<Raw>(context_query)?.0 != self.raw() {
            return Err(Error::invalid_input(format_args!(
                "the {noun} to adopt belongs to another context"
            )));
        }
        Ok(handle)
    }

    /// Like [`adopt`](Self::adopt), for a `cl_mem` whose type must be `code`.
    pub(crate) unsafe fn adopt_memory(
        &self,
        raw: *mut c_void,
        code: u32,
        name: &str,
    ) -> Result<Handle<kind::Memory>> {
        // SAFETY: the caller's promise.
        let memory = unsafe { self.adopt(raw, sys::CL_MEM_CONTEXT, "memory")? };
        match memory.info::<u32>(sys::CL_MEM_TYPE)? {
            found if found == code => Ok(memory),
            found => Err(Error::invalid_input(format_args!(
                "the memory to adopt is no `{name}`: its CL_MEM_TYPE is {found:#X}, not {code:#X}"
            ))),
        }
    }
}

pub(super) fn property_list(platform: PlatformId, others: &[[isize; 2]]) -> Vec<isize> {
    let own = [sys::CL_CONTEXT_PLATFORM, platform.raw().expose_provenance() as isize];
    [&own, others.as_flattened(), &[0]].concat()
}

/// The driver calls this on any thread and under its own locks, so the text is only kept.
unsafe extern "system" fn on_notice(
    text: *const c_char,
    _: *const c_void,
    _: usize,
    _: *mut c_void,
) {
    if !text.is_null() {
        // SAFETY: the driver passes a C string that lasts for this call.
        keep_notice(&unsafe { CStr::from_ptr(text) }.to_string_lossy());
    }
}
