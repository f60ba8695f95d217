//! The Rust types that an [`Expr`](super::Expr) can stand for.

use std::fmt::Debug;

use crate::{compute::ir::Kind, element::Element};

mod sealed {
    pub trait Sealed {}
}

/// A [`Number`] or `bool`.
pub trait Primitive: sealed::Sealed + Copy + Debug + Default + Send + Sync + 'static {
    #[doc(hidden)]
    const KIND: Kind;

    /// The value's bits, extended with zeros.
    #[doc(hidden)]
    fn to_word(self) -> u64;

    /// The value whose bits are the low ones of `word`.
    #[doc(hidden)]
    fn from_word(word: u64) -> Self;
}

/// An integer of 8 to 64 bits, `f32` or `f64`.
pub trait Number: Primitive + Element {
    /// The unsigned integer of the same size.
    type Unsigned: Integer;

    /// Leaves every value as it is when added to it: `-0.0` for floats.
    #[doc(hidden)]
    const ZERO: Self;
    #[doc(hidden)]
    const ONE: Self;
    /// Loses to every value in `min`: NaN for floats.
    #[doc(hidden)]
    const MIN_IDENTITY: Self;
    #[doc(hidden)]
    const MAX_IDENTITY: Self;
}

/// A type with `&`, `|`, `^` and `!`: an [`Integer`] or `bool`.
pub trait Bits: Primitive {}

/// `i8` to `i64`, and `u8` to `u64`.
pub trait Integer: Number + Bits {}

/// A signed integer or a float.
pub trait Signed: Number {}

/// `f32` or `f64`.
pub trait Float: Signed {
    #[doc(hidden)]
    fn from_f64(value: f64) -> Self;
}

macro_rules! integers {
    ($($type:ty: $kind:ident, $unsigned:ty;)*) => {$(
        impl sealed::Sealed for $type {}
        impl Primitive for $type {
            const KIND: Kind = Kind::$kind;
            fn to_word(self) -> u64 {
                (self as $unsigned).into()
            }
            fn from_word(word: u64) -> Self {
                word as Self
            }
        }
        impl Number for $type {
            type Unsigned = $unsigned;
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MIN_IDENTITY: Self = Self::MAX;
            const MAX_IDENTITY: Self = Self::MIN;
        }
        impl Bits for $type {}
        impl Integer for $type {}
    )*};
}

integers! {
    i8: I8, u8;
    i16: I16, u16;
    i32: I32, u32;
    i64: I64, u64;
    u8: U8, u8;
    u16: U16, u16;
    u32: U32, u32;
    u64: U64, u64;
}

impl Signed for i8 {}
impl Signed for i16 {}
impl Signed for i32 {}
impl Signed for i64 {}

macro_rules! floats {
    ($($type:ty: $kind:ident, $unsigned:ty;)*) => {$(
        impl sealed::Sealed for $type {}
        impl Primitive for $type {
            const KIND: Kind = Kind::$kind;
            fn to_word(self) -> u64 {
                self.to_bits().into()
            }
            fn from_word(word: u64) -> Self {
                Self::from_bits(word as $unsigned)
            }
        }
        impl Number for $type {
            type Unsigned = $unsigned;
            const ZERO: Self = -0.0;
            const ONE: Self = 1.0;
            const MIN_IDENTITY: Self = Self::NAN;
            const MAX_IDENTITY: Self = Self::NAN;
        }
        impl Signed for $type {}
        impl Float for $type {
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}

floats! {
    f32: F32, u32;
    f64: F64, u64;
}

impl sealed::Sealed for bool {}
impl Bits for bool {}
impl Primitive for bool {
    const KIND: Kind = Kind::Bool;
    fn to_word(self) -> u64 {
        self.into()
    }
    fn from_word(word: u64) -> Self {
        word as u8 != 0
    }
}
