//! Host arithmetic for a number type that is known, but not to the compiler, to be a float.

use crate::compute::{
    ir::Kind,
    trace::{Expr, Number},
};

pub(super) fn digits<T: Number>() -> u32 {
    if T::KIND == Kind::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }
}

pub(super) fn float<T: Number>(value: f64) -> Expr<T> {
    Expr::literal(from_f64(value))
}

pub(super) fn from_f64<T: Number>(value: f64) -> T {
    T::from_word(match T::KIND {
        Kind::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    })
}

pub(super) fn to_f64<T: Number>(value: T) -> f64 {
    match T::KIND {
        Kind::F32 => f32::from_bits(value.to_word() as u32).into(),
        _ => f64::from_bits(value.to_word()),
    }
}
