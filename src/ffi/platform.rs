//! The calls on platforms.

use std::{
    ffi::{CStr, c_void},
    ptr::NonNull,
};

use super::{Api, Calls, InfoValue, Raw, check_not_null, list, load, query};
use crate::error::Result;

/// A `cl_platform_id`, which lives as long as the process.
#[derive(Clone, Copy)]
pub(crate) struct PlatformId {
    pub(super) api: &'static Api,
    pub(super) raw: Raw,
}

impl PlatformId {
    /// The platforms of `api`; there may be none.
    pub(crate) fn all(api: &'static Api) -> Result<Vec<Self>> {
        // SAFETY: `list` passes room for `capacity` handles.
        let listed =
            list(|capacity, ids, count| unsafe { api.clGetPlatformIDs(capacity, ids, count) })?;
        Ok(listed.into_iter().map(|raw| Self { api, raw }).collect())
    }

    /// # Safety
    ///
    /// `raw` must be null or a platform of the system's OpenCL library.
    pub(crate) unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        check_not_null(raw, "platform")?;
        Ok(Self { api: load()?, raw: Raw(raw) })
    }

    /// The same platform, on whose objects `calls` are made one at a time.
    pub(crate) fn serialized(self, calls: Calls) -> Self {
        Self { api: self.api.serialized(calls), ..self }
    }

    pub(crate) fn raw(self) -> *mut c_void {
        self.raw.0
    }

    pub(crate) fn info<T: InfoValue>(self, name: u32) -> Result<T> {
        // SAFETY: the platform is alive, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api.clGetPlatformInfo(self.raw(), name, size, value, needed)
        })
    }

    /// Needs OpenCL 1.2.
    pub(crate) fn extension_function(self, name: &CStr) -> Result<Option<NonNull<c_void>>> {
        // SAFETY: the platform is alive, and the name ends in NUL.
        unsafe { self.api.clGetExtensionFunctionAddressForPlatform(self.raw(), name.as_ptr()) }
            .map(NonNull::new)
    }
}
