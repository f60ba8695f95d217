//! What can be passed to a kernel.

use std::{fmt, marker::PhantomData, sync::Arc};

use super::named::Place;
use crate::{
    element::{Element, type_of},
    error::{Error, Result},
    ffi::{Handle, ObjectRef, Raw, RawArgument, kind},
    memory::{Buffer, Sink, Source, View, ViewMut, sealed::Source as _},
    program::ArgType,
    runtime::{Access, ContextState, Span},
};

/// One argument of a launch.
///
/// | Parameter | Argument |
/// |---|---|
/// | `float a`, `int4 v`, a struct | the [`Element`], by value |
/// | `global` or `constant` pointer, only read | `&buffer`, `&view`, `view` or an `Arc` of a buffer |
/// | `global` pointer, written | `&mut buffer`, `&mut view_mut` or `view_mut` |
/// | a pointer that may be null | an `Option` of those |
/// | the same memory as another parameter | [`SameAs`](crate::SameAs) |
/// | `local` pointer | [`Local`] |
/// | `global` pointer to shared virtual memory | `&` or `&mut` of an [`Svm`](crate::Svm) or a [`FineSvm`](crate::FineSvm) |
/// | `read_only` image | `&image` of an [`Image`](crate::Image) of that kind |
/// | `write_only` or `read_write` image | `&mut image` |
/// | `sampler_t` | `&sampler` of a [`Sampler`](crate::Sampler) |
/// | `volatile global const uint*` that the host changes | `&flag` of a [`Flag`](crate::Flag) |
/// | either end of a pipe | `&mut pipe` of a [`Pipe`](crate::Pipe) |
#[diagnostic::on_unimplemented(
    note = "pass buffers as `&buffer` or `&mut buffer`, and numbers by value",
    note = "for `usize` or `bool`, convert to the integer type that the kernel declares"
)]
pub trait KernelArg: sealed::KernelArg {}

impl<A: sealed::KernelArg> KernelArg for A {}

pub(crate) mod sealed {
    pub trait KernelArg {
        fn as_arg(&self) -> super::Arg<'_>;
    }
}

/// An argument with its type erased.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    /// `None` for the crate's own kernels, whose arguments match by construction.
    pub(crate) ty: Option<ArgType>,
    pub(crate) value: Value<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Bytes(&'a [u8]),
    Memory {
        span: Span<'a>,
        writes: bool,
    },
    Null,
    Local {
        bytes: u128,
    },
    /// An image, a pipe, a sampler or a sub-buffer.
    Object {
        handle: ObjectRef<'a>,
        context: &'a ContextState,
        access: Option<Access<'a>>,
    },
    /// A pointer into shared virtual memory.
    Svm {
        pointer: Raw,
        access: Access<'a>,
    },
    /// Replaced by that parameter's argument before a launch is checked.
    SameAs(Place<'a>),
}

impl<'a> Value<'a> {
    /// An image, a pipe or a sub-buffer.
    #[inline]
    pub(crate) fn object(memory: &'a Handle<kind::Memory>, access: Access<'a>) -> Self {
        Self::Object {
            handle: memory.into(),
            context: &access.resource.context,
            access: Some(access),
        }
    }

    /// A view is passed as its whole buffer.
    #[inline(always)]
    pub(super) fn raw(&self) -> RawArgument<'a> {
        match *self {
            Self::Bytes(bytes) => RawArgument::Bytes(bytes),
            Self::Memory { span, .. } => RawArgument::Object(span.allocation.object()),
            Self::Null | Self::SameAs(_) => RawArgument::Object(ObjectRef::NULL),
            Self::Local { bytes } => RawArgument::Local { bytes: bytes as usize },
            Self::Object { handle, .. } => RawArgument::Object(handle),
            Self::Svm { pointer, .. } => RawArgument::Svm(pointer),
        }
    }

    #[inline]
    pub(crate) fn access(&self) -> Option<Access<'a>> {
        match *self {
            Self::Memory { span, writes } => Some(span.access(writes)),
            Self::Object { access, .. } => access,
            Self::Svm { access, .. } => Some(access),
            Self::Bytes(_) | Self::Null | Self::Local { .. } | Self::SameAs(_) => None,
        }
    }

    #[inline]
    pub(super) fn context(&self) -> Option<&'a ContextState> {
        match *self {
            Self::Object { context, .. } => Some(context),
            _ => self.access().map(|access| &*access.resource.context),
        }
    }
}

impl<'a> Arg<'a> {
    /// A null pointer of any type, unchecked.
    #[cfg(feature = "algorithms")]
    pub(crate) const NULL: Self = Self { ty: None, value: Value::Null };

    /// The record in which a kernel that checks its own indices reports a fault.
    #[cfg(feature = "kernels")]
    #[inline]
    pub(crate) fn fault_record(launch: &'a crate::runtime::CheckedLaunch<'_>) -> Self {
        let (handle, context) = (launch.memory().into(), &*launch.queue.context);
        Self { ty: None, value: Value::Object { handle, context, access: None } }
    }

    /// A value of any type, unchecked.
    #[cfg(feature = "algorithms")]
    #[inline]
    pub(crate) fn bytes(bytes: &'a [u8]) -> Self {
        Self { ty: None, value: Value::Bytes(bytes) }
    }

    /// The start of the span's whole allocation, unchecked. The kernel adds the span's offset, and
    /// touches nothing outside the span.
    #[cfg(feature = "algorithms")]
    #[inline]
    pub(crate) fn allocation(span: Span<'a>, writes: bool) -> Self {
        Self { ty: None, value: Value::Memory { span, writes } }
    }
}

/// What is read and written by a list of borrows, each of which must be device memory.
pub(crate) fn accesses_of<'a>(memory: &[Arg<'a>]) -> Result<Vec<Access<'a>>> {
    let present = memory.iter().enumerate().filter(|(_, arg)| !matches!(arg.value, Value::Null));
    let access = |(index, arg): (usize, &Arg<'a>)| {
        arg.value.access().ok_or_else(|| {
            Error::invalid_input(format_args!(
                "expected device memory, but item {index} is {arg:?}"
            ))
        })
    };
    present.map(access).collect()
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Value::SameAs(_) => f.write_str("`SameAs`"),
            _ => self.ty.map_or(Ok(()), |ty| write!(f, "{ty}")),
        }
    }
}

impl<T: Element> sealed::KernelArg for T {
    #[inline]
    fn as_arg(&self) -> Arg<'_> {
        Arg {
            ty: Some(ArgType::Value(type_of::<T>())),
            value: Value::Bytes(bytemuck::bytes_of(self)),
        }
    }
}

#[inline]
fn pointer<T: Element>(span: Option<Span<'_>>, writes: bool) -> Arg<'_> {
    let value = span.map_or(Value::Null, |span| Value::Memory { span, writes });
    Arg { ty: Some(ArgType::pointer::<T>(writes)), value }
}

macro_rules! pointers {
    (writes = $writes:literal: $($pointer:ty),+) => {$(
        impl<T: Element> sealed::KernelArg for $pointer {
            #[inline]
            fn as_arg(&self) -> Arg<'_> {
                pointer::<T>(Some(self.span()), $writes)
            }
        }

        impl<T: Element> sealed::KernelArg for Option<$pointer> {
            #[inline]
            fn as_arg(&self) -> Arg<'_> {
                pointer::<T>(self.as_ref().map(|memory| memory.span()), $writes)
            }
        }
    )+};
}

pointers!(writes = false: &Buffer<T>, Arc<Buffer<T>>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>, &(dyn Source<T> + '_));
pointers!(writes = true: &mut Buffer<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>, &mut (dyn Sink<T> + '_));

/// Memory that each work-group gets for a `local` pointer. It starts uninitialised.
///
/// ```
/// use safecl::{Local, NdRange, Program};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// # let queue = safecl::Queue::new(&context)?;
///
/// let source = "kernel void k(local float* tile) { tile[get_local_id(0)] = 0; }";
/// let kernel = Program::build(&context, source)?.kernel("k")?;
/// // SAFETY: each work-item writes its own element of the tile.
/// unsafe { kernel.launch(&queue, NdRange::new(64).local(16), (Local::<f32>::new(16),))? };
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Local<T> {
    /// Room for `len` elements.
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

impl<T: Element> sealed::KernelArg for Local<T> {
    #[inline]
    fn as_arg(&self) -> Arg<'_> {
        // Drivers refuse a size of 0.
        let bytes = self.len.max(1) as u128 * size_of::<T>() as u128;
        Arg { ty: Some(ArgType::Local(type_of::<T>())), value: Value::Local { bytes } }
    }
}
