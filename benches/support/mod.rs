//! The method that the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod bare;

use std::time::{Duration, Instant};

/// The median seconds that each contestant takes.
///
/// After a warm-up they take turns, in an order that changes, so that drift and each other's
/// leftovers touch all alike. There are at least five rounds, and more until `budget` is spent.
pub fn race<const N: usize>(budget: Duration, mut contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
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
    times.map(median)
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
