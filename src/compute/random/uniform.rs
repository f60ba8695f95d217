//! Numbers that are spread evenly over a range.

use std::{
    fmt::Debug,
    ops::{Bound, RangeBounds},
};

use super::{
    generator::Random,
    philox::{TracedStream, scale},
};
use crate::{
    compute::{
        ir::Kind,
        iter::{IndexedChain, Iter},
        number::{digits, from_f64, from_ordinal, ordinal, to_f64},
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
        Ok(self.draw(len, move |stream, index| uniform.item(stream.captured(), index)))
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
    FewFloats(FewFloats),
}

impl<T: Number> Uniform<T> {
    fn new(range: &impl RangeBounds<T>) -> Result<Self, &'static str> {
        let end = |bound: Bound<&T>, inward: i128, extreme: T| match bound {
            Bound::Included(&value) => ordinal(value),
            Bound::Excluded(&value) => ordinal(value) + inward,
            Bound::Unbounded => ordinal(extreme),
        };
        let (start, stop) = (range.start_bound(), range.end_bound());
        let (first, last) = (end(start, 1, T::MAX_IDENTITY), end(stop, -1, T::MIN_IDENTITY));
        let width = T::KIND.is_float().then(|| {
            let [low, high] = [start, stop]
                .map(|bound| to_f64(from_ordinal::<T>(end(bound, 0, T::MIN_IDENTITY))));
            from_f64(high - low)
        });
        if width.is_some_and(|width: T| !to_f64(width).is_finite()) {
            return Err("has no finite width");
        }
        let last_offset = u64::try_from(last - first).map_err(|_| "is empty")?;
        if width.is_some() && last_offset < FewFloats::limit::<T>() {
            return Ok(Self::FewFloats(FewFloats::new::<T>(first as i64, last as i64)));
        }
        let (first, last) = (from_ordinal(first), from_ordinal(last));
        Ok(match width {
            Some(width) => Self::Floats { first, last, width },
            None => Self::Integers { first, last_offset },
        })
    }

    fn item(self, stream: TracedStream, index: Expr<u64>) -> Expr<T> {
        match self {
            Self::Integers { first, last_offset } => {
                Expr::captured(first) + offset::<T>(stream, index, last_offset).cast::<T>()
            }
            Self::Floats { first, last, width } => {
                let unit = stream.unit::<T>(index);
                // Rounding can reach an end that is excluded.
                (Expr::captured(first) + unit * Expr::captured(width)).min(Expr::captured(last))
            }
            Self::FewFloats(floats) => floats.item(stream, index),
        }
    }
}

/// A range with so few floats that rounding `a + u * (b - a)` would visibly favour some of them.
///
/// Each float is instead drawn in proportion to the gap between it and the next. Such a range has
/// at most two parts, and the gaps of one are twice those of the other. So an integer is drawn that
/// counts in the smaller gaps, and is halved where the gaps are larger.
#[derive(Clone, Copy)]
struct FewFloats {
    /// The [`ordinal`] of the first float.
    first: i64,
    /// The widths of the two parts, in the smaller gaps.
    widths: [u64; 2],
    /// 1 for the part with the larger gaps, and otherwise 0.
    shifts: [u32; 2],
}

impl FewFloats {
    fn limit<T: Number>() -> u64 {
        1 << (digits::<T>() - 2).min(32)
    }

    /// From the ordinals of the first and the last float.
    fn new<T: Number>(first: i64, last: i64) -> Self {
        let fraction_bits = digits::<T>() - 1;
        // The exponent that decides the gap above a float. Subnormal ones share the lowest.
        let exponent = |ordinal: i64| (ordinal.max(!ordinal) >> fraction_bits).max(1);
        let shifts = [exponent(first) > exponent(last), exponent(last) > exponent(first)];
        let shifts = shifts.map(u32::from);
        let second = first.max(last >> fraction_bits << fraction_bits);
        let widths = [(second - first) << shifts[0], (last + 1 - second) << shifts[1]];
        Self { first, widths: widths.map(i64::unsigned_abs), shifts }
    }

    fn item<T: Number>(self, stream: TracedStream, index: Expr<u64>) -> Expr<T> {
        let offset = offset::<T>(stream, index, self.widths[0] + self.widths[1] - 1);
        let in_first = offset.min(Expr::captured(self.widths[0]));
        let [first_shift, second_shift] = self.shifts.map(Expr::captured);
        let count = (in_first >> first_shift) + ((offset - in_first) >> second_shift);
        let ordinal = Expr::captured(self.first) + count.cast::<i64>();
        let negative = Expr::literal(T::KIND.sign_bit() as i64) - ordinal;
        let bits = ordinal.lt(Expr::literal(0)).select(negative, ordinal);
        match T::KIND {
            Kind::F32 => Expr::<f32>::from_bits(bits.cast()).cast(),
            _ => Expr::<f64>::from_bits(bits.cast()).cast(),
        }
    }
}

/// A number in `0..=last`. It is scaled from at least twice the bits of `T`, which leaves no bias
/// that could be measured, and needs no loop.
fn offset<T: Number>(stream: TracedStream, index: Expr<u64>, last: u64) -> Expr<u64> {
    let count = Expr::captured(last.wrapping_add(1));
    if size_of::<T>() < 8 {
        return scale(stream.integer(index), count).0;
    }
    let [low, high] = stream.block(index);
    let ((whole, fraction), (more, _)) = (scale(high, count), scale(low, count));
    let scaled = whole + (fraction + more).lt(fraction).cast::<u64>();
    count.eq(Expr::literal(0)).select(high, scaled)
}
