//! The generator, and how a stream is cut into integers.

use crate::compute::{
    number::{digits, float},
    trace::{Expr, Integer, Number},
};

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw: 128 random bits for each counter and key.
///
/// [`Random`](crate::Random) is built on it. Call it yourself where one item needs many numbers,
/// as in a loop:
///
/// ```
/// use safecl::{Expr, philox4x32, repeat};
///
/// /// Where a walker is after 100 random steps.
/// fn walk(walker: Expr<u32>, seed: u32) -> Expr<i32> {
///     repeat(100, 0, |step, place| {
///         let [bits, ..] = philox4x32([step, walker, 0.into(), 0.into()], [seed.into(), 0.into()]);
///         place + (bits & 1).eq(0).select(1, -1)
///     })
/// }
/// ```
pub fn philox4x32(counter: [Expr<u32>; 4], key: [Expr<u32>; 2]) -> [Expr<u32>; 4] {
    let counter = [join(counter[0], counter[1]), join(counter[2], counter[3])];
    let [[a, b], [c, d]] = join(key[0], key[1]).philox(counter).map(halves);
    [a, b, c, d]
}

pub(super) fn widening_mul(a: Expr<u32>, b: Expr<u32>) -> Expr<u64> {
    a.cast::<u64>() * b.cast::<u64>()
}

/// The low half, and the high half.
pub(super) fn halves(value: Expr<u64>) -> [Expr<u32>; 2] {
    [value.cast(), (value >> Expr::literal(32u32)).cast()]
}

fn join(low: Expr<u32>, high: Expr<u32>) -> Expr<u64> {
    low.cast::<u64>() | high.cast::<u64>() << Expr::literal(32u32)
}

/// The blocks whose key is `seed`, and whose counters have `number` as their high half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stream {
    pub seed: u64,
    pub number: u64,
}

impl Stream {
    /// The stream as arguments of the kernel.
    pub fn captured(self) -> TracedStream {
        TracedStream { seed: Expr::captured(self.seed), number: Expr::captured(self.number) }
    }
}

/// A [`Stream`] on the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TracedStream {
    pub seed: Expr<u64>,
    pub number: Expr<u64>,
}

impl TracedStream {
    /// Block `index`, low half first.
    pub fn block(self, index: Expr<u64>) -> [Expr<u64>; 2] {
        self.seed.philox([index, self.number])
    }

    /// Element `index` of the stream, seen as a little-endian array of `T`.
    pub fn integer<T: Integer>(self, index: Expr<u64>) -> Expr<T> {
        let literal = Expr::<u32>::literal;
        let [low, high] = self.block(index >> literal((16 / size_of::<T>()).ilog2()));
        let bit = index.cast::<u32>() * literal(T::KIND.bits());
        ((bit & literal(64)).eq(literal(0)).select(low, high) >> bit).cast()
    }

    /// Element `index` of the stream as a float of type `T` in `0.0..1.0`.
    pub fn unit<T: Number>(self, index: Expr<u64>) -> Expr<T> {
        let digits = digits::<T>();
        let bits = self.integer::<T::Unsigned>(index) >> Expr::literal(T::KIND.bits() - digits);
        bits.cast::<T>() * float(0.5f64.powi(digits as i32))
    }
}

/// The high and the low 64 bits of `bits * factor`. With random bits, the first is a random
/// number below `factor`, and the second is a random fraction.
pub(super) fn scale(bits: Expr<u64>, factor: Expr<u64>) -> (Expr<u64>, Expr<u64>) {
    let ([a0, a1], [b0, b1]) = (halves(bits), halves(factor));
    let [_, carry] = halves(widening_mul(a0, b0));
    let [middle, high] = halves(widening_mul(a1, b0) + carry.cast::<u64>());
    let [_, carry] = halves(widening_mul(a0, b1) + middle.cast::<u64>());
    (widening_mul(a1, b1) + high.cast::<u64>() + carry.cast::<u64>(), bits * factor)
}
