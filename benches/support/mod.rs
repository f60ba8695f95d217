//! The method that the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod allocations;
pub mod bare;
pub mod plain;

use std::time::{Duration, Instant};

use safecl::{Queue, Result};

/// The median seconds that each contestant takes, in [turns](take_turns).
pub fn race<const N: usize>(budget: Duration, contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
    take_turns(budget, contestants).map(median)
}

/// The seconds of each turn of each contestant.
///
/// After a warm-up they take turns, in an order that changes, so that drift and each other's
/// leftovers touch all alike. There are at least five rounds, and more until `budget` is spent.
pub fn take_turns<const N: usize>(
    budget: Duration,
    mut contestants: [&mut dyn FnMut(); N],
) -> [Vec<f64>; N] {
    contestants.iter_mut().for_each(|contestant| contestant());
    let mut times = [const { Vec::new() }; N];
    let mut order: [usize; N] = std::array::from_fn(|index| index);
    let mut random = fastrand::Rng::with_seed(1);
    let start = Instant::now();
    while times[0].len() < 5 || start.elapsed() < budget {
        random.shuffle(&mut order);
        for index in order {
            let turn = Instant::now();
            contestants[index]();
            times[index].push(turn.elapsed().as_secs_f64());
        }
    }
    times
}

/// The median seconds until `run` has completed on `queue`, and its last result. Each run gets what
/// `prepare` returns, which is not timed. `benches/peers/method.hpp` has the same method.
pub fn time_to_idle<I, O>(
    queue: &Queue,
    budget: Duration,
    mut prepare: impl FnMut() -> Result<I>,
    mut run: impl FnMut(I) -> Result<O>,
) -> Result<(f64, O)> {
    const WARM_UP: usize = 2;
    const FEWEST: usize = 5;
    const MOST: usize = 1000;
    let mut times = Vec::new();
    loop {
        let input = prepare()?;
        queue.finish()?;
        let start = Instant::now();
        let output = run(input)?;
        queue.finish()?;
        times.push(start.elapsed().as_secs_f64());

        let counted = times.get(WARM_UP..).unwrap_or_default();
        let enough = counted.iter().sum::<f64>() >= budget.as_secs_f64() || counted.len() == MOST;
        if counted.len() >= FEWEST && enough {
            return Ok((median(counted.to_vec()), output));
        }
    }
}

pub fn mix(x: u64) -> u64 {
    let x = (x ^ x >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x ^ x >> 32
}

/// Values made from the random bits that the peers use too.
pub fn random_values<T>(len: usize, seed: u64, from_bits: impl Fn(u64) -> T) -> Vec<T> {
    (0..len as u64).map(|i| from_bits(mix((seed << 48) + i))).collect()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Whether the command line asks for the section `name`, or for none in particular.
pub fn wanted(name: &str) -> bool {
    let filters: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// Whether the command line has this option.
pub fn has_option(option: &str) -> bool {
    std::env::args().any(|word| word == option)
}
