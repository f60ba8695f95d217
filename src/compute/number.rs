//! Arithmetic on the host for any [`Number`]. Where a function says so, `T` must be a float.

use crate::compute::{
    ir::Kind,
    trace::{Expr, Number},
};

/// The bits in the significand of a float.
pub(super) fn digits<T: Number>() -> u32 {
    if T::KIND == Kind::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }
}

/// A float literal.
pub(super) fn float<T: Number>(value: f64) -> Expr<T> {
    Expr::literal(from_f64(value))
}

/// The nearest float.
pub(super) fn from_f64<T: Number>(value: f64) -> T {
    T::from_word(match T::KIND {
        Kind::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    })
}

/// The value of a float.
pub(super) fn to_f64<T: Number>(value: T) -> f64 {
    match T::KIND {
        Kind::F32 => f32::from_bits(value.to_word() as u32).into(),
        _ => f64::from_bits(value.to_word()),
    }
}

/// Numbers the values of a type in order, without gaps. Both zeros of a float are 0.
pub(super) fn ordinal<T: Number>(value: T) -> i128 {
    let (bits, sign) = (i128::from(value.to_word()), i128::from(T::KIND.sign_bit()));
    match T::KIND {
        kind if kind.is_float() && bits >= sign => sign - bits,
        kind if kind.is_signed() && bits >= sign => bits - 2 * sign,
        _ => bits,
    }
}

/// The value with this [`ordinal`].
pub(super) fn from_ordinal<T: Number>(ordinal: i128) -> T {
    let sign = i128::from(T::KIND.sign_bit());
    T::from_word(if T::KIND.is_float() && ordinal < 0 { sign - ordinal } else { ordinal } as u64)
}
