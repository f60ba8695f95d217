//! When items are equal.

use crate::compute::trace::{Expr, Primitive, Traced, for_tuples};

/// An item that can be compared for equality: a number, a `bool`, or a tuple of such items.
///
/// Floats compare as with `==`: NaN equals nothing, and `-0.0` equals `0.0`.
pub trait Equatable: Traced {
    /// Whether all fields are equal.
    fn equals(self, other: Self) -> Expr<bool>;
}

impl<T: Primitive> Equatable for Expr<T> {
    fn equals(self, other: Self) -> Expr<bool> {
        self.eq(other)
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Equatable),*> Equatable for ($($part,)*) {
            fn equals(self, other: Self) -> Expr<bool> {
                $(self.$index.equals(other.$index))&*
            }
        }
    )*};
}

for_tuples!(tuples);
