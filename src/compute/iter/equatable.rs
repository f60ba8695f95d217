//! When items are equal.

use crate::compute::trace::{Expr, Traced, equal};

/// An item that can be compared for equality, which every [`Traced`] value can.
///
/// Floats compare as with `==`: NaN equals nothing, and `-0.0` equals `0.0`.
pub trait Equatable: Traced {
    /// Whether all fields are equal.
    fn equals(self, other: Self) -> Expr<bool>;
}

impl<V: Traced> Equatable for V {
    fn equals(self, other: Self) -> Expr<bool> {
        equal(self, other)
    }
}
