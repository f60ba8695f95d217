//! Uniform, normal and Bernoulli numbers.

use std::{
    f64::consts::{FRAC_PI_2, PI},
    fmt::Debug,
    ops::{Bound, RangeBounds},
};

use super::{
    Random,
    philox::{Stream, halves, scale},
};
use crate::{
    algorithm::iter::{IndexedChain, Iter},
    error::{Error, Result},
    expr::{Expr, Float, Kind, Number},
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

    /// `len` numbers from the normal distribution with this mean and standard deviation.
    ///
    /// It is an error if either is not finite, or if the deviation is negative.
    #[doc(alias("normal_distribution", "gaussian"))]
    pub fn normal<T: Float>(
        &mut self,
        len: usize,
        mean: T,
        deviation: T,
    ) -> Result<Iter<impl IndexedChain<Item = Expr<T>> + Copy + use<T>>> {
        if !to_f64(mean).is_finite() || !(0.0..f64::INFINITY).contains(&to_f64(deviation)) {
            return Err(Error::invalid_input(format_args!(
                "`normal` needs a finite mean and a finite deviation that is not negative, but \
                 got {mean:?} and {deviation:?}"
            )));
        }
        Ok(self.draw(len, move |stream, index| {
            Expr::captured(mean) + Expr::captured(deviation) * standard_normal(stream, index)
        }))
    }

    /// `len` values that are each `true` with this probability, which must be from 0 to 1.
    #[doc(alias = "bernoulli_distribution")]
    pub fn bernoulli(
        &mut self,
        len: usize,
        probability: f64,
    ) -> Result<Iter<impl IndexedChain<Item = Expr<bool>> + Copy + use<>>> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::invalid_input(format_args!(
                "`bernoulli` needs a probability from 0 to 1, but got {probability:?}"
            )));
        }
        // With 63 bits, certainty has a threshold too.
        let threshold = (probability * (1u64 << 63) as f64) as u64;
        Ok(self.draw(len, move |stream, index| {
            (stream.integer::<u64>(index) >> Expr::literal(1u32)).lt(Expr::captured(threshold))
        }))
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
    let [low, high] = stream.wide(index);
    let ((whole, fraction), (more, _)) = (scale(high, count), scale(low, count));
    let scaled = whole + (fraction + more).lt(fraction).cast::<u64>();
    count.eq(Expr::literal(0)).select(high, scaled)
}

/// The Box-Muller transform: neighbouring items are the two coordinates of one random point.
fn standard_normal<T: Float>(stream: Stream, index: Expr<u64>) -> Expr<T> {
    let pair = index >> Expr::literal(1u32);
    let [radial, angular] = match T::KIND {
        Kind::F32 => halves(stream.integer(pair)).map(Expr::cast::<T>),
        _ => stream.wide(pair).map(Expr::cast::<T>),
    };
    let step = 0.5f64.powi(T::KIND.bits() as i32);
    // Above 0, and with all its bits near there, where the tails come from.
    let unit = (radial + float(0.5)) * float(step);
    let radius = (unit.ln() * float(-2.0)).abs().sqrt();
    let is_first = (index & Expr::literal(1)).eq(Expr::literal(0));
    let phase = is_first.select(float::<T>(-FRAC_PI_2), float(-PI));
    radius * (angular * float(2.0 * PI * step) + phase).sin()
}

fn digits<T: Number>() -> u32 {
    if T::KIND == Kind::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }
}

fn float<T: Number>(value: f64) -> Expr<T> {
    Expr::literal(from_f64(value))
}

/// For a `T` that is a float.
fn from_f64<T: Number>(value: f64) -> T {
    T::from_word(match T::KIND {
        Kind::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    })
}

/// For a `T` that is a float.
fn to_f64<T: Number>(value: T) -> f64 {
    match T::KIND {
        Kind::F32 => f32::from_bits(value.to_word() as u32).into(),
        _ => f64::from_bits(value.to_word()),
    }
}

/// Numbers the values of a type in order, without gaps. Both zeros of a float are 0.
fn rank<T: Number>(value: T) -> i128 {
    let (bits, sign) = (i128::from(value.to_word()), 1 << (T::KIND.bits() - 1));
    match T::KIND {
        kind if kind.is_float() && bits >= sign => sign - bits,
        kind if kind.is_signed() && bits >= sign => bits - 2 * sign,
        _ => bits,
    }
}

fn unrank<T: Number>(rank: i128) -> T {
    let sign = 1 << (T::KIND.bits() - 1);
    T::from_word(if T::KIND.is_float() && rank < 0 { sign - rank } else { rank } as u64)
}
