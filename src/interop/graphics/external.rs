//! Importing memory and semaphores that Vulkan or another API has exported.

use std::fmt;
#[cfg(unix)]
use std::os::fd::{AsRawFd, OwnedFd};
#[cfg(windows)]
use std::os::windows::io::{AsRawHandle, OwnedHandle};

use super::shared::Shared;
use crate::{
    context::Context,
    element::Element,
    error::{Error, Result},
    ffi::{GraphicsApi, SemaphoreHandle, sys},
    memory::{
        Buffer,
        image::{Image, ImageKind, Pixel},
    },
    queue::Queue,
    runtime::Allocation,
};

/// The operating system's handle to memory or a semaphore that another API has exported.
#[derive(Debug)]
#[non_exhaustive]
pub enum ExternalHandle {
    /// From `vkGetMemoryFdKHR` or `vkGetSemaphoreFdKHR`, with the type `OPAQUE_FD`.
    #[cfg(unix)]
    OpaqueFd(OwnedFd),
    /// A Linux `dma_buf`, which can only be memory.
    #[cfg(unix)]
    DmaBuf(OwnedFd),
    /// From `vkGetMemoryWin32HandleKHR` or `vkGetSemaphoreWin32HandleKHR`, with the type
    /// `OPAQUE_WIN32`.
    #[cfg(windows)]
    OpaqueWin32(OwnedHandle),
}

/// An extension, and its name for a type of handle.
type HandleType = (&'static str, u32);

impl ExternalHandle {
    fn memory_type(&self) -> HandleType {
        match self {
            #[cfg(unix)]
            Self::OpaqueFd(_) => {
                ("cl_khr_external_memory_opaque_fd", sys::CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR)
            }
            #[cfg(unix)]
            Self::DmaBuf(_) => {
                ("cl_khr_external_memory_dma_buf", sys::CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR)
            }
            #[cfg(windows)]
            Self::OpaqueWin32(_) => {
                ("cl_khr_external_memory_win32", sys::CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR)
            }
        }
    }

    fn semaphore_type(&self) -> Result<HandleType> {
        match self {
            #[cfg(unix)]
            Self::OpaqueFd(_) => {
                Ok(("cl_khr_external_semaphore_opaque_fd", sys::CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR))
            }
            #[cfg(unix)]
            Self::DmaBuf(_) => Err(Error::invalid_input("a `dma_buf` cannot be a semaphore")),
            #[cfg(windows)]
            Self::OpaqueWin32(_) => {
                Ok(("cl_khr_external_semaphore_win32", sys::CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR))
            }
        }
    }

    /// Gives `create` the handle as a property, if the context's devices take its type.
    fn import<R>(
        self,
        context: &Context,
        (extension, code): HandleType,
        create: impl FnOnce([u64; 2]) -> Result<R>,
    ) -> Result<R> {
        context.require_extension("importing from another API", &[extension])?;
        match self {
            #[cfg(unix)]
            Self::OpaqueFd(fd) | Self::DmaBuf(fd) => {
                // A driver that accepts a file descriptor owns it.
                create([code.into(), fd.as_raw_fd() as u64]).inspect(|_| std::mem::forget(fd))
            }
            #[cfg(windows)]
            Self::OpaqueWin32(handle) => create([code.into(), handle.as_raw_handle() as u64]),
        }
    }

    /// Gives `create` the whole list of properties for importing memory to the context's devices.
    fn import_memory<R>(
        self,
        context: &Context,
        create: impl FnOnce(&[u64]) -> Result<R>,
    ) -> Result<R> {
        let devices = context.devices().iter().map(|device| device.as_raw() as u64);
        let handle_type = self.memory_type();
        self.import(context, handle_type, |handle| {
            let start = handle.into_iter().chain([sys::CL_MEM_DEVICE_HANDLE_LIST_KHR]);
            let end = [sys::CL_MEM_DEVICE_HANDLE_LIST_END_KHR, 0];
            create(&Vec::from_iter(start.chain(devices).chain(end)))
        })
    }
}

fn graphics_api(context: &Context) -> Result<GraphicsApi> {
    GraphicsApi::of(context.device().platform().id)
}

impl<T: Element> Shared<Buffer<T>> {
    /// Imports an allocation of `bytes` bytes, as a buffer of its first `len` elements.
    ///
    /// # Safety
    ///
    /// `handle` must be that of such an allocation on the context's devices, as their
    /// [UUIDs](crate::Device::uuid) tell. The [contract](Shared#the-contract) of `Shared` holds.
    #[doc(alias = "clCreateBufferWithProperties")]
    pub unsafe fn import_buffer(
        context: &Context,
        handle: ExternalHandle,
        bytes: usize,
        len: usize,
    ) -> Result<Self> {
        if len == 0 || len > bytes / size_of::<T>() {
            return Err(Error::invalid_input(format_args!(
                "{bytes} imported bytes cannot be a buffer of {len} elements of `{}`",
                T::TYPE
            )));
        }
        let api = graphics_api(context)?;
        // SAFETY: the caller vouches for the handle and the contents, and the elements fit.
        let buffer = unsafe {
            let import = |properties: &[u64]| context.0.handle.import_buffer(properties, bytes);
            let memory = handle.import_memory(context, import)?;
            Buffer::from_allocation(Allocation::adopt(&context.0, memory), len)
        };
        Ok(Self::new(buffer, Some(api)))
    }
}

impl<P: Pixel, K: ImageKind> Shared<Image<P, K>> {
    /// Imports the memory of an image.
    ///
    /// # Safety
    ///
    /// `handle` must be that of an image of this kind, format and size on the context's devices, in
    /// a layout that their driver expects. The [contract](Shared#the-contract) of `Shared` holds.
    #[doc(alias = "clCreateImageWithProperties")]
    pub unsafe fn import_image(
        context: &Context,
        handle: ExternalHandle,
        size: K::Size,
    ) -> Result<Self> {
        let api = graphics_api(context)?;
        let image = Image::with_memory(context, size, |format, extents| {
            // SAFETY: the caller vouches for the handle and the contents.
            handle.import_memory(context, |properties| unsafe {
                context.0.handle.import_image(properties, format, K::CODE, extents)
            })
        })?;
        Ok(Self::new(image, Some(api)))
    }
}

/// A binary semaphore of another API, with which [`Shared`] memory changes hands while the host goes
/// on.
///
/// ```no_run
/// use safecl::{Buffer, Queue, interop::{Semaphore, Shared}};
///
/// fn step(queue: &Queue, frame: &mut Shared<Buffer<u32>>, drawn: &Semaphore, computed: &Semaphore)
/// -> safecl::Result<()> {
///     let mut frame = frame.acquire_after(queue, drawn)?;
///     frame.fill(queue, 0xFF00_00FF)?;
///     frame.release_and_signal(computed)
/// }
/// ```
#[doc(alias = "cl_semaphore_khr")]
pub struct Semaphore {
    pub(super) handle: SemaphoreHandle,
    context: Context,
}

assert_send_sync!(Semaphore, Shared<Buffer<f32>>);

impl Semaphore {
    /// Imports a semaphore.
    ///
    /// # Safety
    ///
    /// `handle` must be that of a binary semaphore on the context's device. Signals and waits must
    /// alternate, and each wait must be for a signal that has been submitted.
    #[doc(alias = "clCreateSemaphoreWithPropertiesKHR")]
    pub unsafe fn import(context: &Context, handle: ExternalHandle) -> Result<Self> {
        let (api, handle_type) = (graphics_api(context)?, handle.semaphore_type()?);
        // SAFETY: the caller vouches for the handle.
        let import = |handle| unsafe { api.import_semaphore(&context.0.handle, handle) };
        Ok(Self { handle: handle.import(context, handle_type, import)?, context: context.clone() })
    }

    pub(super) fn check_context(&self, queue: &Queue) -> Result<()> {
        if self.context == *queue.context() {
            Ok(())
        } else {
            Err(Error::WrongContext("semaphore"))
        }
    }
}

impl fmt::Debug for Semaphore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Semaphore").finish_non_exhaustive()
    }
}
