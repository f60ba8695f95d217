//! [`Random`], which hands out the streams of a seed.

use super::philox::Stream;
use crate::compute::{
    iter::{IndexedChain, Iter, range},
    trace::{Expr, Integer, IntoTraced},
};

/// A seeded source of lazy iterators over random numbers.
///
/// The numbers come from [Philox4x32-10](super::philox4x32). They take no memory: they are computed
/// in the kernel that uses them. A seed gives the same integers on every device.
///
/// ```
/// # use safecl::{Context, Device, Queue, Random};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let mut random = Random::new(7);
/// let x = random.uniform(10_000, -1.0f32..1.0)?;
/// let y = random.uniform(10_000, -1.0f32..1.0)?;
/// let inside = x.zip(y).filter(|(x, y)| (x * x + y * y).lt(1.0)).count(&queue)?;
/// assert!((inside as f32 / 2500.0 - 3.14).abs() < 0.1);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// Each call takes the next of the seed's 2⁶⁴ independent streams, so `x` and `y` differ. An
/// iterator gives the same items each time it is used. The numbers are not fit for cryptography.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("rng", "Philox", "default_random_engine"))]
pub struct Random {
    next: Stream,
}

impl Random {
    /// Starts at the first stream of `seed`.
    pub fn new(seed: u64) -> Self {
        Self::at_stream(seed, 0)
    }

    /// Starts at any stream of `seed`: to resume a run, or to give each job streams of its own.
    ///
    /// ```
    /// # use safecl::Random;
    /// let mut random = Random::new(7);
    /// let _noise = random.bits::<u32>(100);
    /// assert_eq!(Random::at_stream(7, random.stream()), random);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn at_stream(seed: u64, stream: u64) -> Self {
        Self { next: Stream { seed, number: stream } }
    }

    /// The stream that the next call takes.
    pub fn stream(&self) -> u64 {
        self.next.number
    }

    /// `len` integers in which every bit is random.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue, Random};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let words = Random::new(0).bits::<u32>(2).collect(&queue)?;
    /// assert_eq!(words.to_vec(&queue)?, [0x6627_e8d5, 0xe169_c58d]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn bits<T: Integer>(
        &mut self,
        len: usize,
    ) -> Iter<impl IndexedChain<Item = Expr<T>> + Copy + use<T>> {
        self.draw(len, |stream, index| stream.captured().integer::<T>(index))
    }

    pub(crate) fn next_stream(&mut self) -> Stream {
        let stream = self.next;
        self.next.number = stream.number.wrapping_add(1);
        stream
    }

    /// The values of `item` at `0..len`, on a new stream.
    pub(super) fn draw<U: IntoTraced, F: Fn(Stream, Expr<u64>) -> U + Copy>(
        &mut self,
        len: usize,
        item: F,
    ) -> Iter<impl IndexedChain<Item = U::Traced> + Copy + use<U, F>> {
        let stream = self.next_stream();
        // A range's items have an unknown start. The compiler knows the alignment of the bare
        // index, and so computes a block once for the neighbours that share it.
        range(0..len).enumerate().map(move |(index, _)| item(stream, index))
    }
}
