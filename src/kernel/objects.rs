//! Images, samplers and pipes as kernel arguments.

use super::{Arg, In, InOut, Param, SealedArg, SealedParam, Value};
use crate::{
    element::{Element, type_of},
    memory::{
        Pipe,
        image::{
            Dim2, Image, Image1dBuffer, Image2dBuffer, ImageKind, Pixel, Sampler, opencl_name,
        },
    },
    program::{ArgType, ObjectType},
};

/// Makes `$borrow` an argument, and `$param` its type in a `TypedKernel`.
macro_rules! object {
    (<$($generic:ident: $bound:ident),*> $param:ty, $borrow:ty, $type:expr, |$object:ident| $value:expr) => {
        impl<'a, $($generic: $bound),*> SealedArg for $borrow {
            #[inline]
            fn as_arg(&self) -> Arg<'_> {
                let $object = self;
                Arg { ty: Some(<$param>::TYPE), value: $value }
            }
        }

        impl<$($generic: $bound),*> SealedParam for $param {
            const TYPE: ArgType = ArgType::Object(&$type);
        }

        impl<$($generic: $bound),*> Param for $param {
            type Arg<'a> = $borrow;
        }
    };
}

macro_rules! image {
    (<$($generic:ident: $bound:ident),+> $image:ty, $opencl_name:expr, $rust_name:expr) => {
        object!(
            <$($generic: $bound),+> In<$image>, &'a $image,
            ObjectType { opencl_name: $opencl_name, rust_name: $rust_name, writable: false, packet: None },
            |image| Value::object(image.memory(), image.resource().read())
        );
        object!(
            <$($generic: $bound),+> InOut<$image>, &'a mut $image,
            ObjectType { opencl_name: $opencl_name, rust_name: $rust_name, writable: true, packet: None },
            |image| Value::object(image.memory(), image.resource().write())
        );
    };
}

image!(<P: Pixel, K: ImageKind> Image<P, K>, opencl_name::<P, K>(), K::NAME);
image!(<P: Pixel> Image1dBuffer<P>, "image1d_buffer_t", "Image1dBuffer");
image!(<P: Pixel> Image2dBuffer<P>, opencl_name::<P, Dim2>(), "Image2dBuffer");

object!(
    <T: Element> InOut<Pipe<T>>, &'a mut Pipe<T>,
    ObjectType { opencl_name: "pipe", rust_name: "Pipe", writable: true, packet: Some(type_of::<T>()) },
    |pipe| Value::object(&pipe.memory, pipe.resource.write())
);

object!(
    <> In<Sampler>, &'a Sampler,
    ObjectType { opencl_name: "sampler_t", rust_name: "Sampler", writable: false, packet: None },
    |sampler| Value::Object { handle: sampler.handle().into(), context: &sampler.context.0, access: None }
);
