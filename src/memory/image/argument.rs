//! Images as kernel arguments.

use super::{Dim1Buffer, Image, Image1dBuffer, ImageKind, Pixel, kind::sealed::Kind};
use crate::{
    kernel::{Arg, In, InOut, Param, SealedArg, SealedParam},
    program::ArgType,
};

macro_rules! borrows {
    (<$($generic:ident: $bound:ident),+> $image:ty, $kind:ty) => {
        borrows!(<$($generic: $bound),+> In<$image>, &'a $image, <$kind>::SHARED, read);
        borrows!(<$($generic: $bound),+> InOut<$image>, &'a mut $image, <$kind>::EXCLUSIVE, write);
    };
    (<$($generic:ident: $bound:ident),+> $param:ty, $borrow:ty, $type:expr, $access:ident) => {
        impl<'a, $($generic: $bound),+> SealedArg for $borrow {
            #[inline]
            fn as_arg(&self) -> Arg<'_> {
                Arg::object($type, self.as_raw(), self.resource().$access())
            }
        }

        impl<$($generic: $bound),+> SealedParam for $param {
            const TYPE: ArgType = ArgType::Object($type);
        }

        impl<$($generic: $bound),+> Param for $param {
            type Arg<'a> = $borrow;
        }
    };
}

borrows!(<P: Pixel, K: ImageKind> Image<P, K>, K);
borrows!(<P: Pixel> Image1dBuffer<P>, Dim1Buffer);
