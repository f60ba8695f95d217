//! The kinds of image.

use std::fmt::Debug;

use super::{ChannelOrder, Pixel};
use crate::{ffi::sys, memory::Extent};

/// The dimensions of an [`Image`](super::Image).
pub trait ImageKind: sealed::Kind + Send + Sync + 'static {
    /// A size or position in pixels, with x first and an array's layer last.
    type Size: Extent + Debug + PartialEq + Send + Sync;

    #[doc(hidden)]
    fn narrow(size: [usize; 3]) -> Self::Size;
}

pub(super) mod sealed {
    pub trait Kind {
        const NAME: &'static str;
        const CODE: u32;
        const OPENCL_NAME: &'static str;
        /// For each dimension, the query of an image's size and that of the device's limit.
        const AXES: &'static [(u32, u32)];
    }
}

/// The type that a kernel takes such an image as.
pub(crate) const fn opencl_name<P: Pixel, K: ImageKind>() -> &'static str {
    match (P::FORMAT.order, K::CODE) {
        (ChannelOrder::DEPTH, sys::CL_MEM_OBJECT_IMAGE2D) => "image2d_depth_t",
        (ChannelOrder::DEPTH, sys::CL_MEM_OBJECT_IMAGE2D_ARRAY) => "image2d_array_depth_t",
        _ => K::OPENCL_NAME,
    }
}

#[inline]
pub(super) fn padded(extent: impl Extent, missing: usize) -> [usize; 3] {
    extent.padded(missing)
}

macro_rules! kind {
    ($alias:ident, $kind:ident, $opencl:literal, $code:ident, $size:ty = [$($axis:ident $query:ident $limit:ident),+]) => {
        #[doc = concat!("The kind of an [`", stringify!($alias), "`](crate::", stringify!($alias), ").")]
        #[derive(Debug)]
        pub enum $kind {}

        impl ImageKind for $kind {
            type Size = $size;

            fn narrow([$($axis,)+ ..]: [usize; 3]) -> $size {
                bytemuck::cast([$($axis),+])
            }
        }

        impl sealed::Kind for $kind {
            const NAME: &'static str = stringify!($alias);
            const CODE: u32 = sys::$code;
            const OPENCL_NAME: &'static str = $opencl;
            const AXES: &'static [(u32, u32)] = &[$((sys::$query, sys::$limit)),+];
        }
    };
}

kind! {
    Image1dBuffer, Dim1Buffer, "image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER,
    usize = [x CL_IMAGE_WIDTH CL_DEVICE_IMAGE_MAX_BUFFER_SIZE]
}

kind! {
    Image1d, Dim1, "image1d_t", CL_MEM_OBJECT_IMAGE1D,
    usize = [x CL_IMAGE_WIDTH CL_DEVICE_IMAGE2D_MAX_WIDTH]
}

kind! {
    Image1dArray, Dim1Array, "image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY,
    [usize; 2] = [
        x CL_IMAGE_WIDTH CL_DEVICE_IMAGE2D_MAX_WIDTH,
        layer CL_IMAGE_ARRAY_SIZE CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
    ]
}

kind! {
    Image2d, Dim2, "image2d_t", CL_MEM_OBJECT_IMAGE2D,
    [usize; 2] = [
        x CL_IMAGE_WIDTH CL_DEVICE_IMAGE2D_MAX_WIDTH,
        y CL_IMAGE_HEIGHT CL_DEVICE_IMAGE2D_MAX_HEIGHT
    ]
}

kind! {
    Image2dArray, Dim2Array, "image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY,
    [usize; 3] = [
        x CL_IMAGE_WIDTH CL_DEVICE_IMAGE2D_MAX_WIDTH,
        y CL_IMAGE_HEIGHT CL_DEVICE_IMAGE2D_MAX_HEIGHT,
        layer CL_IMAGE_ARRAY_SIZE CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
    ]
}

kind! {
    Image3d, Dim3, "image3d_t", CL_MEM_OBJECT_IMAGE3D,
    [usize; 3] = [
        x CL_IMAGE_WIDTH CL_DEVICE_IMAGE3D_MAX_WIDTH,
        y CL_IMAGE_HEIGHT CL_DEVICE_IMAGE3D_MAX_HEIGHT,
        z CL_IMAGE_DEPTH CL_DEVICE_IMAGE3D_MAX_DEPTH
    ]
}
