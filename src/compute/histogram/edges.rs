//! The edges of bins of equal width, in exact arithmetic on the host.

use std::cmp::Reverse;

use crate::compute::{
    number::{digits, from_f64, from_ordinal, ordinal, to_f64},
    trace::Float,
};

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
        let smallest_normal = to_f64(from_ordinal::<T>(1 << (digits::<T>() - 1)));
        largest / unit < 2f64.powi(digits::<T>() as i32)
            && to_f64(from_f64::<T>(largest)).is_finite()
            && unit >= smallest_normal
    }

    /// For each bin, the least float that is not below its first edge.
    pub fn rounded_up(&self) -> Vec<T> {
        (0..self.bins).map(|edge| self.round_up(edge)).collect()
    }

    fn round_up(&self, edge: u64) -> T {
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

/// A finite `x` as an integer, which is odd or zero, and the power of two that it is multiplied by.
fn decompose(x: f64) -> (i64, i32) {
    let (exponent, fraction) = ((x.abs().to_bits() >> 52) as i32, (x.to_bits() % (1 << 52)) as i64);
    let integer = fraction | i64::from(exponent > 0) << 52;
    let zeros = integer.trailing_zeros() % 64;
    (x.signum() as i64 * (integer >> zeros), exponent.max(1) - 1075 + zeros as i32)
}
