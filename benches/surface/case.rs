//! What an operation is to the benchmark, and the ways to time one.

use std::time::Duration;

use safecl::{Buffer, Capabilities, Element, Queue, Result};

use crate::support::{self, race};

/// How an operation's cost may grow with its input.
#[derive(Clone, Copy, PartialEq)]
pub enum Growth {
    /// It has no input, and is timed once.
    Fixed,
    Linear,
    /// As `n log n`.
    Linearithmic,
}

pub struct Operation {
    /// Without spaces. A peer's cell of the same name does the same work.
    pub name: &'static str,
    pub growth: Growth,
    pub needs: Capabilities,
    /// The usual lengths are divided by this, where an element is a lot of work.
    pub divisor: usize,
    /// Times the operation, and panics if its result is wrong.
    pub measure: fn(&Case) -> Result<Measured>,
}

impl Operation {
    pub const fn linear(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Self {
        Self { name, growth: Growth::Linear, needs: Capabilities::empty(), divisor: 1, measure }
    }

    pub const fn fixed(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Self {
        Self::linear(name, measure).growth(Growth::Fixed)
    }

    pub const fn growth(self, growth: Growth) -> Self {
        Self { growth, ..self }
    }

    pub const fn needs(self, needs: Capabilities) -> Self {
        Self { needs, ..self }
    }

    pub const fn divisor(self, divisor: usize) -> Self {
        Self { divisor, ..self }
    }
}

/// What an operation is held against.
#[derive(Clone, Copy)]
pub enum Reference {
    /// The seconds that the C calls for the same work take.
    BareC(f64),
    /// The bytes that any implementation must read and write.
    Traffic(usize),
}

pub struct Measured {
    pub seconds: f64,
    pub reference: Reference,
    /// What the inputs, outputs and temporaries took from the context's pool.
    pub device_bytes: u64,
}

/// One operation at one length.
pub struct Case {
    pub queue: Queue,
    pub len: usize,
    pub budget: Duration,
}

impl Case {
    /// `len` values made from random bits: those of `random_values` in `benches/peers/cells.hpp`.
    pub fn random<T>(&self, seed: u64, from_bits: impl Fn(u64) -> T) -> Vec<T> {
        support::random_values(self.len, seed, from_bits)
    }

    /// Random values, on the host and on the device.
    pub fn input<T: Element>(
        &self,
        seed: u64,
        from_bits: impl Fn(u64) -> T,
    ) -> Result<(Vec<T>, Buffer<T>)> {
        let host = self.random(seed, from_bits);
        Buffer::from_slice(&self.queue, &host).map(|device| (host, device))
    }

    /// Times an algorithm that must read and write `traffic` bytes in all, until the queue is
    /// idle. Also returns its last result.
    pub fn time<O>(
        &self,
        traffic: usize,
        mut run: impl FnMut() -> Result<O>,
    ) -> Result<(Measured, O)> {
        self.time_with(traffic, || Ok(()), |()| run())
    }

    /// As `time`, where each run gets what `prepare` returns, which is not timed.
    pub fn time_with<I, O>(
        &self,
        traffic: usize,
        prepare: impl FnMut() -> Result<I>,
        run: impl FnMut(I) -> Result<O>,
    ) -> Result<(Measured, O)> {
        let (seconds, output) = support::time_to_idle(&self.queue, self.budget, prepare, run)?;
        Ok((self.measured(seconds, Reference::Traffic(traffic)), output))
    }

    /// Races an operation against the C calls that do the same. Each side does it `times` times
    /// a turn, and waits for the device.
    pub fn beside_c(
        &self,
        times: usize,
        mut ours: impl FnMut() -> Result<()>,
        mut bare: impl FnMut(),
    ) -> Measured {
        let [ours, bare] = race(self.budget, [&mut || ours().unwrap(), &mut bare]);
        self.measured(ours / times as f64, Reference::BareC(bare / times as f64))
    }

    fn measured(&self, seconds: f64, reference: Reference) -> Measured {
        let pool = self.queue.context().pool_stats();
        Measured { seconds, reference, device_bytes: pool.used_bytes + pool.held_bytes }
    }
}
