//! Ownership of OpenCL objects.

use std::{fmt, marker::PhantomData};

use super::{
    Api, Raw,
    functions::Ptr,
    info::{InfoValue, query},
};
use crate::error::{Error, Result};

/// The functions of one type of OpenCL object.
pub(crate) trait Kind {
    const RETAIN: unsafe fn(&Api, Ptr) -> Result<()>;
    const RELEASE: unsafe fn(&Api, Ptr) -> Result<()>;
    const INFO: unsafe fn(&Api, Ptr, u32, usize, Ptr, *mut usize) -> Result<()>;
}

pub(crate) mod kind {
    use super::{Api, Kind, Ptr, Result};

    macro_rules! kinds {
        ($($kind:ident: $retain:ident, $release:ident, $info:ident;)+) => {$(
            pub(crate) enum $kind {}

            impl Kind for $kind {
                const RETAIN: unsafe fn(&Api, Ptr) -> Result<()> = Api::$retain;
                const RELEASE: unsafe fn(&Api, Ptr) -> Result<()> = Api::$release;
                const INFO: unsafe fn(&Api, Ptr, u32, usize, Ptr, *mut usize) -> Result<()> =
                    Api::$info;
            }
        )+};
    }

    kinds! {
        Device: clRetainDevice, clReleaseDevice, clGetDeviceInfo;
        Context: clRetainContext, clReleaseContext, clGetContextInfo;
        Queue: clRetainCommandQueue, clReleaseCommandQueue, clGetCommandQueueInfo;
        Memory: clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo;
        Sampler: clRetainSampler, clReleaseSampler, clGetSamplerInfo;
        Program: clRetainProgram, clReleaseProgram, clGetProgramInfo;
        Kernel: clRetainKernel, clReleaseKernel, clGetKernelInfo;
        Event: clRetainEvent, clReleaseEvent, clGetEventInfo;
    }
}

/// One reference to an OpenCL object, released on drop.
pub(crate) struct Handle<K: Kind> {
    api: &'static Api,
    raw: Raw,
    kind: PhantomData<K>,
}

impl<K: Kind> Handle<K> {
    /// # Safety
    ///
    /// `raw` must be an object of kind `K` from `api`, and the caller gives up one reference to it.
    #[inline]
    pub(super) unsafe fn own(api: &'static Api, raw: Ptr) -> Self {
        Self { api, raw: Raw(raw), kind: PhantomData }
    }

    /// Takes a new reference.
    ///
    /// # Safety
    ///
    /// `raw` must be a live object of kind `K` from `api`.
    pub(crate) unsafe fn retain(api: &'static Api, raw: Ptr) -> Result<Self> {
        // SAFETY: the object is live, and the reference that we own is the one just taken.
        unsafe { K::RETAIN(api, raw).map(|()| Self::own(api, raw)) }
    }

    #[inline]
    pub(crate) fn api(&self) -> &'static Api {
        self.api
    }

    #[inline]
    pub(crate) fn raw(&self) -> Ptr {
        self.raw.0
    }

    /// Asks the object's `clGet…Info` function.
    pub(crate) fn info<T: InfoValue>(&self, name: u32) -> Result<T> {
        // SAFETY: we hold a reference, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            K::INFO(self.api, self.raw(), name, size, value, needed)
        })
    }
}

impl<K: Kind> Drop for Handle<K> {
    fn drop(&mut self) {
        let (api, raw, release) = (self.api, self.raw, K::RELEASE);
        // SAFETY: this gives up the one reference that we own. A failure has been logged, and
        // there is nothing more to do about it.
        super::clean_up(move || drop(unsafe { release(api, { raw }.0) }));
    }
}

impl<K: Kind> fmt::Debug for Handle<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw().fmt(f)
    }
}

/// A failed C call gives null, which is the one bad handle that can be recognised.
pub(super) fn check_not_null(raw: Ptr, noun: &str) -> Result<()> {
    if raw.is_null() {
        return Err(Error::invalid_input(format_args!("the {noun} to adopt is null")));
    }
    Ok(())
}
