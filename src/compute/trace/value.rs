//! [`Expr`], and the methods that all its numeric types share.

use std::marker::PhantomData;

use super::{
    primitive::{Number, Primitive, Signed},
    recorder::{self, Handle},
};
use crate::compute::ir::Op;

/// A value of type `T` that will be computed on the device.
///
/// The closures that algorithms take run on the host, with `Expr`s for arguments. What they
/// do with them is recorded and becomes OpenCL C. So the arithmetic and bit operators work as
/// usual, with an `Expr` or a plain number on either side, but comparisons are methods such as
/// [`lt`](Self::lt), `if` is [`select`](Self::select), and a loop that depends on the data is
/// [`repeat`](crate::repeat) or [`repeat_while`](crate::repeat_while). Inside `closure!`, Rust's own
/// syntax works instead.
///
/// Every operation has a result for every input. Integers wrap, `x / 0` is 0, `x % 0` is `x`, and
/// a shift uses only the low bits of its amount. `a * b + c` rounds twice, as it does in Rust.
///
/// ```
/// use safecl::Expr;
///
/// // Plain functions can be part of an expression.
/// fn collatz_step(n: Expr<u32>) -> Expr<u32> {
///     (n % 2).eq(0).select(n / 2, 3 * n + 1)
/// }
/// ```
///
/// An `Expr` means nothing outside the closure that made it: an algorithm that meets one from
/// elsewhere returns an error. It has no `==`, which could only compare the wrong thing:
///
/// ```compile_fail,E0369
/// fn is_same(a: safecl::Expr<u32>, b: safecl::Expr<u32>) -> bool {
///     a == b
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "an expression has no effect unless its closure returns it"]
pub struct Expr<T> {
    pub(super) handle: Handle,
    _type: PhantomData<T>,
}

impl<T: Primitive> From<T> for Expr<T> {
    fn from(value: T) -> Self {
        Self::new(recorder::constant(T::KIND, value.to_word()))
    }
}

impl<T: Primitive> Expr<T> {
    pub(super) fn new(handle: Handle) -> Self {
        // Kernels rely on types, such as a `bool` being 0 or 1, and users can call `from_fields`.
        assert_eq!(handle.kind, T::KIND, "a value cannot change its type");
        Self { handle, _type: PhantomData }
    }

    pub(super) fn apply(op: Op, operands: &[Handle]) -> Self {
        Self::new(recorder::apply(op, T::KIND, operands))
    }

    pub(super) fn unary<U: Primitive>(self, op: Op) -> Expr<U> {
        Expr::apply(op, &[self.handle])
    }

    pub(super) fn binary<U: Primitive>(self, op: Op, other: impl Into<Self>) -> Expr<U> {
        Expr::apply(op, &[self.handle, other.into().handle])
    }

    /// A constant that is written into the source.
    pub(crate) fn literal(value: T) -> Self {
        Self::new(recorder::literal(T::KIND, value.to_word()))
    }

    /// A constant that is passed at launch.
    pub(crate) fn captured(value: T) -> Self {
        Self::new(recorder::captured(T::KIND, value.to_word()))
    }

    /// A scalar parameter of the function being traced.
    pub(crate) fn parameter(name: &'static str) -> Self {
        Self::new(recorder::parameter(T::KIND, name, None))
    }

    /// `self as U`. Floats become integers by rounding toward zero and saturating; NaN becomes 0.
    pub fn cast<U: Number>(self) -> Expr<U> {
        self.unary(Op::Cast)
    }

    /// `self == other`
    pub fn eq(self, other: impl Into<Self>) -> Expr<bool> {
        self.binary(Op::Equal, other)
    }

    /// `self != other`
    pub fn ne(self, other: impl Into<Self>) -> Expr<bool> {
        !self.eq(other)
    }

    /// `self < other`
    pub fn lt(self, other: impl Into<Self>) -> Expr<bool> {
        self.binary(Op::Less, other)
    }

    /// `self <= other`
    pub fn le(self, other: impl Into<Self>) -> Expr<bool> {
        self.binary(Op::LessOrEqual, other)
    }

    /// `self > other`
    pub fn gt(self, other: impl Into<Self>) -> Expr<bool> {
        other.into().lt(self)
    }

    /// `self >= other`
    pub fn ge(self, other: impl Into<Self>) -> Expr<bool> {
        other.into().le(self)
    }
}

impl<T: Number> Expr<T> {
    pub(super) fn zero() -> Self {
        Self::literal(T::default())
    }

    /// The same bits as an unsigned integer.
    pub(crate) fn bit_pattern(self) -> Expr<T::Unsigned> {
        self.unary(Op::Reinterpret)
    }

    /// `condition`, or else whether `self` is NaN.
    pub(crate) fn is_nan_or(self, condition: Expr<bool>) -> Expr<bool> {
        if T::KIND.is_float() { condition | self.ne(self) } else { condition }
    }

    /// The smaller value. If one is NaN, the other.
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.is_nan_or(other.lt(self)).select(other, self)
    }

    /// The larger value. If one is NaN, the other.
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.is_nan_or(other.gt(self)).select(other, self)
    }

    /// The nearest value in `min..=max`. NaN stays NaN. Where Rust would panic because `min` is
    /// above `max`, the result is `max`.
    pub fn clamp(self, min: impl Into<Self>, max: impl Into<Self>) -> Self {
        let (min, max) = (min.into(), max.into());
        let raised = self.lt(min).select(min, self);
        raised.gt(max).select(max, raised)
    }

    /// The remainder that is not negative. For integers, `self` if `divisor` is 0.
    pub fn rem_euclid(self, divisor: impl Into<Self>) -> Self {
        let divisor = divisor.into();
        let remainder = self % divisor;
        let raised = remainder + divisor.unary::<T>(Op::Abs);
        remainder.lt(Self::zero()).select(raised, remainder)
    }

    /// The quotient that goes with [`rem_euclid`](Self::rem_euclid).
    pub fn div_euclid(self, divisor: impl Into<Self>) -> Self {
        let (divisor, zero, one) = (divisor.into(), Self::zero(), Self::literal(T::ONE));
        let mut quotient = self / divisor;
        if T::KIND.is_float() {
            quotient = quotient.unary(Op::Trunc);
        }
        let adjusted = divisor.gt(zero).select(quotient - one, quotient + one);
        ((self % divisor).lt(zero) & divisor.ne(zero)).select(adjusted, quotient)
    }
}

impl<T: Signed> Expr<T> {
    /// The absolute value. That of an integer's `MIN` is `MIN`.
    pub fn abs(self) -> Self {
        self.unary(Op::Abs)
    }

    /// 1 with the sign of `self`. The integer 0 gives 0, and NaN gives NaN.
    pub fn signum(self) -> Self {
        let one = Self::literal(T::ONE);
        if T::KIND.is_float() {
            let signed_one: Self = one.binary(Op::Copysign, self);
            self.ne(self).select(self, signed_one)
        } else {
            self.clamp(-one, one)
        }
    }
}
