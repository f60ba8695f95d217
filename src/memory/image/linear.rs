//! Images that are made of buffers.

use std::{ffi::c_void, fmt};

use super::{Dim1Buffer, Dim2, ImageKind, Pixel, description};
use crate::{
    context::Context,
    error::{Error, Refused, Requirement, Result},
    ffi::{Handle, kind, sys},
    memory::{Buffer, Sink, ViewMut, Window, sealed::Source as _},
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

assert_send_sync!(Image1dBuffer<super::pixel::R<f32>>, Image2dBuffer<super::pixel::R<f32>>);

impl<P: Pixel> Image1dBuffer<P> {
    /// An image whose pixels are the elements of `buffer`.
    ///
    /// # Errors
    ///
    /// If a device lacks this format or this length, the error hands back the buffer.
    #[allow(clippy::result_large_err, reason = "the error hands back the buffer")]
    pub fn new(mut buffer: Buffer<P::Value>) -> Result<Self, Refused<Buffer<P::Value>>> {
        let len = buffer.len();
        match create::<P, Dim1Buffer>(&mut buffer, len, 0) {
            Ok(image) => Ok(Self { image, buffer }),
            Err(cause) => Err(Refused { cause, value: buffer }),
        }
    }
}

/// A [`Buffer`] that kernels take as an `image2d_t`, with no copy. The host uses it as a buffer.
///
/// ```
/// use safecl::{Buffer, Image2dBuffer, pixel::R};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// if queue.device().has_extension("cl_khr_image2d_from_buffer") {
///     let pitch = Image2dBuffer::<R<f32>>::pitch_for(queue.context(), 100)?;
///     let image = Image2dBuffer::<R<f32>>::new(Buffer::zeroed(&queue, pitch * 50)?, [100, 50], pitch)?;
///     assert_eq!(image.size(), [100, 50]);
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct Image2dBuffer<P: Pixel> {
    image: Retained<kind::Memory>,
    buffer: Buffer<P::Value>,
    size: [usize; 2],
}

impl<P: Pixel> Image2dBuffer<P> {
    /// An image of `size` whose rows start `pitch` elements apart in `buffer`. The pitch must be
    /// one that [`pitch_for`](Self::pitch_for) can give.
    ///
    /// # Errors
    ///
    /// If the size or the pitch does not fit the buffer or a device, the error hands back the buffer.
    #[allow(clippy::result_large_err, reason = "the error hands back the buffer")]
    #[doc(alias = "cl_khr_image2d_from_buffer")]
    pub fn new(
        mut buffer: Buffer<P::Value>,
        size: [usize; 2],
        pitch: usize,
    ) -> Result<Self, Refused<Buffer<P::Value>>> {
        let image = Self::pitch_for(&buffer.context(), pitch).and_then(|aligned| {
            if aligned != pitch {
                return Err(Error::invalid_input(format_args!(
                    "an image's rows cannot be {pitch} pixels apart on this device; {aligned} would do"
                )));
            }
            let (rows, bytes) = (Window::new([pitch, size[1]]), buffer.span().bytes);
            rows.layout::<P::Value>("buffer", 0, bytes, [size[0], size[1], 1])?;
            create::<P, Dim2>(&mut buffer, size, pitch.saturating_mul(size_of::<P::Value>()))
        });
        match image {
            Ok(image) => Ok(Self { image, buffer, size }),
            Err(cause) => Err(Refused { cause, value: buffer }),
        }
    }

    /// The least pitch, in pixels, that the context's devices take for rows of this width. Needs
    /// the extension `cl_khr_image2d_from_buffer`.
    pub fn pitch_for(context: &Context, width: usize) -> Result<usize> {
        const EXTENSION: &str = "cl_khr_image2d_from_buffer";
        context.devices().iter().try_fold(width, |pitch, device| {
            if !device.has_extension(EXTENSION) {
                let missing = Requirement::Feature(format!("the extension {EXTENSION}"));
                return Err(device.unsupported("Image2dBuffer", missing));
            }
            // A power of two, so an earlier device's multiple stays one.
            let alignment: u32 = device.info(sys::CL_DEVICE_IMAGE_PITCH_ALIGNMENT)?;
            Ok(pitch.checked_next_multiple_of(alignment as usize).unwrap_or(pitch))
        })
    }

    /// The size in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }
}

/// `row_pitch` is in bytes, and 0 for a single row.
fn create<P: Pixel, K: ImageKind>(
    buffer: &mut Buffer<P::Value>,
    size: K::Size,
    row_pitch: usize,
) -> Result<Retained<kind::Memory>> {
    let context = buffer.context();
    let access = description::check::<P, K>(&context, size)?;
    // The image may outlive the buffer, so the pool must not reuse the memory.
    buffer.allocation.expose();
    let memory = Some((buffer.allocation.memory(), row_pitch));
    let image = description::create::<P, K>(&context, size, access, memory)?;
    buffer.allocation.resource.kernel_access = access;
    Ok(Retained::new(&context.0, image))
}

macro_rules! shared_methods {
    ($($image:ident),+) => {$(
        impl<P: Pixel> $image<P> {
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

        impl<P: Pixel> fmt::Debug for $image<P> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>({})", stringify!($image), P::FORMAT, self.buffer.len())
            }
        }
    )+};
}

shared_methods!(Image1dBuffer, Image2dBuffer);
