//! Inputs, made on the device. `benches/peers/torch_workloads.py` draws from the same
//! distributions.

use safecl::{Buffer, Random, Result, compute::Number, range};

use crate::case::Bench;

/// The items of a flat workload.
pub const ITEMS: usize = 30_000_000;
pub const CPU_ITEMS: usize = 1 << 23;

/// How keys are spread over their range.
#[derive(Clone, Copy, Debug)]
pub enum Spread {
    Uniform,
    /// Key `k` about as often as `1 / (k + 1)`.
    Zipf,
    Sorted,
    Equal,
}

impl Bench {
    /// Floats that are uniform over [-1, 1).
    pub fn floats(&self, len: usize, seed: u64) -> Result<Buffer<f32>> {
        Random::new(seed).uniform(len, -1.0f32..1.0)?.collect(&self.queue)
    }

    /// Numbers of any type: [`floats`](Self::floats) times `scale`, cast as by `as`.
    pub fn numbers<T: Number>(&self, len: usize, seed: u64, scale: f32) -> Result<Buffer<T>> {
        self.floats(len, seed)?.iter().map(|x| (x * scale).cast::<T>()).collect(&self.queue)
    }

    /// Keys below `count`.
    pub fn keys(&self, len: usize, count: usize, spread: Spread) -> Result<Buffer<u32>> {
        let (queue, last) = (&self.queue, count as u32 - 1);
        match spread {
            Spread::Uniform => Random::new(7).uniform(len, 0..=last)?.collect(queue),
            Spread::Zipf => {
                let logarithms = Random::new(7).uniform(len, 0.0..(count as f32 + 1.0).ln())?;
                logarithms.map(|x| (x.exp() - 1.0).cast::<u32>().min(last)).collect(queue)
            }
            Spread::Sorted => {
                range(0..len).map(|i| (i * count as u64 / len as u64).cast::<u32>()).collect(queue)
            }
            Spread::Equal => Buffer::filled(queue, len, last / 2),
        }
    }
}
