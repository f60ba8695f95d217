//! Normal numbers, by the Box-Muller transform.
//!
//! The logarithm and the cosine are short series. The built-in ones must take any argument, which
//! makes them many times slower on CPUs, and they round differently on each device.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI};

use super::{
    generator::Random,
    philox::{TracedStream, halves},
};
use crate::{
    compute::{
        ir::Kind,
        iter::{IndexedChain, Iter},
        number::{digits, float, from_f64, to_f64},
        trace::{Expr, Float, Primitive},
    },
    error::{Error, Result},
};

impl Random {
    /// `len` numbers from the normal distribution with this mean and standard deviation.
    ///
    /// It is an error if either is not finite, or if the deviation is negative.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue, Random};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let heights = Random::new(1).normal(1000, 170.0f32, 10.0)?;
    /// assert!((heights.sum(&queue)? / 1000.0 - 170.0).abs() < 2.0);
    /// # Ok::<(), safecl::Error>(())
    /// ```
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
            Expr::captured(mean)
                + Expr::captured(deviation) * stream.captured().standard_normal(index)
        }))
    }
}

impl TracedStream {
    /// Element `index` of the stream as a normal number with mean 0 and deviation 1. Neighbouring
    /// elements are the two coordinates of one random point.
    pub fn standard_normal<T: Float>(self, index: Expr<u64>) -> Expr<T> {
        let (pair, bits) = (index >> Expr::literal(1u32), T::KIND.bits());
        let [radial, angular] = match T::KIND {
            Kind::F32 => halves(self.integer(pair)).map(Expr::cast::<T::Unsigned>),
            _ => self.block(pair).map(Expr::cast::<T::Unsigned>),
        };
        let step = float::<T>(0.5f64.powi(bits as i32));
        // Above 0, and with all its bits near there, where the tails come from.
        let unit = (radial.cast::<T>() + float(0.5)) * step;
        let right_angle =
            (index & Expr::literal(1)).cast::<T::Unsigned>() << Expr::literal(bits - 2);
        (ln(unit) * float(-2.0)).abs().sqrt()
            * cos_of_revolutions((angular - right_angle).cast::<T>() * step)
    }
}

/// For a positive, normal `x`.
fn ln<T: Float>(x: Expr<T>) -> Expr<T> {
    let word = |word| Expr::literal(T::Unsigned::from_word(word));
    let [one, root] = [1.0, FRAC_1_SQRT_2].map(|value| from_f64::<T>(value).to_word());
    let shift = digits::<T>() - 1;
    // `x` is 2 to the `exponent` times a `rest` from √½ to √2.
    let bits = x.to_bits() + word(one - root);
    let exponent =
        (bits >> Expr::literal(shift)).cast::<i32>() - Expr::literal((one >> shift) as i32);
    let rest = Expr::<T>::from_bits((bits & word((1 << shift) - 1)) + word(root));
    let s = (rest - float(1.0)) / (rest + float(1.0));
    exponent.cast::<T>() * float(LN_2) + odd_series(s, |power| 2.0 / f64::from(power))
}

/// For `revolutions` from 0 to 1.
fn cos_of_revolutions<T: Float>(revolutions: Expr<T>) -> Expr<T> {
    let angle = ((revolutions - float(0.5)).abs() - float(0.25)) * float(2.0 * PI);
    let factorial = |n| (1..=n).map(f64::from).product::<f64>();
    odd_series(angle, |power| if power % 4 == 1 { 1.0 } else { -1.0 } / factorial(power))
}

/// The sum of `coefficient(n) * x.powi(n)` for odd `n`, as far as both series above need for `T`.
fn odd_series<T: Float>(x: Expr<T>, coefficient: impl Fn(u32) -> f64) -> Expr<T> {
    let (terms, square) = (if T::KIND == Kind::F32 { 6 } else { 11 }, x * x);
    let coefficients = (0..terms).rev().map(|term| float::<T>(coefficient(2 * term + 1)));
    coefficients.reduce(|sum, next| sum * square + next).expect("there are terms") * x
}
