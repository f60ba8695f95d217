//! The methods of integer expressions, under Rust's names.

use super::{primitive::Integer, value::Expr};
use crate::compute::ir::Op;

impl<T: Integer> Expr<T> {
    /// The same as `+`.
    pub fn wrapping_add(self, other: impl Into<Self>) -> Self {
        self + other.into()
    }

    /// The same as `-`.
    pub fn wrapping_sub(self, other: impl Into<Self>) -> Self {
        self - other.into()
    }

    /// The same as `*`.
    pub fn wrapping_mul(self, other: impl Into<Self>) -> Self {
        self * other.into()
    }

    /// `self + other`, stopping at the bounds of the type.
    pub fn saturating_add(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        let sum = self + other;
        self.saturate(sum, other.lt(Self::zero()))
    }

    /// `self - other`, stopping at the bounds of the type.
    pub fn saturating_sub(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        let difference = self - other;
        self.saturate(difference, other.gt(Self::zero()))
    }

    /// Whether `result` wrapped around on its way up or down from `self`.
    pub(super) fn wraps(self, result: Self, downward: Expr<bool>) -> Expr<bool> {
        result.lt(self) ^ downward
    }

    /// `result`, or the bound at which it wrapped around.
    pub(super) fn saturate(self, result: Self, downward: Expr<bool>) -> Self {
        let (max, min) = (T::MIN_IDENTITY, T::MAX_IDENTITY);
        let bound = downward.select(Self::literal(min), Self::literal(max));
        self.wraps(result, downward).select(bound, result)
    }

    /// The distance between two values.
    pub fn abs_diff(self, other: impl Into<Self>) -> Expr<T::Unsigned> {
        let other = other.into();
        self.lt(other).select(other - self, self - other).cast()
    }

    /// `self` to the power of `exponent`, wrapping.
    pub fn pow(self, exponent: impl Into<Expr<u32>>) -> Self {
        Self::apply(Op::Pow, &[self.handle, exponent.into().handle])
    }

    /// How many bits are set.
    pub fn count_ones(self) -> Expr<u32> {
        self.unary(Op::CountOnes)
    }

    /// How many bits are clear.
    pub fn count_zeros(self) -> Expr<u32> {
        (!self).count_ones()
    }

    /// How many bits are clear above the highest one that is set.
    pub fn leading_zeros(self) -> Expr<u32> {
        self.unary(Op::LeadingZeros)
    }

    /// How many bits are clear below the lowest one that is set.
    pub fn trailing_zeros(self) -> Expr<u32> {
        (!self & (self - Self::literal(T::ONE))).count_ones()
    }

    /// Shifts left, and the bits that fall off come back on the right.
    pub fn rotate_left(self, amount: impl Into<Expr<u32>>) -> Self {
        let (bits, amount) = (self.cast::<T::Unsigned>(), amount.into());
        ((bits << amount) | (bits >> (Expr::<u32>::zero() - amount))).cast()
    }

    /// Shifts right, and the bits that fall off come back on the left.
    pub fn rotate_right(self, amount: impl Into<Expr<u32>>) -> Self {
        self.rotate_left(Expr::<u32>::zero() - amount.into())
    }
}

impl Expr<u64> {
    /// The block of Philox4x32-10 for `counter`, with this key. The low halves come first.
    pub(crate) fn philox(self, counter: [Self; 2]) -> [Self; 2] {
        let operands = [counter[0].handle, counter[1].handle, self.handle];
        [Op::PhiloxLow, Op::PhiloxHigh].map(|op| Self::apply(op, &operands))
    }
}
