//! The order that `sort` leaves numbers in.

use crate::compute::trace::{Expr, Number, Primitive};

/// An unsigned integer that is ordered as `sort` orders `value`.
pub(crate) fn rank<T: Number>(value: Expr<T>) -> Expr<T::Unsigned> {
    let bits = value.bit_pattern();
    let sign = Expr::literal(T::Unsigned::from_word(T::KIND.sign_bit()));
    if T::KIND.is_float() { bits.ge(sign).select(!bits, bits ^ sign) } else { bits ^ sign }
}

/// The value whose [`rank`] this is.
pub(super) fn from_rank<T: Number>(rank: u64) -> T {
    let sign = T::KIND.sign_bit();
    T::from_word(if T::KIND.is_float() && rank < sign { !rank } else { rank ^ sign })
}
