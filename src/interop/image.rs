//! To and from the `image` crate's `ImageBuffer`.

use std::ops::Deref;

use image::{ImageBuffer, Luma, LumaA, Primitive};

use crate::{
    error::{Error, Result},
    memory::image::{
        Image2d, Pixel,
        pixel::{Channel, Luminance, R, Rg, Rgba, Srgba},
    },
    queue::Queue,
};

/// A [`Pixel`] with the layout of one of the `image` crate's: [`R`] and [`Luminance`] are `Luma`,
/// [`Rg`] is `LumaA`, and [`Rgba`] and [`Srgba`] are `Rgba`.
///
/// OpenCL has no pixel of three bytes, so convert such an image with `to_rgba8` first.
pub trait ImagePixel: Pixel {
    /// The type of a channel.
    type Subpixel: Primitive + bytemuck::Pod;
    /// The `image` crate's pixel.
    type Counterpart: image::Pixel<Subpixel = Self::Subpixel>;
}

macro_rules! counterparts {
    ($($pixel:ident = $($counterpart:ident)::+),+) => {$(
        impl<C: Channel> ImagePixel for $pixel<C>
        where
            C::Value: Primitive,
            $($counterpart)::+<C::Value>: image::Pixel<Subpixel = C::Value>,
        {
            type Subpixel = C::Value;
            type Counterpart = $($counterpart)::+<C::Value>;
        }
    )+};
}

counterparts!(R = Luma, Luminance = Luma, Rg = LumaA, Rgba = image::Rgba);

impl ImagePixel for Srgba {
    type Subpixel = u8;
    type Counterpart = image::Rgba<u8>;
}

impl<P: ImagePixel> Image2d<P> {
    /// An image with a copy of `picture`.
    ///
    /// ```
    /// use safecl::{Image2d, pixel::{Rgba, Unorm8}};
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    ///
    /// let picture = image::RgbaImage::from_pixel(3, 2, image::Rgba([1, 2, 3, 4]));
    /// let on_device = Image2d::<Rgba<Unorm8>>::from_image(&queue, &picture)?;
    /// assert_eq!(on_device.to_image(&queue)?, picture);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn from_image(
        queue: &Queue,
        picture: &ImageBuffer<P::Counterpart, impl Deref<Target = [P::Subpixel]>>,
    ) -> Result<Self> {
        let size = [picture.width() as usize, picture.height() as usize];
        // The container may be longer than the picture.
        let channels = size[0] * size[1] * size_of::<P::Value>() / size_of::<P::Subpixel>();
        Self::from_slice(queue, size, bytemuck::cast_slice(&picture.as_raw()[..channels]))
    }

    /// Waits for earlier writes, and copies the pixels into a new `ImageBuffer`.
    pub fn to_image(&self, queue: &Queue) -> Result<ImageBuffer<P::Counterpart, Vec<P::Subpixel>>> {
        let [Ok(width), Ok(height)] = self.size().map(u32::try_from) else {
            return Err(Error::invalid_input(format_args!(
                "{self:?} is too large for an `ImageBuffer`"
            )));
        };
        let mut picture = ImageBuffer::new(width, height);
        self.read(queue, bytemuck::cast_slice_mut::<P::Subpixel, _>(&mut picture))?;
        Ok(picture)
    }
}
