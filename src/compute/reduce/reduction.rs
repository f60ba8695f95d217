//! Reductions as values, so that several can share one pass.

use std::fmt;

use crate::{
    compute::{
        iter::Collect,
        trace::{Expr, IntoTraced, Lanewise, Number, Stored, Traced, call, for_tuples},
    },
    error::{AlgorithmError, Result},
};

/// A way to combine items of type `V` into one value, for [`Iter::aggregate`](crate::Iter::aggregate).
///
/// | Reduction | Gives |
/// |---|---|
/// | [`Sum`], [`Product`] | a number, or a vector lane by lane; integers wrap |
/// | [`Min`], [`Max`] | an `Option` of the same, which is NaN only if all items are |
/// | [`Count`] | a `usize`; on the device, a `u64` |
/// | [`Fold`] | what its closure gives |
/// | a tuple of these | a tuple: of the same item reduced in each way, or of each part of a tuple reduced in its own way |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot reduce items of type `{V}`",
    note = "a tuple of reductions takes numbers, or tuples of the same length"
)]
pub trait Reduction<V> {
    /// The result on the host.
    type Output;

    /// The result on the device.
    type Value: Collect;

    #[doc(hidden)]
    type Total: Traced;

    #[doc(hidden)]
    const IS_COMMUTATIVE: bool;

    #[doc(hidden)]
    fn identity(&self) -> Host<Self::Total>;

    #[doc(hidden)]
    fn lift(&self, item: V) -> Self::Total;

    #[doc(hidden)]
    fn combine(&self, a: Self::Total, b: Self::Total) -> Self::Total;

    #[doc(hidden)]
    fn value(total: Self::Total) -> Self::Value;

    #[doc(hidden)]
    fn output(total: Host<Self::Total>) -> Result<Self::Output>;
}

type Host<V> = <V as Traced>::Host;

/// The [`Reduction`] that adds.
#[derive(Clone, Copy, Debug)]
pub struct Sum;

/// The [`Reduction`] that multiplies.
#[derive(Clone, Copy, Debug)]
pub struct Product;

macro_rules! totals {
    ($($name:ident: $identity:ident, $operator:tt;)*) => {$(
        impl<V: Lanewise> Reduction<V> for $name {
            type Output = V::Host;
            type Value = V;
            type Total = V;
            const IS_COMMUTATIVE: bool = true;

            fn identity(&self) -> V::Host {
                V::host_splat(Number::$identity)
            }

            fn lift(&self, item: V) -> V {
                item
            }

            fn combine(&self, a: V, b: V) -> V {
                a.lanewise(b, |a, b| a $operator b)
            }

            fn value(total: V) -> V {
                total
            }

            fn output(total: V::Host) -> Result<V::Host> {
                Ok(total)
            }
        }
    )*};
}

totals! {
    Sum: ZERO, +;
    Product: ONE, *;
}

/// The [`Reduction`] to the smallest item. Without items, its value on the device is the largest
/// integer, or NaN.
#[derive(Clone, Copy, Debug)]
pub struct Min;

/// The [`Reduction`] to the largest item. Without items, its value on the device is the smallest
/// integer, or NaN.
#[derive(Clone, Copy, Debug)]
pub struct Max;

macro_rules! extremes {
    ($($name:ident: $identity:ident, $pick:ident;)*) => {$(
        impl<V: Lanewise> Reduction<V> for $name {
            type Output = Option<V::Host>;
            type Value = V;
            type Total = (Expr<bool>, V);
            const IS_COMMUTATIVE: bool = true;

            fn identity(&self) -> (bool, V::Host) {
                (false, V::host_splat(Number::$identity))
            }

            fn lift(&self, item: V) -> Self::Total {
                (Expr::literal(true), item)
            }

            fn combine(&self, a: Self::Total, b: Self::Total) -> Self::Total {
                (a.0 | b.0, a.1.lanewise(b.1, Expr::$pick))
            }

            fn value((_, extreme): Self::Total) -> V {
                extreme
            }

            fn output((exists, extreme): (bool, V::Host)) -> Result<Option<V::Host>> {
                Ok(exists.then_some(extreme))
            }
        }
    )*};
}

extremes! {
    Min: MIN_IDENTITY, min;
    Max: MAX_IDENTITY, max;
}

/// The [`Reduction`] that counts.
#[derive(Clone, Copy, Debug)]
pub struct Count;

impl<V> Reduction<V> for Count {
    type Output = usize;
    type Value = Expr<u64>;
    type Total = Expr<u64>;
    const IS_COMMUTATIVE: bool = true;

    fn identity(&self) -> u64 {
        0
    }

    fn lift(&self, _: V) -> Expr<u64> {
        Expr::literal(1)
    }

    fn combine(&self, a: Expr<u64>, b: Expr<u64>) -> Expr<u64> {
        a + b
    }

    fn value(total: Expr<u64>) -> Expr<u64> {
        total
    }

    fn output(total: u64) -> Result<usize> {
        AlgorithmError::fit_usize(total)
    }
}

/// The [`Reduction`] by a closure.
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// use safecl::compute::Fold;
///
/// let x = Buffer::from_slice(&queue, &[0b0111u8, 0b1110])?;
/// let (any, all) = (Fold::new(0u8, |a, b| a | b), Fold::new(!0u8, |a, b| a & b));
/// assert_eq!(x.iter().aggregate(&queue, (any, all))?, (0b1111, 0b0110));
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Fold<H, F> {
    identity: H,
    combine: F,
}

impl<H: IntoTraced, F> Fold<H, F> {
    /// `combine` should be associative, and `identity` should change nothing on either side of it,
    /// as it may be combined any number of times. The earlier operand always comes first.
    pub fn new<R: IntoTraced<Traced = H::Traced>>(identity: H, combine: F) -> Self
    where
        F: Fn(H::Traced, H::Traced) -> R,
    {
        Self { identity, combine }
    }
}

impl<H, F> fmt::Debug for Fold<H, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fold").finish_non_exhaustive()
    }
}

impl<V: Collect, F: Fn(V, V) -> R, R: IntoTraced<Traced = V>> Reduction<V> for Fold<V::Host, F> {
    type Output = V::Host;
    type Value = V;
    type Total = V;
    const IS_COMMUTATIVE: bool = false;

    fn identity(&self) -> V::Host {
        self.identity
    }

    fn lift(&self, item: V) -> V {
        item
    }

    fn combine(&self, a: V, b: V) -> V {
        call(&self.combine, |f| f(a, b).into_traced())
    }

    fn value(total: V) -> V {
        total
    }

    fn output(total: V::Host) -> Result<V::Host> {
        Ok(total)
    }
}

/// An item as a tuple of `N` reductions sees it: a part for each.
#[allow(unnameable_types, reason = "it only serves the tuples of reductions")]
pub trait Part<const N: usize, const INDEX: usize>: Copy {
    type Part;

    fn part(self) -> Self::Part;
}

impl<V: Stored, const N: usize, const INDEX: usize> Part<N, INDEX> for V {
    type Part = Self;

    fn part(self) -> Self {
        self
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        tuples!(@reduction { [$($index),*].len() }, $($part $index),*);
        tuples!(@parts { [$($index),*].len() }, [$($part),*] $($part $index)*);
    )*};
    (@parts $len:tt, [$($all:ident),*]) => {};
    (@parts $len:tt, [$($all:ident),*] $part:ident $index:tt $($rest:tt)*) => {
        impl<$($all: Copy),*> Part<$len, $index> for ($($all,)*) {
            type Part = $part;

            fn part(self) -> $part {
                self.$index
            }
        }
        tuples!(@parts $len, [$($all),*] $($rest)*);
    };
    (@reduction $len:tt, $($part:ident $index:tt),*) => {
        impl<V, $($part),*> Reduction<V> for ($($part,)*)
        where
            $(V: Part<$len, $index>, $part: Reduction<<V as Part<$len, $index>>::Part>,)*
        {
            type Output = ($($part::Output,)*);
            type Value = ($($part::Value,)*);
            type Total = ($($part::Total,)*);
            const IS_COMMUTATIVE: bool = $($part::IS_COMMUTATIVE)&*;

            fn identity(&self) -> Host<Self::Total> {
                ($(self.$index.identity(),)*)
            }

            fn lift(&self, item: V) -> Self::Total {
                ($(self.$index.lift(Part::<$len, $index>::part(item)),)*)
            }

            fn combine(&self, a: Self::Total, b: Self::Total) -> Self::Total {
                ($(self.$index.combine(a.$index, b.$index),)*)
            }

            fn value(total: Self::Total) -> Self::Value {
                ($($part::value(total.$index),)*)
            }

            fn output(total: Host<Self::Total>) -> Result<Self::Output> {
                Ok(($($part::output(total.$index)?,)*))
            }
        }
    };
}

for_tuples!(tuples);
