//! What an operation is to the benchmark, and the ways to time one.

use std::{
    cell::RefCell,
    hint::black_box,
    time::{Duration, Instant},
};

use safecl::{Buffer, Capabilities, Element, Queue, Result};

use crate::support::{
    self,
    bare::{call, ok},
    race,
};

const TURN: Duration = Duration::from_micros(500);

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
    /// Lengths are divided by this, where an element is a lot of work.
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
    /// `len` values made from random bits: those of `random_values` in `benches/peers/method.hpp`.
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

    /// Races an operation against the C calls that do the same, on the same `state`. First ours
    /// runs once alone, after which `is_right` must hold.
    pub fn beside_c<S>(
        &self,
        mut state: S,
        mut ours: impl FnMut(&mut S) -> Result<()>,
        is_right: impl FnOnce(&mut S) -> Result<bool>,
        mut bare: impl FnMut(&mut S),
    ) -> Result<Measured> {
        ours(&mut state)?;
        assert!(is_right(&mut state)?, "the result is wrong");

        // Short operations are repeated within a turn, so that the clock and the wait count little.
        let start = Instant::now();
        ours(&mut state).and_then(|()| self.queue.finish())?;
        let times = (TURN.div_duration_f64(start.elapsed()) as usize).clamp(1, 1000);
        let state = RefCell::new(state);
        let [ours, bare] = race(
            self.budget,
            [
                &mut || our_turn(&self.queue, times, &mut || ours(&mut state.borrow_mut())),
                &mut || bare_turn(&self.queue, times, &mut || bare(&mut state.borrow_mut())),
            ],
        );
        Ok(self.measured(ours / times as f64, Reference::BareC(bare / times as f64)))
    }

    /// Races the making and dropping of an object, for which `is_right` must hold.
    pub fn making<T>(
        &self,
        mut make: impl FnMut() -> Result<T>,
        is_right: impl FnOnce(T) -> Result<bool>,
        mut bare: impl FnMut(),
    ) -> Result<Measured> {
        let made = make()?;
        let ours = |(): &mut ()| make().map(|made| drop(black_box(made)));
        self.beside_c((), ours, |()| is_right(made), |()| bare())
    }

    /// The same case on another queue.
    pub fn on(&self, queue: Queue) -> Self {
        Self { queue, ..*self }
    }

    fn measured(&self, seconds: f64, reference: Reference) -> Measured {
        let pool = self.queue.context().pool_stats();
        Measured { seconds, reference, device_bytes: pool.used_bytes + pool.held_bytes }
    }
}

// Not inlined, so that a profiler shows each side's total.
#[inline(never)]
fn our_turn(queue: &Queue, times: usize, operation: &mut dyn FnMut() -> Result<()>) {
    (0..times).try_for_each(|_| operation()).and_then(|()| queue.finish()).unwrap();
}

#[inline(never)]
fn bare_turn(queue: &Queue, times: usize, operation: &mut dyn FnMut()) {
    (0..times).for_each(|_| operation());
    // SAFETY: the queue is alive.
    ok(unsafe { call!(clFinish(queue.as_raw())) });
}
