//! Images as the arguments of safe kernels.

use super::{
    arguments::{Arguments, Bound},
    parameter::{Bind, Parameter, parameters},
};
use crate::{
    compute::{
        ir::Kind,
        kernel::{OutImage, Texture, Value, signature::ParameterType},
    },
    element::vector::{Float4, Int4, UInt4},
    error::LaunchProblem,
    kernel::{Arg, Value as ArgValue},
    memory::image::{Image, Image2d, Image3d, ImageKind, Pixel, pixel::*},
};

mod sealed {
    pub trait Color {
        const CHANNEL: super::Kind;
    }

    pub trait Channel: super::Channel {
        type Color: Color + super::Value;
    }
}

/// A [`Pixel`] as a kernel sees it.
pub trait ColorPixel: Pixel {
    /// Red, green, blue and alpha: [`Int4`] or [`UInt4`] for channels of plain integers, and
    /// [`Float4`] for the others.
    type Color: sealed::Color + Value;
}

macro_rules! colors {
    ($($color:ident $kind:ident: $($channel:ty),+;)+) => {$(
        impl sealed::Color for $color {
            const CHANNEL: Kind = Kind::$kind;
        }

        $(impl sealed::Channel for $channel {
            type Color = $color;
        })+
    )+};
}

colors! {
    Float4 F32: Unorm8, Unorm16, Snorm8, Snorm16, f32;
    Int4 I32: i8, i16, i32;
    UInt4 U32: u8, u16, u32;
}

#[cfg(feature = "half")]
impl sealed::Channel for half::f16 {
    type Color = Float4;
}

macro_rules! pixels {
    ($($order:ident)+; $($packed:ident)+) => {
        $(impl<C: sealed::Channel> ColorPixel for $order<C> {
            type Color = C::Color;
        })+

        $(impl ColorPixel for $packed {
            type Color = Float4;
        })+
    };
}

pixels!(R A Intensity Luminance Rg Ra Rgba Bgra Argb Abgr; Srgba Sbgra Rgb565 Rgb555 Rgb101010 Rgba1010102);

fn channel<P: ColorPixel>() -> Kind {
    <P::Color as sealed::Color>::CHANNEL
}

impl<'a> Arguments<'a> {
    fn image<P: Pixel, K: ImageKind>(&mut self, image: &'a Image<P, K>, writes: bool) -> Bound {
        let resource = image.resource();
        if !resource.kernel_access.allows(!writes, writes) {
            return Err(LaunchProblem::ImageFormat {
                qualifier: if writes { "write_only" } else { "read_only" },
            });
        }
        let access = if writes { resource.write() } else { resource.read() };
        self.objects.push(Arg { ty: None, value: ArgValue::object(image.memory(), access) });
        Ok(())
    }
}

parameters! {
    [P: ColorPixel] &'static Texture<P, 2> => &'a Image2d<P>,
    ParameterType::Texture { channel: channel::<P>(), axes: 2 },
    |image, arguments| arguments.image(image, false).map(|()| arguments.lengths(&image.size()))?;

    [P: ColorPixel] &'static Texture<P, 3> => &'a Image3d<P>,
    ParameterType::Texture { channel: channel::<P>(), axes: 3 },
    |image, arguments| arguments.image(image, false).map(|()| arguments.lengths(&image.size()))?;

    [P: ColorPixel] OutImage<P> => &'a mut Image2d<P>,
    ParameterType::OutImage { channel: channel::<P>() },
    |image, arguments| {
        if image.size() != arguments.range() {
            let (expected, found) = (arguments.range(), format!("{:?}", image.size()));
            return Err(LaunchProblem::Shape { expected: format!("an image of {expected:?}, as the range is"), found });
        }
        arguments.image(&*image, true)?
    };
}
