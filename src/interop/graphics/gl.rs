//! Sharing with OpenGL. No driver that the tests run on offers it, so only the calls and their order
//! are tested.

use std::ffi::c_void;

use super::shared::Shared;
use crate::{
    context::Context,
    device::Device,
    element::Element,
    error::{Error, Result},
    ffi::{GlObject, GraphicsApi, Handle, kind, sys},
    memory::{
        Buffer,
        image::{Dim2, Image, ImageKind, Pixel},
    },
    runtime::ContextState,
};

const OPERATION: &str = "sharing with OpenGL";
const EXTENSIONS: [&str; 2] = ["cl_khr_gl_sharing", "cl_APPLE_gl_sharing"];
const CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE: isize = 0x1000_0000;

/// An OpenGL context, by the handles of its window system.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum GlContext {
    /// An `EGLDisplay` and an `EGLContext`.
    Egl { display: *mut c_void, context: *mut c_void },
    /// X11's `Display*` and a `GLXContext`.
    Glx { display: *mut c_void, context: *mut c_void },
    /// An `HDC` and an `HGLRC`, on Windows.
    Wgl { device_context: *mut c_void, context: *mut c_void },
    /// The `CGLShareGroupObj` of a context, on macOS.
    Cgl { share_group: *mut c_void },
}

impl GlContext {
    fn properties(self) -> Vec<[isize; 2]> {
        let property = |name, handle: *mut c_void| [name, handle.expose_provenance() as isize];
        let (name, display, context) = match self {
            Self::Egl { display, context } => (sys::CL_EGL_DISPLAY_KHR, display, context),
            Self::Glx { display, context } => (sys::CL_GLX_DISPLAY_KHR, display, context),
            Self::Wgl { device_context, context } => (sys::CL_WGL_HDC_KHR, device_context, context),
            Self::Cgl { share_group } => {
                return vec![property(CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE, share_group)];
            }
        };
        vec![property(sys::CL_GL_CONTEXT_KHR, context), property(name, display)]
    }

    /// Whether `device` is the one that draws for this context. Apple's driver is not asked, and
    /// none of its devices is.
    ///
    /// # Safety
    ///
    /// The handles must be those of a live OpenGL context.
    #[doc(alias = "clGetGLContextInfoKHR")]
    pub unsafe fn runs_on(self, device: &Device) -> Result<bool> {
        if !device.has_extension(EXTENSIONS[0]) {
            return Ok(false);
        }
        let platform = device.platform().id;
        // SAFETY: the caller vouches for the handles.
        match unsafe { GraphicsApi::of(platform)?.gl_device(platform, &self.properties()) } {
            // The context is another vendor's.
            Err(Error::Call { status, .. })
                if status.code() == sys::CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR =>
            {
                Ok(false)
            }
            found => Ok(found?.is_some_and(|found| found.0 == device.as_raw())),
        }
    }
}

impl Context {
    /// A context that can use the buffers, textures and renderbuffers of `gl`, as [`Shared`] memory.
    /// [`GlContext::runs_on`] finds the device.
    ///
    /// ```no_run
    /// use safecl::{Buffer, Context, Device, Queue, interop::{GlContext, Shared}};
    ///
    /// # let (display, context, vertex_buffer) = (std::ptr::null_mut(), std::ptr::null_mut(), 1);
    /// let gl = GlContext::Egl { display, context };
    /// // SAFETY: the OpenGL objects outlive these, and `glFinish` comes before each `acquire`.
    /// let context = unsafe { Context::sharing_with_gl(&Device::best()?, gl)? };
    /// let mut vertices = unsafe { Shared::<Buffer<f32>>::from_gl_buffer(&context, vertex_buffer)? };
    ///
    /// let queue = Queue::new(&context)?;
    /// vertices.acquire(&queue)?.fill(&queue, 0.0)?;
    /// # Ok::<(), safecl::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// The handles must be those of an OpenGL context that outlives this one and all that is made in
    /// it.
    pub unsafe fn sharing_with_gl(device: &Device, gl: GlContext) -> Result<Self> {
        device.require_extension(OPERATION, &EXTENSIONS)?;
        device.require_version("computing", crate::Version::V1_2)?;
        // SAFETY: the caller vouches for the handles.
        let create = |platform| unsafe {
            Handle::create_context_with(platform, &[device.id()], &gl.properties())
        };
        ContextState::new(vec![device.clone()], create).map(Self)
    }
}

/// # Safety
///
/// As for the functions below.
unsafe fn share(context: &Context, object: GlObject) -> Result<Handle<kind::Memory>> {
    context.require_extension(OPERATION, &EXTENSIONS)?;
    // SAFETY: the caller's promise.
    unsafe { context.0.handle.share_gl(object) }
}

impl<T: Element> Shared<Buffer<T>> {
    /// All the whole elements of the OpenGL buffer `name`.
    ///
    /// # Safety
    ///
    /// The buffer must keep its storage while this lives. The [contract](Shared#the-contract) of
    /// `Shared` holds.
    #[doc(alias = "clCreateFromGLBuffer")]
    pub unsafe fn from_gl_buffer(context: &Context, name: u32) -> Result<Self> {
        // SAFETY: the caller's promise.
        let memory = unsafe { share(context, GlObject::Buffer(name))? };
        let bytes: usize = memory.info(sys::CL_MEM_SIZE)?;
        if bytes < size_of::<T>() {
            return Err(Error::invalid_input(format_args!(
                "the OpenGL buffer's {bytes} bytes are too few for an element of `{}`",
                T::TYPE
            )));
        }
        // SAFETY: the handle is alive, and the caller vouches for the contents.
        let buffer = unsafe { Buffer::from_raw(context, memory.raw(), bytes / size_of::<T>())? };
        Ok(Self::new(buffer, None))
    }
}

impl<P: Pixel, K: ImageKind> Shared<Image<P, K>> {
    /// A mipmap level of the OpenGL texture `name`, whose `target` is `GL_TEXTURE_2D` or the like.
    /// Its kind and format are checked.
    ///
    /// # Safety
    ///
    /// The texture must keep its storage while this lives. The [contract](Shared#the-contract) of
    /// `Shared` holds.
    #[doc(alias = "clCreateFromGLTexture")]
    pub unsafe fn from_gl_texture(
        context: &Context,
        target: u32,
        level: i32,
        name: u32,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_gl(context, GlObject::Texture { target, level, name }) }
    }

    unsafe fn from_gl(context: &Context, object: GlObject) -> Result<Self> {
        // SAFETY: the callers' promise, and the handle is alive.
        let image = unsafe { Image::from_raw(context, share(context, object)?.raw())? };
        Ok(Self::new(image, None))
    }
}

impl<P: Pixel> Shared<Image<P, Dim2>> {
    /// The OpenGL renderbuffer `name`. Its format is checked.
    ///
    /// # Safety
    ///
    /// The renderbuffer must keep its storage while this lives. The
    /// [contract](Shared#the-contract) of `Shared` holds.
    #[doc(alias = "clCreateFromGLRenderbuffer")]
    pub unsafe fn from_gl_renderbuffer(context: &Context, name: u32) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_gl(context, GlObject::Renderbuffer(name)) }
    }
}
