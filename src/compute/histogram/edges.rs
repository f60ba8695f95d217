//! The edges of bins of equal width, in exact arithmetic on the host.

use std::cmp::Reverse;

use crate::compute::{
    number::{digits, from_f64, from_ordinal, ordinal, to_f64},
    trace::Float,
};

/// The bits of the fixed-point numbers in which edges are added up.
const FIXED_POINT_BITS: i32 = 120;

/// A range of finite width, divided into at least one bin.
pub(super) struct Edges<T> {
    pub start: T,
    pub end: T,
    pub bins: u64,
}

impl<T: Float> Edges<T> {
    /// Whether `T` holds `bins * start + k * (end - start)` and both its terms, for each edge `k`.
    pub fn scaled_are_exact(&self) -> bool {
        let (start, end) = (to_f64(self.start), to_f64(self.end));
        // All of those are multiples of the lowest bit that either end has.
        let ends = [start, end].into_iter().filter(|&x| x != 0.0);
        let unit =
            ends.map(|x| x.abs() / decompose(x).0.abs() as f64).fold(f64::INFINITY, f64::min);
        let largest = self.bins as f64 * start.abs().max(end.abs()).max(end - start);
        largest / unit < 2f64.powi(digits::<T>() as i32)
            && to_f64(from_f64::<T>(largest)).is_finite()
            && unit >= smallest_normal::<T>()
    }

    /// For each bin, the least float that is not below its first edge.
    pub fn rounded_up(&self) -> Vec<T> {
        let Some(([start, end], exponent)) = self.in_fixed_point() else {
            return (0..self.bins).map(|edge| self.search(edge)).collect();
        };
        // Each edge is `whole + remainder / bins`, as in Bresenham's line.
        let bins = i128::from(self.bins);
        let (step, step_remainder) = ((end - start) / bins, (end - start) % bins);
        let (mut whole, mut remainder) = (start, 0);
        let next = |edge| {
            let ceiling = whole + i128::from(remainder > 0);
            (whole, remainder) = (whole + step, remainder + step_remainder);
            if remainder >= bins {
                (whole, remainder) = (whole + 1, remainder - bins);
            }
            round_up(ceiling, exponent).unwrap_or_else(|| self.search(edge))
        };
        (0..self.bins).map(next).collect()
    }

    /// The ends as integers, and the power of two that both are multiplied by. `None` if one is too
    /// small beside the other.
    fn in_fixed_point(&self) -> Option<([i128; 2], i32)> {
        let ends = [self.start, self.end].map(|x| decompose(to_f64(x)));
        let top = |&(integer, exponent): &(i64, i32)| {
            Some(integer.unsigned_abs().checked_ilog2()? as i32 + exponent)
        };
        let unit = ends.iter().filter_map(top).max()? - FIXED_POINT_BITS;
        let [start, end] = ends.map(|(integer, exponent)| match integer {
            0 => Some(0),
            _ => Some(i128::from(integer) << u32::try_from(exponent - unit).ok()?),
        });
        Some(([start?, end?], unit))
    }

    /// Rounds up one edge of any range, slowly.
    fn search(&self, edge: u64) -> T {
        let (first, last) = (ordinal(self.start), ordinal(self.end));
        let is_below = |x| x < first || (x < last && self.is_below(from_ordinal(x), edge));
        let (start, end) = (to_f64(self.start), to_f64(self.end));
        let guess =
            ordinal(from_f64::<T>(start + (end - start) * (edge as f64 / self.bins as f64)));
        // Near zero, many floats can lie between the guess and the edge.
        let mut reach = 1;
        while !is_below(guess - reach) || is_below(guess + reach) {
            reach *= 16;
        }
        let (mut below, mut above) = (guess - reach, guess + reach);
        while above - below > 1 {
            let middle = below.midpoint(above);
            *(if is_below(middle) { &mut below } else { &mut above }) = middle;
        }
        from_ordinal(above)
    }

    /// Whether `bins * x - (bins - edge) * start - edge * end` is negative.
    fn is_below(&self, x: T, edge: u64) -> bool {
        let (bins, edge) = (i128::from(self.bins), i128::from(edge));
        let mut terms =
            [(x, bins), (self.start, edge - bins), (self.end, -edge)].map(|(x, factor)| {
                let (integer, exponent) = decompose(to_f64(x));
                (i128::from(integer) * factor, exponent)
            });
        terms.sort_by_key(|&(_, exponent)| Reverse(exponent));
        let (mut sum, mut sum_exponent) = terms[0];
        for (integer, exponent) in [terms[1], terms[2]] {
            let shift = sum_exponent.abs_diff(exponent);
            if sum != 0 {
                // A term has at most 117 bits, so the others cannot change the sign of this.
                if sum.unsigned_abs().ilog2() + shift > 120 {
                    break;
                }
                sum <<= shift;
            }
            (sum, sum_exponent) = (sum + integer, exponent);
        }
        sum < 0
    }
}

/// The least float that is not below `integer * 2^exponent`. `None` near zero, where floats lie
/// closer together than such numbers, or are subnormal.
fn round_up<T: Float>(integer: i128, exponent: i32) -> Option<T> {
    let dropped = integer.unsigned_abs().checked_ilog2()?.checked_sub(digits::<T>())? + 1;
    let significand = -(-integer >> dropped) as i64;
    let biased = u64::try_from(exponent + dropped as i32 + 1023).ok().filter(|&e| e > 0)?;
    let value = significand as f64 * f64::from_bits(biased << 52);
    (value.abs() > smallest_normal::<T>()).then(|| from_f64(value))
}

pub(super) fn smallest_normal<T: Float>() -> f64 {
    to_f64(from_ordinal::<T>(1 << (digits::<T>() - 1)))
}

/// A finite `x` as an integer, which is odd or zero, and the power of two that it is multiplied by.
fn decompose(x: f64) -> (i64, i32) {
    let (exponent, fraction) = ((x.abs().to_bits() >> 52) as i32, (x.to_bits() % (1 << 52)) as i64);
    let integer = fraction | i64::from(exponent > 0) << 52;
    let zeros = integer.trailing_zeros() % 64;
    (x.signum() as i64 * (integer >> zeros), exponent.max(1) - 1075 + zeros as i32)
}

#[cfg(test)]
mod tests {
    use super::{Edges, Float, from_f64, to_f64};

    #[test]
    fn adding_edges_up_gives_what_searching_for_each_does() {
        fn check<T: Float>(random: &mut fastrand::Rng, exponents: std::ops::Range<i32>) {
            let scale = 2f64.powi(random.i32(exponents));
            let mut end = || match random.u8(..4) {
                0 => f64::from(random.i8(-3..4)),
                1 => (random.f64() - 0.5) * 0.5f64.powi(random.i32(0..130)),
                _ => random.f64() - 0.5,
            };
            let [start, end] = [end(), end()].map(|x| from_f64::<T>(x * scale));
            if to_f64(start) < to_f64(end) {
                let edges = Edges { start, end, bins: random.u64(1..40) };
                let searched = (0..edges.bins).map(|edge| to_f64(edges.search(edge)));
                assert!(
                    edges.rounded_up().into_iter().map(to_f64).eq(searched),
                    "{start:?}..{end:?}"
                );
            }
        }
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            check::<f32>(&mut random, -140..125);
            check::<f64>(&mut random, -1022..1020);
            check::<f64>(&mut random, -1022..-950);
        }
    }
}
