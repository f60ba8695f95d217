//! Elements as closures see them: each is the list of the numbers in it.

#![allow(unsafe_code)]

use std::array;

use super::{
    primitive::Number,
    recorder::Handle,
    traced::{IntoTraced, Traced, map_fields},
    value::Expr,
};
use crate::{compute::ir::Kind, element::Element};

/// An element that closures can compute with: a [`Number`], a vector, or an array or
/// [`element_struct!`](crate::element_struct) of these. It may hold up to 128 numbers.
///
/// Closures are given its [`ExprOf`].
///
/// ```compile_fail,E0080
/// fn first(rows: &safecl::Buffer<[f32; 129]>) -> safecl::Result<String> {
///     rows.iter().map(|row| row[0]).source()
/// }
/// # std::hint::black_box(first as fn(_) -> _);
/// ```
#[diagnostic::on_unimplemented(
    message = "closures cannot compute with `{Self}`",
    note = "they take numbers, vectors such as `Float4`, and arrays and `element_struct!` structs of these"
)]
pub trait Traceable: Element + IntoTraced<Traced: Stored<Host = Self>> {}

impl<T: Element + IntoTraced<Traced: Stored<Host = T>>> Traceable for T {}

/// What stands for a `T` in a closure.
///
/// | `T` | `ExprOf<T>` |
/// |---|---|
/// | a number | [`Expr<T>`] |
/// | a vector, such as `Float3` | [`VectorExpr<f32, 3>`](super::VectorExpr) |
/// | `[U; N]` | `[ExprOf<U>; N]` |
/// | a struct | a struct with the same fields, each an `ExprOf` its type |
///
/// It also builds a struct, and takes one apart:
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// use safecl::ExprOf;
///
/// safecl::element_struct! {
///     #[derive(Debug, PartialEq)]
///     struct Sale { shop: u32, price: f32 }
/// }
///
/// let sales = Buffer::from_slice(&queue, &[Sale { shop: 7, price: 3.0 }])?;
/// let halved = sales.iter().map(|sale| ExprOf::<Sale> { price: sale.price / 2.0, ..sale });
/// assert_eq!(halved.collect(&queue)?.to_vec(&queue)?, [Sale { shop: 7, price: 1.5 }]);
/// # Ok::<(), safecl::Error>(())
/// ```
pub type ExprOf<T> = <T as IntoTraced>::Traced;

/// A traced value that one buffer can hold: the [`ExprOf`] a [`Traceable`] element.
#[diagnostic::on_unimplemented(
    message = "one buffer cannot hold items of type `{Self}`",
    note = "it holds numbers, vectors, arrays and `element_struct!` structs, but no tuples or `bool`s"
)]
pub trait Stored: Traced<Host: Element> {}

impl<T: Number> Stored for Expr<T> {}
impl<V: Stored, const N: usize> Stored for [V; N] {}

/// A traced number, or a vector or array of numbers of one type. These have a sum, a product, a
/// minimum and a maximum, lane by lane.
#[diagnostic::on_unimplemented(
    message = "this needs numbers, or vectors or arrays of them, and not `{Self}`",
    note = "`map` each item to one of its fields first, or combine the items with `reduce`"
)]
pub trait Lanewise: Stored {
    /// The type of each number.
    type Lane: Number;

    /// The value on the host with `lane` in every lane.
    #[doc(hidden)]
    fn host_splat(lane: Self::Lane) -> Self::Host {
        Self::host_from_words(&mut |_| super::Primitive::to_word(lane))
    }

    /// Applies `f` to each lane and the same lane of `other`.
    fn lanewise(
        self,
        other: Self,
        f: impl Fn(Expr<Self::Lane>, Expr<Self::Lane>) -> Expr<Self::Lane>,
    ) -> Self {
        map_fields([self, other], |_, [a, b]| f(Expr::new(a), Expr::new(b)).handle)
    }
}

impl<T: Number> Lanewise for Expr<T> {
    type Lane = T;
}

impl<V: Lanewise, const N: usize> Lanewise for [V; N] {
    type Lane = V::Lane;
}

impl<V: IntoTraced, const N: usize> IntoTraced for [V; N] {
    type Traced = [V::Traced; N];

    fn into_traced(self) -> Self::Traced {
        self.map(V::into_traced)
    }
}

// SAFETY: each method goes through the `N` parts in order.
unsafe impl<V: Traced, const N: usize> Traced for [V; N] {
    type Host = [V::Host; N];

    fn for_each_kind(visit: &mut impl FnMut(Kind)) {
        (0..N).for_each(|_| V::for_each_kind(visit));
    }

    fn for_each_field(self, visit: &mut impl FnMut(Kind, Handle)) {
        self.into_iter().for_each(|part| part.for_each_field(visit));
    }

    fn from_fields(next: &mut impl FnMut(Kind) -> Handle) -> Self {
        array::from_fn(|_| V::from_fields(next))
    }

    fn host_from_words(next: &mut impl FnMut(Kind) -> u64) -> Self::Host {
        array::from_fn(|_| V::host_from_words(next))
    }
}

/// Gives a struct of [`element_struct!`](crate::element_struct) its [`ExprOf`].
///
/// A field that closures cannot compute with must not be an error here. With `for<'a>`, its bound
/// is checked only where the struct is used.
#[doc(hidden)]
#[macro_export]
macro_rules! __traced_struct {
    ([$($visibility:tt)*] $name:ident $parameters:tt $arguments:tt [$($bounds:tt)*]
        $($field_visibility:vis $field:ident: $ty:ty),+
    ) => {
        $crate::__traced_struct! {
            @bounded [$($visibility)*] $name $parameters $arguments
            [$($bounds)* $(for<'a> $ty: $crate::compute::Traceable,)+]
            $($field_visibility $field: $ty),+
        }
    };
    (@bounded [$($visibility:tt)*] $name:ident [$($parameters:tt)*] [$($arguments:tt)*] [$($bounds:tt)*]
        $($field_visibility:vis $field:ident: $ty:ty),+
    ) => {
        #[doc(hidden)]
        #[allow(private_bounds)]
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        $($visibility)* struct StructExpr<$($parameters)*> where $($bounds)* {
            $($field_visibility $field: $crate::ExprOf<$ty>),+
        }

        impl<$($parameters)*> ::core::convert::From<$name<$($arguments)*>> for StructExpr<$($arguments)*>
        where $($bounds)* {
            #[inline]
            fn from(value: $name<$($arguments)*>) -> Self {
                Self { $($field: <$ty as $crate::compute::IntoTraced>::into_traced(value.$field)),+ }
            }
        }

        impl<$($parameters)*> $crate::compute::IntoTraced for $name<$($arguments)*> where $($bounds)* {
            type Traced = StructExpr<$($arguments)*>;

            #[inline]
            fn into_traced(self) -> Self::Traced {
                ::core::convert::From::from(self)
            }
        }

        impl<$($parameters)*> $crate::compute::IntoTraced for StructExpr<$($arguments)*> where $($bounds)* {
            type Traced = Self;

            #[inline]
            fn into_traced(self) -> Self {
                self
            }
        }

        impl<$($parameters)*> $crate::compute::Stored for StructExpr<$($arguments)*> where $($bounds)* {}

        // SAFETY: each method goes through the same fields in order.
        unsafe impl<$($parameters)*> $crate::compute::Traced for StructExpr<$($arguments)*> where $($bounds)* {
            type Host = $name<$($arguments)*>;

            fn for_each_kind(visit: &mut impl ::core::ops::FnMut($crate::compute::Kind)) {
                $(<$crate::ExprOf<$ty> as $crate::compute::Traced>::for_each_kind(visit);)+
            }

            fn for_each_field(
                self,
                visit: &mut impl ::core::ops::FnMut($crate::compute::Kind, $crate::compute::Handle),
            ) {
                $($crate::compute::Traced::for_each_field(self.$field, visit);)+
            }

            fn from_fields(
                next: &mut impl ::core::ops::FnMut($crate::compute::Kind) -> $crate::compute::Handle,
            ) -> Self {
                Self { $($field: $crate::compute::Traced::from_fields(next)),+ }
            }

            fn host_from_words(
                next: &mut impl ::core::ops::FnMut($crate::compute::Kind) -> ::core::primitive::u64,
            ) -> Self::Host {
                $name { $($field: <$crate::ExprOf<$ty> as $crate::compute::Traced>::host_from_words(next)),+ }
            }
        }
    };
}
