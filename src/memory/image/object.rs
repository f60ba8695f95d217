//! Creating and adopting images.

#![allow(unsafe_code)]

use std::{ffi::c_void, fmt, marker::PhantomData};

use super::{
    Dim1, Dim1Array, Dim2, Dim2Array, Dim3, ImageFormat, ImageKind, Pixel, description,
    kind::padded, supported,
};
use crate::{
    context::Context,
    error::{Error, Result},
    ffi::{Handle, kind, sys},
    queue::Queue,
    runtime::{KernelAccess, Reservation, Resource},
};

/// Pixels of type `P` in a device's memory, laid out for sampling. Use its aliases,
/// [`Image1d`](crate::Image1d), [`Image2d`](crate::Image2d), [`Image3d`](crate::Image3d) and so on.
///
/// Like a [`Buffer`](crate::Buffer), it is initialised when created, has one owner, and is ordered by
/// its borrows. A `read_only` parameter takes `&image`; the others take `&mut image`.
///
/// ```
/// use safecl::{Image2d, pixel::R};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let mut image = Image2d::<R<u8>>::from_slice(&queue, [3, 2], &[1, 2, 3, 4, 5, 6])?;
/// image.fill_rect(&queue, [1, 0], [1, 2], 0)?;
/// assert_eq!(image.to_vec(&queue)?, [1, 0, 3, 4, 0, 6]);
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct Image<P, K> {
    pub(super) memory: Handle<kind::Memory>,
    pub(super) shape: [usize; 3],
    pub(super) resource: Resource,
    _reservation: Option<Reservation>,
    types: PhantomData<(P, K)>,
}

/// A row of pixels. Kernels take it as `image1d_t`.
pub type Image1d<P> = Image<P, Dim1>;

/// Rows of pixels, of size `[width, layers]`. Kernels take it as `image1d_array_t`.
pub type Image1dArray<P> = Image<P, Dim1Array>;

/// A picture of size `[width, height]`. Kernels take it as `image2d_t`.
pub type Image2d<P> = Image<P, Dim2>;

/// Pictures of size `[width, height, layers]`. Kernels take it as `image2d_array_t`.
pub type Image2dArray<P> = Image<P, Dim2Array>;

/// A volume of size `[width, height, depth]`. Kernels take it as `image3d_t`.
pub type Image3d<P> = Image<P, Dim3>;

assert_send_sync!(Image2d<super::pixel::R<f32>>);

impl<P: Pixel, K: ImageKind> Image<P, K> {
    /// An image with a copy of `pixels`, in which x runs fastest.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if a device of the context lacks images, this format or this size.
    #[doc(alias = "clCreateImage")]
    pub fn from_slice(queue: &Queue, size: K::Size, pixels: &[P::Value]) -> Result<Self> {
        Self::create(queue, size, |image| image.write(queue, pixels))
    }

    /// An image whose bytes are all 0.
    pub fn zeroed(queue: &Queue, size: K::Size) -> Result<Self> {
        Self::filled(queue, size, bytemuck::Zeroable::zeroed())
    }

    /// An image with `value` in every pixel.
    pub fn filled(queue: &Queue, size: K::Size, value: P::Value) -> Result<Self> {
        Self::create(queue, size, |image| image.fill(queue, value))
    }

    /// `initialise` must write every pixel.
    fn create(
        queue: &Queue,
        size: K::Size,
        initialise: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        let context = queue.context();
        let access = description::check::<P, K>(context, size)?;
        let shape = padded(size, 1);
        let pixel = size_of::<P::Value>() as u128;
        let bytes = shape.iter().fold(pixel, |bytes, &extent| bytes.saturating_mul(extent as u128));
        Reservation::make(&context.0, bytes, |reservation| {
            let memory = description::create::<P, K>(context, size, access, None)?;
            let mut image = Self::new(context, memory, shape, access, Some(reservation));
            // A lazy driver only finds out now whether there is room.
            initialise(&mut image).map(|()| image)
        })
    }

    /// An image of the initialised memory that `create` makes for its format and extents.
    pub(crate) fn with_memory(
        context: &Context,
        size: K::Size,
        create: impl FnOnce([u32; 2], [usize; 4]) -> Result<Handle<kind::Memory>>,
    ) -> Result<Self> {
        let access = description::check::<P, K>(context, size)?;
        let (format, extents) = description::layout::<P, K>(size);
        Ok(Self::new(context, create(format, extents)?, padded(size, 1), access, None))
    }

    fn new(
        context: &Context,
        memory: Handle<kind::Memory>,
        shape: [usize; 3],
        access: KernelAccess,
        reservation: Option<Reservation>,
    ) -> Self {
        let mut resource = Resource::new(&context.0, "image");
        resource.kernel_access = access;
        Self { memory, shape, resource, _reservation: reservation, types: PhantomData }
    }

    /// Takes a new reference to an image that other code made. Its context, kind and format are
    /// checked.
    ///
    /// # Safety
    ///
    /// `raw` must be a live `cl_mem` with initialised pixels and no command pending, which no other
    /// `Image` or `Buffer` shares. From now on, other code may use it only within
    /// [`Queue::run_foreign`].
    #[doc(alias = "clGetImageInfo")]
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        let memory = unsafe { context.0.handle.adopt_memory(raw, K::CODE, K::NAME)? };
        let format: [u8; 8] = memory.image_info(sys::CL_IMAGE_FORMAT)?;
        let format = ImageFormat::from_codes(bytemuck::cast(format));
        if format != P::FORMAT {
            return Err(Error::invalid_input(format_args!(
                "the image has the format {format}, not {}",
                P::FORMAT
            )));
        }
        let mut shape = [1; 3];
        for (extent, &(query, _)) in shape.iter_mut().zip(K::AXES) {
            *extent = memory.image_info(query)?;
        }
        // The driver has made the image, so it has the format even if it does not list it.
        let mut access =
            supported::kernel_access::<K>(context, format)?.unwrap_or(KernelAccess::ALL);
        let flags: u64 = memory.info(sys::CL_MEM_FLAGS)?;
        access.read_only &= flags & sys::CL_MEM_WRITE_ONLY == 0;
        access.write_only &= flags & sys::CL_MEM_READ_ONLY == 0;
        access.read_write &= access.read_only && access.write_only;
        Ok(Self::new(context, memory, shape, access, None))
    }

    /// The size in pixels.
    pub fn size(&self) -> K::Size {
        K::narrow(self.shape)
    }

    /// The number of pixels.
    #[inline]
    pub fn pixel_count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The context that the image lives in.
    pub fn context(&self) -> Context {
        Context(self.resource.context.clone())
    }

    #[inline]
    pub(crate) fn memory(&self) -> &Handle<kind::Memory> {
        &self.memory
    }

    #[inline]
    pub(crate) fn resource(&self) -> &Resource {
        &self.resource
    }

    /// The `cl_mem`, valid while `self` lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.memory.raw()
    }
}

impl<P, K> Drop for Image<P, K> {
    fn drop(&mut self) {
        // A failure has been logged, and the memory is released either way.
        let _ = self.resource.unmap();
    }
}

impl<P: Pixel, K: ImageKind> fmt::Debug for Image<P, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}<{}>({:?})", K::NAME, P::FORMAT, self.size())
    }
}
