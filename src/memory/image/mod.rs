//! Images, typed by pixel, and their samplers.
//!
//! An [`Image2d<P>`](Image2d), or an [`Image`] of another kind, holds pixels of a type from
//! [`pixel`]. Kernels read it through a [`Sampler`], which can blend neighbours and handle the
//! edges. [`Context::image_formats`](crate::Context::image_formats) lists the formats to be had.

mod copy;
mod description;
mod fill;
mod format;
mod kind;
mod linear;
mod mapped;
mod object;
pub mod pixel;
mod region;
mod sampler;
mod supported;
mod transfer;

pub(crate) use self::kind::{Dim1Buffer, opencl_name};
pub use self::{
    format::{ChannelOrder, ChannelType, ImageFormat},
    kind::{Dim1, Dim1Array, Dim2, Dim2Array, Dim3, ImageKind},
    linear::{Image1dBuffer, Image2dBuffer},
    mapped::MappedImage,
    object::{Image, Image1d, Image1dArray, Image2d, Image2dArray, Image3d},
    pixel::Pixel,
    sampler::{Addressing, Coordinates, Filter, Sampler},
};
