//! Images that are made of buffers.

use std::{ffi::c_void, fmt};

use super::{Dim1Buffer, Pixel, description};
use crate::{
    error::{Refused, Result},
    ffi::{Handle, kind},
    memory::{Buffer, Sink, ViewMut, sealed::Source as _},
    runtime::{Resource, Retained},
};

/// A [`Buffer`] that kernels take as an `image1d_buffer_t`, with no copy. It can be far longer than
/// an [`Image1d`](crate::Image1d), but takes no sampler. The host uses it as a buffer.
///
/// ```
/// use safecl::{Buffer, Image1dBuffer, pixel::{Rgba, Unorm8}};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let pixels = Buffer::from_slice(&queue, &[[0, 0, 0, 255], [255; 4]])?;
/// let image = Image1dBuffer::<Rgba<Unorm8>>::new(pixels)?;
/// assert_eq!(image.buffer().len(), 2);
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct Image1dBuffer<P: Pixel> {
    image: Retained<kind::Memory>,
    buffer: Buffer<P::Value>,
}

assert_send_sync!(Image1dBuffer<super::pixel::R<f32>>);

impl<P: Pixel> Image1dBuffer<P> {
    /// An image whose pixels are the elements of `buffer`.
    ///
    /// # Errors
    ///
    /// If a device lacks this format or this length, the error hands back the buffer.
    #[allow(clippy::result_large_err, reason = "the error hands back the buffer")]
    pub fn new(mut buffer: Buffer<P::Value>) -> Result<Self, Refused<Buffer<P::Value>>> {
        let (context, len) = (buffer.context(), buffer.len());
        let image = description::check::<P, Dim1Buffer>(&context, len).and_then(|access| {
            // The image may outlive the buffer, so the pool must not reuse the memory.
            buffer.allocation.expose();
            let memory = Some(buffer.allocation.memory());
            let image = description::create::<P, Dim1Buffer>(&context, len, access, memory)?;
            buffer.allocation.resource.kernel_access = access;
            Ok(Retained::new(&context.0, image))
        });
        match image {
            Ok(image) => Ok(Self { image, buffer }),
            Err(cause) => Err(Refused { cause, value: buffer }),
        }
    }

    /// The pixels, to read.
    pub fn buffer(&self) -> &Buffer<P::Value> {
        &self.buffer
    }

    /// The pixels, to write.
    pub fn buffer_mut(&mut self) -> ViewMut<'_, P::Value> {
        self.buffer.as_view_mut()
    }

    /// Gives the buffer back.
    pub fn into_buffer(self) -> Buffer<P::Value> {
        self.buffer
    }

    /// The image's `cl_mem`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.image.raw()
    }

    #[inline]
    pub(crate) fn memory(&self) -> &Handle<kind::Memory> {
        &self.image
    }

    #[inline]
    pub(crate) fn resource(&self) -> &Resource {
        &self.buffer.span().allocation.resource
    }
}

impl<P: Pixel> fmt::Debug for Image1dBuffer<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image1dBuffer<{}>({})", P::FORMAT, self.buffer.len())
    }
}
