//! The methods of float expressions, under Rust's names.

use std::f64::consts::PI;

use super::{primitive::Float, value::Expr};
use crate::compute::ir::Op;

macro_rules! unary {
    ($($(#[$doc:meta])* $method:ident $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(self) -> Self {
            self.unary(Op::$op)
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $method:ident($other:ident) $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(self, $other: impl Into<Self>) -> Self {
            self.binary(Op::$op, $other)
        }
    )*};
}

/// Roots, powers, logarithms and trigonometry are as exact as OpenCL requires: within 2 to 6 units
/// in the last place, and 16 for [`powf`](Self::powf).
impl<T: Float> Expr<T> {
    unary! {
        /// The largest integer that is not above `self`.
        floor Floor;
        /// The smallest integer that is not below `self`.
        ceil Ceil;
        /// The nearest integer, with halves rounded away from zero.
        round Round;
        /// The nearest integer, with halves rounded to the even one.
        round_ties_even Rint;
        /// The integer part.
        trunc Trunc;
        /// The square root.
        sqrt Sqrt;
        /// The cube root.
        cbrt Cbrt;
        /// e to the power of `self`.
        exp Exp;
        /// 2 to the power of `self`.
        exp2 Exp2;
        /// `self.exp() - 1.0`, exact even near zero.
        exp_m1 Expm1;
        /// The natural logarithm.
        ln Log;
        /// The logarithm to base 2.
        log2 Log2;
        /// The logarithm to base 10.
        log10 Log10;
        /// `(1.0 + self).ln()`, exact even near zero.
        ln_1p Log1p;
        /// The sine of an angle in radians.
        sin Sin;
        /// The cosine of an angle in radians.
        cos Cos;
        /// The tangent of an angle in radians.
        tan Tan;
        /// The arcsine, in radians.
        asin Asin;
        /// The arccosine, in radians.
        acos Acos;
        /// The arctangent, in radians.
        atan Atan;
        /// The hyperbolic sine.
        sinh Sinh;
        /// The hyperbolic cosine.
        cosh Cosh;
        /// The hyperbolic tangent.
        tanh Tanh;
        /// The inverse hyperbolic sine.
        asinh Asinh;
        /// The inverse hyperbolic cosine.
        acosh Acosh;
        /// The inverse hyperbolic tangent.
        atanh Atanh;
    }

    binary! {
        /// `self` to the power of `exponent`.
        powf(exponent) Pow;
        /// The length of the vector `(self, other)`.
        hypot(other) Hypot;
        /// The angle of the vector `(x, self)`, in radians.
        atan2(x) Atan2;
        /// The magnitude of `self` with the sign of `sign`.
        copysign(sign) Copysign;
    }

    fn exactly(value: f64) -> Self {
        Self::literal(T::from_f64(value))
    }

    /// `self` to the power of `exponent`, by repeated multiplication.
    pub fn powi(self, exponent: impl Into<Expr<i32>>) -> Self {
        Self::apply(Op::Powi, &[self.handle, exponent.into().handle])
    }

    /// `self * factor + term`, rounded once.
    pub fn mul_add(self, factor: impl Into<Self>, term: impl Into<Self>) -> Self {
        let operands = [self, factor.into(), term.into()];
        Self::apply(Op::Fma, &operands.map(|operand| operand.handle))
    }

    /// The fractional part, with the sign of `self`.
    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    /// `1.0 / self`
    pub fn recip(self) -> Self {
        Self::exactly(1.0) / self
    }

    /// The logarithm to any base.
    pub fn log(self, base: impl Into<Self>) -> Self {
        self.ln() / base.into().ln()
    }

    /// The sine and the cosine.
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    /// Converts radians to degrees.
    pub fn to_degrees(self) -> Self {
        self * Self::exactly(180.0 / PI)
    }

    /// Converts degrees to radians.
    pub fn to_radians(self) -> Self {
        self * Self::exactly(PI / 180.0)
    }

    /// Whether this is not a number.
    pub fn is_nan(self) -> Expr<bool> {
        self.ne(self)
    }

    /// Whether this is positive or negative infinity.
    pub fn is_infinite(self) -> Expr<bool> {
        self.abs().eq(Self::exactly(f64::INFINITY))
    }

    /// Whether this is neither infinite nor NaN.
    pub fn is_finite(self) -> Expr<bool> {
        self.abs().lt(Self::exactly(f64::INFINITY))
    }

    /// Whether the sign bit is set, as it is for `-0.0`.
    pub fn is_sign_negative(self) -> Expr<bool> {
        self.to_bits().ge(Self::exactly(-0.0).to_bits())
    }

    /// Whether the sign bit is clear.
    pub fn is_sign_positive(self) -> Expr<bool> {
        !self.is_sign_negative()
    }

    /// The bits of the value.
    pub fn to_bits(self) -> Expr<T::Unsigned> {
        self.unary(Op::Reinterpret)
    }

    /// The value with these bits.
    pub fn from_bits(bits: Expr<T::Unsigned>) -> Self {
        bits.unary(Op::Reinterpret)
    }
}
