//! Kernels whose argument types the Rust compiler checks.

#![allow(unsafe_code)]

use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use super::{Kernel, KernelArg, KernelArgs, Local, NdRange, argument_list::for_each_tuple};
use crate::{
    element::{Element, type_of},
    error::Result,
    memory::{Sink, Source},
    program::ArgType,
    queue::{Event, Queue},
};

/// The type of one parameter of a [`TypedKernel`]: an [`Element`], [`In`], [`InOut`], an `Option`
/// of those two, or [`Local`].
pub trait Param: sealed::Param {
    /// What a launch takes for it.
    type Arg<'a>: KernelArg;
}

/// A tuple of up to 32 [`Param`]s.
pub trait Params: sealed::Params {
    /// The tuple that a launch takes.
    type Args<'a>: KernelArgs;
}

pub(crate) mod sealed {
    use super::ArgType;

    pub trait Param {
        const TYPE: ArgType;
    }

    pub trait Params {
        const TYPES: &'static [ArgType];
    }
}

/// A parameter that the kernel only reads. `In<f32>` takes `&` of a buffer or a view. An image,
/// a sampler or shared memory is named in full, as in `In<Image2d<P>>`.
#[derive(Debug)]
pub struct In<T>(PhantomData<T>);

/// A parameter that the kernel may write. `InOut<f32>` takes `&mut` of a buffer or a view. An
/// image, a pipe or shared memory is named in full, as in `InOut<Svm<f32>>`.
#[derive(Debug)]
pub struct InOut<T>(PhantomData<T>);

macro_rules! params {
    ($($param:ty => $type:expr, $arg:ty;)+) => {$(
        impl<T: Element> sealed::Param for $param {
            const TYPE: ArgType = $type;
        }

        impl<T: Element> Param for $param {
            type Arg<'a> = $arg;
        }
    )+};
}

params! {
    T => ArgType::Value(type_of::<T>()), T;
    In<T> => ArgType::pointer::<T>(false), &'a dyn Source<T>;
    InOut<T> => ArgType::pointer::<T>(true), &'a mut dyn Sink<T>;
    Option<In<T>> => ArgType::pointer::<T>(false), Option<&'a dyn Source<T>>;
    Option<InOut<T>> => ArgType::pointer::<T>(true), Option<&'a mut dyn Sink<T>>;
    Local<T> => ArgType::Local(type_of::<T>()), Local<T>;
}

macro_rules! tuple {
    ($($param:ident)*) => {
        impl<$($param: Param),*> sealed::Params for ($($param,)*) {
            const TYPES: &'static [ArgType] = &[$($param::TYPE),*];
        }

        impl<$($param: Param),*> Params for ($($param,)*) {
            type Args<'a> = ($($param::Arg<'a>,)*);
        }
    };
}

for_each_tuple!(tuple);

/// A [`Kernel`] whose parameter types were checked once, and are now part of its Rust type.
///
/// ```
/// use safecl::{Buffer, In, InOut, Program};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// # let queue = safecl::Queue::new(&context)?;
///
/// let source = "kernel void saxpy(global float* y, global const float* x, float a) {
///     y[get_global_id(0)] += a * x[get_global_id(0)];
/// }";
/// let saxpy = Program::build(&context, source)?.kernel("saxpy")?;
/// let saxpy = saxpy.typed::<(InOut<f32>, In<f32>, f32)>()?;
///
/// let x = Buffer::from_slice(&queue, &[1.0, 2.0])?;
/// let mut y = Buffer::zeroed(&queue, 2)?;
/// // SAFETY: each work-item touches its own element of `x` and `y`.
/// unsafe { saxpy.launch(&queue, 2, (&mut y, &x, 2.0))? };
/// assert_eq!(y.to_vec(&queue)?, [2.0, 4.0]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// A wrong type, or `&` where the kernel writes, no longer compiles:
///
/// ```compile_fail,E0308
/// # use safecl::*;
/// fn run(queue: &Queue, clear: &TypedKernel<(InOut<f32>,)>, x: &Buffer<f32>) {
///     unsafe { clear.launch(queue, x.len(), (x,)) };
/// }
/// ```
pub struct TypedKernel<P> {
    kernel: Kernel,
    params: PhantomData<fn(P)>,
}

assert_send_sync!(TypedKernel<(In<f32>,)>);

impl Kernel {
    /// Checks `P` against the kernel's parameters, and returns a kernel that takes only those.
    pub fn typed<P: Params>(&self) -> Result<TypedKernel<P>> {
        self.check_count(P::TYPES.len())?;
        let types: Vec<_> = P::TYPES.iter().copied().enumerate().collect();
        self.check_types(&types)?;
        self.check_not_swapped(&types)?;
        Ok(TypedKernel { kernel: self.clone(), params: PhantomData })
    }
}

impl<P: Params> TypedKernel<P> {
    /// Enqueues the kernel, as [`Kernel::launch`] does.
    ///
    /// # Safety
    ///
    /// The contract of [`Kernel::launch`].
    #[inline]
    pub unsafe fn launch(
        &self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: P::Args<'_>,
    ) -> Result<()> {
        // SAFETY: the caller keeps the same contract.
        unsafe { self.kernel.launch(queue, range, args) }
    }

    /// Enqueues the kernel, as [`Kernel::launch_with_event`] does.
    ///
    /// # Safety
    ///
    /// The contract of [`Kernel::launch`].
    pub unsafe fn launch_with_event(
        &self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: P::Args<'_>,
    ) -> Result<Event> {
        // SAFETY: the caller keeps the same contract.
        unsafe { self.kernel.launch_with_event(queue, range, args) }
    }

    /// The kernel without its types.
    pub fn untyped(&self) -> &Kernel {
        &self.kernel
    }
}

impl<P> Clone for TypedKernel<P> {
    fn clone(&self) -> Self {
        Self { kernel: self.kernel.clone(), params: PhantomData }
    }
}

impl<P> PartialEq for TypedKernel<P> {
    fn eq(&self, other: &Self) -> bool {
        self.kernel == other.kernel
    }
}

impl<P> Eq for TypedKernel<P> {}

impl<P> Hash for TypedKernel<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kernel.hash(state);
    }
}

impl<P> fmt::Debug for TypedKernel<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TypedKernel").field(&self.kernel).finish()
    }
}
