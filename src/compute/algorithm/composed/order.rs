//! When items are equal, and the order that `sort` leaves them in.

use crate::compute::trace::{Expr, Number, Primitive, Traced, for_tuples};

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

/// An unsigned integer that is ordered as `sort` orders `value`.
pub(super) fn rank<T: Number>(value: Expr<T>) -> Expr<T::Unsigned> {
    let bits = value.bit_pattern();
    let sign = Expr::literal(T::Unsigned::from_word(T::KIND.sign_bit()));
    if T::KIND.is_float() { bits.ge(sign).select(!bits, bits ^ sign) } else { bits ^ sign }
}

/// The value whose [`rank`] this is.
pub(super) fn from_rank<T: Number>(rank: u64) -> T {
    let sign = T::KIND.sign_bit();
    T::from_word(if T::KIND.is_float() && rank < sign { !rank } else { rank ^ sign })
}
