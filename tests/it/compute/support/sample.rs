use std::{cmp::Ordering, fmt::Debug};

use fastrand::Rng;
use safecl::{Capabilities, compute::Number};

use super::inputs::in_runs;
use crate::support::lacks;

pub fn is_supported<T: Sample>() -> bool {
    std::any::type_name::<T>() != "f64" || !lacks(Capabilities::FP64)
}

/// A number type, with what tests need to make and check values of it.
pub trait Sample: Number + PartialOrd + Debug {
    fn extremes() -> Vec<Self>;
    /// A value whose sums are the same however they are grouped.
    fn summand(rng: &mut Rng) -> Self;
    fn ordinary(rng: &mut Rng) -> Self;
    fn plus(self, other: Self) -> Self;
    fn smaller(self, other: Self) -> Self;
    fn larger(self, other: Self) -> Self;
    fn same(self, other: Self) -> bool;

    /// Any value, and now and then an extreme one.
    fn any(rng: &mut Rng) -> Self {
        match rng.u8(..16) {
            0 => rng.choice(Self::extremes()).unwrap(),
            _ => Self::ordinary(rng),
        }
    }
}

macro_rules! integer_samples {
    ($($type:ident)*) => {$(
        impl Sample for $type {
            fn extremes() -> Vec<Self> {
                let bits = Self::BITS as Self;
                vec![0, 1, 2, 7, bits - 1, bits, !0, !1, Self::MIN, Self::MIN + 1, Self::MAX]
            }
            fn summand(rng: &mut Rng) -> Self {
                rng.$type(..)
            }
            fn ordinary(rng: &mut Rng) -> Self {
                rng.$type(..) >> rng.u32(..Self::BITS).saturating_sub(Self::BITS / 2)
            }
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            fn smaller(self, other: Self) -> Self {
                self.min(other)
            }
            fn larger(self, other: Self) -> Self {
                self.max(other)
            }
            fn same(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}

macro_rules! float_samples {
    ($($type:ident)*) => {$(
        impl Sample for $type {
            fn extremes() -> Vec<Self> {
                let edges = [7, 8, 15, 16, 31, 32, 63, 64].map(|k| Self::powi(2.0, k));
                let others = [0.0, 0.5, 1.0, 1.5, 2.5, Self::MAX, Self::INFINITY, Self::NAN];
                let below = edges.map(Self::next_down);
                [edges, below, others].concat().into_iter().flat_map(|x| [x, -x]).collect()
            }
            fn summand(rng: &mut Rng) -> Self {
                rng.i8(-9..=9).into()
            }
            fn ordinary(rng: &mut Rng) -> Self {
                (rng.$type() - 0.5) * Self::powi(2.0, rng.i32(-4..12))
            }
            fn plus(self, other: Self) -> Self {
                self + other
            }
            fn smaller(self, other: Self) -> Self {
                self.min(other)
            }
            fn larger(self, other: Self) -> Self {
                self.max(other)
            }
            fn same(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || self.is_nan() && other.is_nan()
            }
        }
    )*};
}

integer_samples!(i8 i16 i32 i64 u8 u16 u32 u64);
float_samples!(f32 f64);

/// Makes a test that calls `$check` for the `quick` types, or in an exhaustive run for `all`, which
/// are by default all number types.
macro_rules! for_each_type {
    ($check:ident, quick: $($quick:ident)+) => {
        for_each_type!($check, quick: $($quick)+, all: i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);
    };
    ($check:ident, quick: $($quick:ident)+, all: $($type:ident)+) => {
        mod $check {
            #[test]
            fn for_each_type() {
                let quick = [$(stringify!($quick)),+];
                $(if crate::compute::support::is_exhaustive() || quick.contains(&stringify!($type)) {
                    println!("with {}", stringify!($type));
                    super::$check::<$type>();
                })+
            }
        }
    };
}
pub(crate) use for_each_type;

/// A type with the order of `sort`.
pub trait Sorted: Sample + Number + Debug {
    fn order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap()
    }

    /// Sorted values, with repeats and extremes.
    fn sorted(rng: &mut Rng, len: usize) -> Vec<Self> {
        let mut values = in_runs(rng, len, Self::any);
        values.sort_by(Self::order);
        values
    }
}

impl Sorted for u8 {}
impl Sorted for i16 {}
impl Sorted for i32 {}
impl Sorted for u64 {}
impl Sorted for f32 {
    fn order(&self, other: &Self) -> Ordering {
        self.total_cmp(other)
    }
}
