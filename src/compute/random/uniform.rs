//! Numbers that are spread evenly over a range.

use std::{
    fmt::Debug,
    ops::{Bound, RangeBounds},
};

use super::{
    floats::{digits, float, from_f64, to_f64},
    generator::Random,
    philox::{Stream, scale},
};
use crate::{
    compute::{
        iter::{IndexedChain, Iter},
        trace::{Expr, Number},
    },
    error::{Error, Result},
};

impl Random {
    /// `len` numbers that are spread evenly over `range`, such as `1..=6` or `0.0..1.0`.
    ///
    /// It is an error if the range is empty, or if a range of floats has no finite width.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue, Random};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let dice = Random::new(1).uniform(1000, 1..=6)?;
    /// assert_eq!((dice.min(&queue)?, dice.max(&queue)?), (Some(1), Some(6)));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("uniform_int_distribution", "uniform_real_distribution"))]
    pub fn uniform<T: Number, R: RangeBounds<T> + Debug>(
        &mut self,
        len: usize,
        range: R,
    ) -> Result<Iter<impl IndexedChain<Item = Expr<T>> + Copy + use<T, R>>> {
        let uniform = Uniform::new(&range).map_err(|problem| {
            Error::invalid_input(format_args!("`uniform`: the range {range:?} {problem}"))
        })?;
        Ok(self.draw(len, move |stream, index| uniform.item(stream, index)))
    }
}

#[derive(Clone, Copy)]
enum Uniform<T> {
    /// `last_offset` is one less than the number of values, which may be 2⁶⁴.
    Integers {
        first: T,
        last_offset: u64,
    },
    Floats {
        first: T,
        last: T,
        width: T,
    },
}

impl<T: Number> Uniform<T> {
    fn new(range: &impl RangeBounds<T>) -> Result<Self, &'static str> {
        let end = |bound: Bound<&T>, inward: i128, extreme: T| match bound {
            Bound::Included(&value) => rank(value),
            Bound::Excluded(&value) => rank(value) + inward,
            Bound::Unbounded => rank(extreme),
        };
        let (start, stop) = (range.start_bound(), range.end_bound());
        let (first, last) = (end(start, 1, T::MAX_IDENTITY), end(stop, -1, T::MIN_IDENTITY));
        let width = T::KIND.is_float().then(|| {
            let [low, high] =
                [start, stop].map(|bound| to_f64(unrank::<T>(end(bound, 0, T::MIN_IDENTITY))));
            from_f64(high - low)
        });
        if width.is_some_and(|width: T| !to_f64(width).is_finite()) {
            return Err("has no finite width");
        }
        let last_offset = u64::try_from(last - first).map_err(|_| "is empty")?;
        let (first, last) = (unrank(first), unrank(last));
        Ok(match width {
            Some(width) => Self::Floats { first, last, width },
            None => Self::Integers { first, last_offset },
        })
    }

    fn item(self, stream: Stream, index: Expr<u64>) -> Expr<T> {
        match self {
            Self::Integers { first, last_offset } => {
                Expr::captured(first) + offset::<T>(stream, index, last_offset).cast::<T>()
            }
            Self::Floats { first, last, width } => {
                let digits = digits::<T>();
                let bits = stream.integer::<T::Unsigned>(index);
                let bits = bits >> Expr::literal(T::KIND.bits() - digits);
                let unit = bits.cast::<T>() * float(0.5f64.powi(digits as i32));
                // Rounding can reach an end that is excluded.
                (Expr::captured(first) + unit * Expr::captured(width)).min(Expr::captured(last))
            }
        }
    }
}

/// A number in `0..=last`. It is scaled from at least twice the bits of `T`, which leaves no bias
/// that could be measured, and needs no loop.
fn offset<T: Number>(stream: Stream, index: Expr<u64>, last: u64) -> Expr<u64> {
    let count = Expr::captured(last.wrapping_add(1));
    if size_of::<T>() < 8 {
        return scale(stream.integer(index), count).0;
    }
    let [low, high] = stream.block(index);
    let ((whole, fraction), (more, _)) = (scale(high, count), scale(low, count));
    let scaled = whole + (fraction + more).lt(fraction).cast::<u64>();
    count.eq(Expr::literal(0)).select(high, scaled)
}

/// Numbers the values of a type in order, without gaps. Both zeros of a float are 0.
fn rank<T: Number>(value: T) -> i128 {
    let (bits, sign) = (i128::from(value.to_word()), i128::from(T::KIND.sign_bit()));
    match T::KIND {
        kind if kind.is_float() && bits >= sign => sign - bits,
        kind if kind.is_signed() && bits >= sign => bits - 2 * sign,
        _ => bits,
    }
}

fn unrank<T: Number>(rank: i128) -> T {
    let sign = i128::from(T::KIND.sign_bit());
    T::from_word(if T::KIND.is_float() && rank < 0 { sign - rank } else { rank } as u64)
}
