//! Sums of multiples of values, in exact arithmetic.

use std::ops::{Add, Mul, Neg, Sub};

use crate::compute::ir::{Id, Kind};

/// The value of a node, read as a signed or an unsigned integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Atom {
    pub node: Id,
    pub signed: bool,
}

/// The integers from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub fn of(kind: Kind) -> Self {
        let min = kind.integer(kind.sign_bit());
        Self { min, max: min + i128::from(kind.truncate(u64::MAX)) }
    }

    pub fn fits(self, kind: Kind) -> bool {
        let all = Self::of(kind);
        all.min <= self.min && self.max <= all.max
    }

    pub fn magnitude(self) -> i128 {
        self.max.max(-self.min)
    }
}

/// A constant plus a multiple of each of some atoms, which are in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Linear {
    pub constant: i128,
    pub terms: Vec<(Atom, i128)>,
}

impl Linear {
    /// Whether it is short, and far enough from the limits of `i128` to be multiplied by a factor
    /// of another such sum and then evaluated.
    pub fn is_small(&self) -> bool {
        self.terms.len() <= 8
            && self.constant.abs() < 1 << 80
            && self.terms.iter().all(|(_, factor)| factor.abs() < 1 << 28)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The factor of the atom of this node, and the rest.
    pub fn split(&self, node: Id) -> (i128, Self) {
        let (own, terms): (Vec<_>, _) = self.terms.iter().partition(|(atom, _)| atom.node == node);
        (own.iter().map(|(_, factor)| factor).sum(), Self { constant: self.constant, terms })
    }
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Self {
        Self { constant: 0, terms: vec![(atom, 1)] }
    }
}

impl<T: Into<Linear>> Add<T> for Linear {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        let other = other.into();
        self.constant += other.constant;
        for (atom, factor) in other.terms {
            match self.terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(position) => self.terms[position].1 += factor,
                Err(position) => self.terms.insert(position, (atom, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl Mul<i128> for Linear {
    type Output = Self;

    fn mul(mut self, factor: i128) -> Self {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl Neg for Linear {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl<T: Into<Linear>> Sub<T> for Linear {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}
