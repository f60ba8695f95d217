//! The extensions for sharing with graphics: `cl_khr_gl_sharing`, `cl_khr_external_memory` and
//! `cl_khr_external_semaphore`.

use std::{
    ffi::CStr,
    mem,
    ptr::{null, null_mut},
    sync::Arc,
};

use super::{
    Api, EnqueueArgs, Handle, PlatformId, Raw, context::property_list, functions::Ptr,
    image::describe, kind, query, sys,
};
use crate::error::Result;

type Context = Handle<kind::Context>;
type Memory = Handle<kind::Memory>;

/// A platform's functions, with those of these extensions, which loaders need not export.
#[derive(Clone)]
pub(crate) struct GraphicsApi(Arc<Api>);

/// An object of OpenGL, by its name there.
#[derive(Clone, Copy)]
pub(crate) enum GlObject {
    Buffer(u32),
    Texture { target: u32, level: i32, name: u32 },
    Renderbuffer(u32),
}

impl GraphicsApi {
    pub(crate) fn of(platform: PlatformId) -> Result<Self> {
        let mut table = platform.api.table;
        macro_rules! resolve {
            ($($name:ident),*) => {$(
                let name = concat!(stringify!($name), "\0").as_bytes();
                let name = CStr::from_bytes_with_nul(name).expect("it ends in its only NUL");
                if table.$name.is_none() {
                    // SAFETY: the extension gives the function the signature in the table.
                    #[allow(clippy::missing_transmute_annotations)]
                    let cast = |address| unsafe { mem::transmute(address) };
                    table.$name = platform.extension_function(name)?.map(cast);
                }
            )*};
        }
        resolve!(clGetGLContextInfoKHR, clCreateSemaphoreWithPropertiesKHR, clReleaseSemaphoreKHR);
        resolve!(clEnqueueWaitSemaphoresKHR, clEnqueueSignalSemaphoresKHR);
        resolve!(clEnqueueAcquireExternalMemObjectsKHR, clEnqueueReleaseExternalMemObjectsKHR);
        Ok(Self(Arc::new(Api::new(table))))
    }

    /// The device of `platform` that draws for an OpenGL context, if one does.
    ///
    /// # Safety
    ///
    /// `properties` must name a live OpenGL context.
    pub(crate) unsafe fn gl_device(
        &self,
        platform: PlatformId,
        properties: &[[isize; 2]],
    ) -> Result<Option<Raw>> {
        let (list, name) =
            (property_list(platform, properties), sys::CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR);
        // SAFETY: the caller's promise, and `query` passes room for `size` bytes.
        let devices: Vec<Raw> = query(|size, value, needed| unsafe {
            self.0.clGetGLContextInfoKHR(list.as_ptr(), name, size, value, needed)
        })?;
        Ok(devices.into_iter().find(|&device| device != Raw::NULL))
    }

    /// # Safety
    ///
    /// `handle` must be the type and the value of a handle to a binary semaphore.
    pub(crate) unsafe fn import_semaphore(
        &self,
        context: &Context,
        [handle_type, handle]: [u64; 2],
    ) -> Result<SemaphoreHandle> {
        let (name, binary) = (sys::CL_SEMAPHORE_TYPE_KHR, sys::CL_SEMAPHORE_TYPE_BINARY_KHR);
        let properties = [name.into(), binary.into(), handle_type, handle, 0];
        // SAFETY: the caller's promise, and the list ends in 0.
        let raw = unsafe {
            self.0.clCreateSemaphoreWithPropertiesKHR(context.raw(), properties.as_ptr())?
        };
        Ok(SemaphoreHandle { api: self.clone(), raw: Raw(raw) })
    }
}

/// One reference to a `cl_semaphore_khr`.
pub(crate) struct SemaphoreHandle {
    api: GraphicsApi,
    raw: Raw,
}

impl Drop for SemaphoreHandle {
    fn drop(&mut self) {
        let (api, raw) = (self.api.clone(), self.raw);
        // SAFETY: this gives up our one reference. A failure has been logged.
        super::clean_up(move || drop(unsafe { api.0.clReleaseSemaphoreKHR({ raw }.0) }));
    }
}

impl Context {
    /// # Safety
    ///
    /// The object must be alive in the OpenGL context that this one shares with.
    pub(crate) unsafe fn share_gl(&self, object: GlObject) -> Result<Memory> {
        let (api, context, flags) = (self.api(), self.raw(), sys::CL_MEM_READ_WRITE);
        // SAFETY: the caller's promise, and the new reference is ours.
        unsafe {
            let raw = match object {
                GlObject::Buffer(name) => api.clCreateFromGLBuffer(context, flags, name),
                GlObject::Texture { target, level, name } => {
                    api.clCreateFromGLTexture(context, flags, target, level, name)
                }
                GlObject::Renderbuffer(name) => {
                    api.clCreateFromGLRenderbuffer(context, flags, name)
                }
            };
            Ok(Handle::own(api, raw?))
        }
    }

    /// # Safety
    ///
    /// `properties` must end in 0, and name external memory of at least `bytes`.
    pub(crate) unsafe fn import_buffer(&self, properties: &[u64], bytes: usize) -> Result<Memory> {
        let (api, list, flags) = (self.api(), properties.as_ptr(), sys::CL_MEM_READ_WRITE);
        // SAFETY: the caller's promise, and the new reference is ours.
        unsafe {
            let raw =
                api.clCreateBufferWithProperties(self.raw(), list, flags, bytes, null_mut())?;
            Ok(Handle::own(api, raw))
        }
    }

    /// # Safety
    ///
    /// `properties` must end in 0, and name external memory that holds such an image.
    pub(crate) unsafe fn import_image(
        &self,
        properties: &[u64],
        format: [u32; 2],
        kind: u32,
        size: [usize; 4],
    ) -> Result<Memory> {
        let (api, list, flags) = (self.api(), properties.as_ptr(), sys::CL_MEM_READ_WRITE);
        let (format, shape) = describe(format, kind, size, None);
        // SAFETY: the caller's promise, and the new reference is ours.
        unsafe {
            let raw = api.clCreateImageWithProperties(
                self.raw(),
                list,
                flags,
                &format,
                &shape,
                null_mut(),
            );
            Ok(Handle::own(api, raw?))
        }
    }
}

/// The functions that acquire or release memory.
type HandOver = unsafe fn(&Api, Ptr, u32, *const Ptr, u32, *const Ptr, *mut Ptr) -> Result<()>;

impl EnqueueArgs<'_> {
    /// Acquires or releases memory of OpenGL, or with `external`, imported memory. The driver
    /// refuses any other.
    pub(crate) fn hand_over(
        self,
        external: Option<&GraphicsApi>,
        memory: &Memory,
        acquires: bool,
    ) -> Result<()> {
        let function: HandOver = match (external, acquires) {
            (None, true) => Api::clEnqueueAcquireGLObjects,
            (None, false) => Api::clEnqueueReleaseGLObjects,
            (Some(_), true) => Api::clEnqueueAcquireExternalMemObjectsKHR,
            (Some(_), false) => Api::clEnqueueReleaseExternalMemObjectsKHR,
        };
        // SAFETY: the one object is alive, and the function gets the event's out-parameter.
        unsafe {
            self.call(|own, queue, count, list, event| {
                let api = external.map_or(own, |api| &api.0);
                function(api, queue, 1, &memory.raw(), count, list, event)
            })
        }
    }

    /// Signals a semaphore, or waits for it.
    pub(crate) fn use_semaphore(self, semaphore: &SemaphoreHandle, signals: bool) -> Result<()> {
        let (api, raw) = (&semaphore.api.0, semaphore.raw.0);
        let function = if signals {
            Api::clEnqueueSignalSemaphoresKHR
        } else {
            Api::clEnqueueWaitSemaphoresKHR
        };
        // SAFETY: the semaphore is alive, and being binary it has no payload. The function gets the
        // event's out-parameter.
        unsafe {
            self.call(|_, queue, count, list, event| {
                function(api, queue, 1, &raw, null(), count, list, event)
            })
        }
    }
}
