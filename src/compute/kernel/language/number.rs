//! Bounds for kernels that are generic over numbers. Their methods work on the host too.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, Sub, SubAssign};

use crate::compute::{
    ir::Kind,
    kernel::value::{BuiltIn, Value},
    trace::{Float, Number},
};

/// A [`Number`] with its operators, for generic kernels. `T::default()` is zero.
///
/// ```
/// use safecl::compute::Scalar;
///
/// #[safecl::device]
/// fn mean<T: Scalar, const N: usize>(values: [T; N]) -> T {
///     values.iter().fold(T::default(), |sum, &value| sum + value) / (N as u32).cast()
/// }
///
/// assert_eq!(mean([1.0, 2.0]), 1.5);
/// ```
pub trait Scalar:
    Number
    + Value
    + BuiltIn
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    /// `self as U`.
    fn cast<U: Scalar>(self) -> U;
}

macro_rules! scalars {
    ($($number:ty)+) => {$(
        #[allow(clippy::unnecessary_cast, reason = "it is necessary for the other types")]
        impl Scalar for $number {
            fn cast<U: Scalar>(self) -> U {
                U::from_word(match U::KIND {
                    Kind::I8 => self as i8 as u64,
                    Kind::I16 => self as i16 as u64,
                    Kind::I32 => self as i32 as u64,
                    Kind::I64 => self as i64 as u64,
                    Kind::Bool | Kind::U8 => self as u8 as u64,
                    Kind::U16 => self as u16 as u64,
                    Kind::U32 => self as u32 as u64,
                    Kind::U64 => self as u64,
                    Kind::F32 => (self as f32).to_bits().into(),
                    Kind::F64 => (self as f64).to_bits(),
                })
            }
        }
    )+};
}

scalars!(i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);

macro_rules! real {
    ($($name:ident($($other:ident),*)),+ $(,)?) => {
        /// `f32` or `f64` with its methods, for generic kernels. Write a constant as `0.5f64.cast()`.
        pub trait Real: Scalar + Float + Neg<Output = Self> {
            /// `1.0 / self.sqrt()`, which a GPU computes much faster, to 2 units in the last place.
            fn rsqrt(self) -> Self {
                self.sqrt().recip()
            }

            $(
                #[doc = concat!("[`f32::", stringify!($name), "`]")]
                fn $name(self $(, $other: Self)*) -> Self;
            )+
        }

        real!(@impl f32: $($name($($other),*)),+);
        real!(@impl f64: $($name($($other),*)),+);
    };
    (@impl $float:ty: $($name:ident($($other:ident),*)),+) => {
        impl Real for $float {$(
            fn $name(self $(, $other: Self)*) -> Self {
                <$float>::$name(self $(, $other)*)
            }
        )+}
    };
}

real! {
    abs(), signum(), min(other), max(other), clamp(min, max), floor(), ceil(), round(), trunc(),
    fract(), recip(), sqrt(), cbrt(), exp(), exp2(), ln(), log2(), log10(), powf(exponent), sin(),
    cos(), tan(), asin(), acos(), atan(), atan2(x), sinh(), cosh(), tanh(), hypot(other),
    copysign(sign), mul_add(factor, term),
}
