//! The pixel types of images: an order of channels around the type of a channel.
//!
//! | Channel | On the host | In a kernel |
//! |---|---|---|
//! | [`Unorm8`], [`Unorm16`] | `u8`, `u16` | 0 to 1, with `read_imagef` |
//! | [`Snorm8`], [`Snorm16`] | `i8`, `i16` | -1 to 1, with `read_imagef` |
//! | `f32`, and `f16` with the feature `half` | the same | `read_imagef` |
//! | `u8`, `u16`, `u32` | the same | `read_imageui` |
//! | `i8`, `i16`, `i32` | the same | `read_imagei` |
//!
//! These types have no values. The host sees a pixel as its [`Pixel::Value`]: `[u8; 4]` for
//! `Rgba<Unorm8>`, and `f32` for `R<f32>`.

use std::marker::PhantomData;

use super::{ChannelOrder, ChannelType, ImageFormat};
use crate::element::Element;

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// The format of an [`Image`](crate::Image): one of the types in [`pixel`](crate::pixel).
pub trait Pixel: sealed::Sealed + Send + Sync + 'static {
    /// One pixel as it lies in memory.
    type Value: Element;
    /// The format as the driver names it.
    const FORMAT: ImageFormat;
}

/// The type of one channel of a pixel.
pub trait Channel: sealed::Sealed + Send + Sync + 'static {
    /// One channel as it lies in memory.
    type Value: Element;
    /// The type as the driver names it.
    const TYPE: ChannelType;
}

macro_rules! channels {
    ($($channel:ty: $value:ty, $code:ident;)+) => {$(
        impl sealed::Sealed for $channel {}

        impl Channel for $channel {
            type Value = $value;
            const TYPE: ChannelType = ChannelType::$code;
        }
    )+};
}

/// A `u8` that kernels see as a number from 0 to 1.
#[derive(Debug)]
pub enum Unorm8 {}
/// A `u16` that kernels see as a number from 0 to 1.
#[derive(Debug)]
pub enum Unorm16 {}
/// An `i8` that kernels see as a number from -1 to 1.
#[derive(Debug)]
pub enum Snorm8 {}
/// An `i16` that kernels see as a number from -1 to 1.
#[derive(Debug)]
pub enum Snorm16 {}

channels! {
    Unorm8: u8, UNORM_INT8;
    Unorm16: u16, UNORM_INT16;
    Snorm8: i8, SNORM_INT8;
    Snorm16: i16, SNORM_INT16;
    u8: u8, UNSIGNED_INT8;
    u16: u16, UNSIGNED_INT16;
    u32: u32, UNSIGNED_INT32;
    i8: i8, SIGNED_INT8;
    i16: i16, SIGNED_INT16;
    i32: i32, SIGNED_INT32;
    f32: f32, FLOAT;
}
#[cfg(feature = "half")]
channels!(half::f16: half::f16, HALF_FLOAT;);

macro_rules! pixels {
    ($($(#[$doc:meta])+ $name:ident $(<$channel:ident>)?: $value:ty, $order:ident, $channel_type:expr;)+) => {$(
        $(#[$doc])+
        #[derive(Debug)]
        pub struct $name $(<$channel>)? (PhantomData<($($channel,)?)>);

        impl $(<$channel: Channel>)? sealed::Sealed for $name $(<$channel>)? {}

        impl $(<$channel: Channel>)? Pixel for $name $(<$channel>)? {
            type Value = $value;
            const FORMAT: ImageFormat =
                ImageFormat { order: ChannelOrder::$order, channel_type: $channel_type };
        }
    )+};
}

pixels! {
    /// Red alone, the usual format of grey images and plain numbers.
    R<C>: C::Value, R, C::TYPE;
    /// Alpha alone.
    A<C>: C::Value, A, C::TYPE;
    /// One value that kernels see in all four channels.
    Intensity<C>: C::Value, INTENSITY, C::TYPE;
    /// One value that kernels see as red, green and blue.
    Luminance<C>: C::Value, LUMINANCE, C::TYPE;
    /// A depth, of `f32` or [`Unorm16`]. Kernels take such an image as `image2d_depth_t` or
    /// `image2d_array_depth_t`.
    Depth<C>: C::Value, DEPTH, C::TYPE;
    /// Red and green.
    Rg<C>: [C::Value; 2], RG, C::TYPE;
    /// Red and alpha.
    Ra<C>: [C::Value; 2], RA, C::TYPE;
    /// Red, green, blue and alpha, which every device with images has.
    Rgba<C>: [C::Value; 4], RGBA, C::TYPE;
    /// Blue, green, red and alpha.
    Bgra<C>: [C::Value; 4], BGRA, C::TYPE;
    /// Alpha, red, green and blue.
    Argb<C>: [C::Value; 4], ARGB, C::TYPE;
    /// Alpha, blue, green and red.
    Abgr<C>: [C::Value; 4], ABGR, C::TYPE;
    /// Red, green, blue and alpha in sRGB, which kernels see as linear light.
    Srgba: [u8; 4], SRGBA, ChannelType::UNORM_INT8;
    /// Blue, green, red and alpha in sRGB, which kernels see as linear light.
    Sbgra: [u8; 4], SBGRA, ChannelType::UNORM_INT8;
    /// Red, green and blue in 5, 6 and 5 bits, with blue lowest.
    Rgb565: u16, RGB, ChannelType::UNORM_SHORT_565;
    /// Red, green and blue in 5 bits each, with blue lowest.
    Rgb555: u16, RGB, ChannelType::UNORM_SHORT_555;
    /// Red, green and blue in 10 bits each, with blue lowest.
    Rgb101010: u32, RGB, ChannelType::UNORM_INT_101010;
    /// Red, green and blue in 10 bits each and alpha in 2, with alpha lowest.
    Rgba1010102: u32, RGBA, ChannelType::UNORM_INT_101010_2;
}
