use super::{OnDevice, device_methods};
use crate::{compute::kernel::ColorPixel, element::vector::Float4};

/// An image with 2 or 3 axes that a kernel reads. The host passes `&image` for `&Texture`.
///
/// ```
/// use safecl::{Image2d, compute::{Item, OutImage, Texture}, pixel::Rgba};
///
/// #[safecl::kernel]
/// fn halve(item: Item<2>, small: OutImage<Rgba<f32>>, large: &Texture<Rgba<f32>>) {
///     small.set(large.sample(item.position().map(|along| (2 * along + 1) as f32)));
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let large = Image2d::from_slice(&queue, [2, 2], &[[0.0; 4], [1.0; 4], [2.0; 4], [5.0; 4]])?;
/// let mut small = Image2d::zeroed(&queue, [1, 1])?;
/// halve(&queue, [1, 1], &mut small, &large)?;
/// assert_eq!(small.to_vec(&queue)?, [[2.0; 4]]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Debug)]
pub struct Texture<P, const D: usize = 2>(OnDevice<P>);

/// The pixel of an image that belongs to this work-item. The host passes `&mut` of an
/// [`Image2d`](crate::Image2d) with the size of the range.
#[derive(Debug)]
pub struct OutImage<P>(OnDevice<P>);

impl<P: ColorPixel, const D: usize> Texture<P, D> {
    device_methods! {
        /// The length of each axis.
        pub fn shape(&self) -> [usize; D];
        /// The length of the first axis.
        pub fn width(&self) -> usize;
        /// The length of the second axis.
        pub fn height(&self) -> usize;
        /// The nearest pixel. A coordinate that has wrapped below zero counts as negative.
        #[doc(alias("read_imagef", "read_imagei", "read_imageui"))]
        pub fn clamped(&self, position: [usize; D]) -> P::Color;
    }
}

impl<P: ColorPixel<Color = Float4>, const D: usize> Texture<P, D> {
    device_methods! {
        /// A blend of the pixels around a point, where the centre of the first pixel is at 0.5. The
        /// edge pixels go on outside. A GPU computes the weights with as few as 8 bits.
        pub fn sample(&self, point: [f32; D]) -> Float4;
    }
}

impl<P: ColorPixel> OutImage<P> {
    device_methods! {
        /// Writes the pixel.
        #[doc(alias("write_imagef", "write_imagei", "write_imageui"))]
        pub fn set(&self, color: P::Color);
    }
}
