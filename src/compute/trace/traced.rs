//! Expressions and tuples of them, seen as flat lists of scalar fields.

#![allow(unsafe_code)]

use smallvec::SmallVec;

use super::{
    primitive::Primitive,
    recorder::{self, Handle, Trace},
    value::Expr,
};
use crate::compute::ir::{Kind, Op};

/// An [`Expr`], the [`ExprOf`](super::ExprOf) a vector or struct, or an array or a tuple of up to
/// eight `Traced` values.
///
/// # Safety
///
/// Only this crate and [`element_struct!`](crate::element_struct) implement it. Every call of its
/// hidden methods must go through the same list of fields, since the host sizes buffers by one
/// method and kernels fill them by another.
///
/// ```compile_fail,E0200
/// # use safecl::compute::{Handle, IntoTraced, Kind, Traced};
/// #[derive(Clone, Copy)]
/// struct Own;
/// # impl IntoTraced for Own {
/// #     type Traced = Self;
/// #     fn into_traced(self) -> Self { self }
/// # }
///
/// impl Traced for Own {
/// #   type Host = Self;
/// #   fn for_each_kind(_: &mut impl FnMut(Kind)) {}
/// #   fn for_each_field(self, _: &mut impl FnMut(Kind, Handle)) {}
/// #   fn from_fields(_: &mut impl FnMut(Kind) -> Handle) -> Self { Self }
/// #   fn host_from_words(_: &mut impl FnMut(Kind) -> u64) -> Self { Self }
///     // ...
/// }
/// ```
pub unsafe trait Traced: Copy + IntoTraced<Traced = Self> {
    /// The same value on the host: `(f32, bool)` for `(Expr<f32>, Expr<bool>)`.
    type Host: Copy + IntoTraced<Traced = Self>;

    #[doc(hidden)]
    fn for_each_kind(visit: &mut impl FnMut(Kind));

    #[doc(hidden)]
    fn for_each_field(self, visit: &mut impl FnMut(Kind, Handle));

    #[doc(hidden)]
    fn from_fields(next: &mut impl FnMut(Kind) -> Handle) -> Self;

    /// Builds a host value from the bits of each field.
    #[doc(hidden)]
    fn host_from_words(next: &mut impl FnMut(Kind) -> u64) -> Self::Host;
}

/// What a closure may return: a [`Traced`] value, in which any part may be a plain number,
/// `bool`, vector or struct instead.
pub trait IntoTraced {
    /// The value with an [`Expr`] for each plain part.
    type Traced: Traced;

    /// Turns the plain parts into constants.
    fn into_traced(self) -> Self::Traced;
}

impl<T: Primitive> IntoTraced for T {
    type Traced = Expr<T>;

    fn into_traced(self) -> Expr<T> {
        self.into()
    }
}

impl<T: Primitive> IntoTraced for Expr<T> {
    type Traced = Self;

    fn into_traced(self) -> Self {
        self
    }
}

// SAFETY: it is always one field of `T::KIND`.
unsafe impl<T: Primitive> Traced for Expr<T> {
    type Host = T;

    fn for_each_kind(visit: &mut impl FnMut(Kind)) {
        visit(T::KIND);
    }

    fn for_each_field(self, visit: &mut impl FnMut(Kind, Handle)) {
        visit(T::KIND, self.handle);
    }

    fn from_fields(next: &mut impl FnMut(Kind) -> Handle) -> Self {
        Self::new(next(T::KIND))
    }

    fn host_from_words(next: &mut impl FnMut(Kind) -> u64) -> T {
        T::from_word(next(T::KIND))
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: IntoTraced),*> IntoTraced for ($($part,)*) {
            type Traced = ($($part::Traced,)*);

            fn into_traced(self) -> Self::Traced {
                ($(self.$index.into_traced(),)*)
            }
        }

        // SAFETY: each method goes through the parts in order.
        unsafe impl<$($part: Traced),*> Traced for ($($part,)*) {
            type Host = ($($part::Host,)*);

            fn for_each_kind(visit: &mut impl FnMut(Kind)) {
                $($part::for_each_kind(visit);)*
            }

            fn for_each_field(self, visit: &mut impl FnMut(Kind, Handle)) {
                $(self.$index.for_each_field(visit);)*
            }

            fn from_fields(next: &mut impl FnMut(Kind) -> Handle) -> Self {
                ($($part::from_fields(next),)*)
            }

            fn host_from_words(next: &mut impl FnMut(Kind) -> u64) -> Self::Host {
                ($($part::host_from_words(next),)*)
            }
        }
    )*};
}

/// Calls a macro with the type parameters and field numbers of each size of tuple.
macro_rules! for_tuples {
    ($macro:ident) => {
        $macro! {
            (A 0)
            (A 0, B 1)
            (A 0, B 1, C 2)
            (A 0, B 1, C 2, D 3)
            (A 0, B 1, C 2, D 3, E 4)
            (A 0, B 1, C 2, D 3, E 4, F 5)
            (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
            (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
        }
    };
}
pub(crate) use for_tuples;

for_tuples!(tuples);

/// A value without fields. It is not `()`, which a closure returns by mistake.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nothing;

impl IntoTraced for Nothing {
    type Traced = Self;

    fn into_traced(self) -> Self {
        self
    }
}

// SAFETY: no method has a field.
unsafe impl Traced for Nothing {
    type Host = Self;

    fn for_each_kind(_: &mut impl FnMut(Kind)) {}

    fn for_each_field(self, _: &mut impl FnMut(Kind, Handle)) {}

    fn from_fields(_: &mut impl FnMut(Kind) -> Handle) -> Self {
        Self
    }

    fn host_from_words(_: &mut impl FnMut(Kind) -> u64) -> Self {
        Self
    }
}

impl Trace {
    /// Records the C function `result name(parameters ENV_PARAMS)`, where `result` names a struct
    /// of what `body` returns. `body` reads its parameters with [`Expr::parameter`] and
    /// [`fields`].
    pub(crate) fn function<R: Traced>(
        &self,
        result: &'static str,
        name: &'static str,
        parameters: &'static str,
        body: impl FnOnce() -> R,
    ) {
        self.record_function(result, name, parameters, || {
            body()
                .for_each_field(&mut |kind, field| _ = recorder::apply(Op::Return, kind, &[field]));
        });
    }
}

/// `value` as constants that are passed at launch.
pub(crate) fn captured<V: IntoTraced>(value: V) -> V::Traced {
    recorder::capturing(true, || value.into_traced())
}

/// The struct parameter `name` of the function being traced.
pub(crate) fn fields<V: Traced>(name: &'static str) -> V {
    let mut numbers = 0..;
    V::from_fields(&mut |kind| recorder::parameter(kind, name, numbers.next()))
}

/// The types of the fields of `V`.
pub(crate) fn kinds<V: Traced>() -> SmallVec<[Kind; 8]> {
    let mut kinds = SmallVec::new();
    V::for_each_kind(&mut |kind| kinds.push(kind));
    kinds
}

pub(super) fn handles(value: impl Traced) -> smallvec::IntoIter<[Handle; 8]> {
    let mut handles = SmallVec::<[Handle; 8]>::new();
    value.for_each_field(&mut |_, handle| handles.push(handle));
    handles.into_iter()
}

/// Builds a value from the matching fields of some others.
pub(super) fn map_fields<V: Traced, const N: usize>(
    values: [V; N],
    mut map: impl FnMut(Kind, [Handle; N]) -> Handle,
) -> V {
    let mut values = values.map(handles);
    V::from_fields(&mut |kind| {
        let fields = values.each_mut().map(Iterator::next);
        map(kind, fields.map(|f| f.expect("one type has one shape")))
    })
}
