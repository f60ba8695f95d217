//! Random kernels against their own run on the host. `tests/random-kernels` writes them.

use std::panic::catch_unwind;

use safecl::{
    Buffer, Error, Queue, Result, UInt4,
    compute::{Group, Item, Out},
};

use crate::{
    compute::support::{every_strategy, is_exhaustive},
    support::queue,
};

/// Not a multiple of any group or vector.
const RANGE: usize = 37;
/// With an input this long, no index is out of bounds.
const AMPLE: usize = 80;

struct Case {
    source: &'static str,
    /// Both take the range, the input, and a number below 8.
    host: fn(usize, &[u32], usize) -> Vec<u64>,
    device: Launch,
}

type Launch = fn(&Queue, usize, &mut Buffer<u64>, &Buffer<u32>, usize) -> Result<()>;

safecl::element_struct! {
    struct Pair { a: u32, b: i32 }
}

const TABLE: [u32; 7] = [3, u32::MAX, 0, 1 << 31, 77, 255, 65_536];

/// To search further, change the seed or ask for more.
#[allow(warnings, clippy::all, reason = "the code is random")]
fn cases() -> impl Iterator<Item = Case> {
    let all = random_kernels::cases!(1, 8, 4);
    all.into_iter().step_by(if is_exhaustive() { 1 } else { 4 })
}

fn input(seed: u64) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    Vec::from_iter((0..AMPLE).map(|_| rng.u32(..) >> [0, 0, 24, 30][rng.usize(..4)]))
}

impl Case {
    fn run(&self, queue: &Queue, xs: &[u32], n: usize) -> Result<Vec<u64>> {
        let mut out = Buffer::zeroed(queue, RANGE)?;
        (self.device)(queue, RANGE, &mut out, &Buffer::from_slice(queue, xs)?, n)?;
        out.to_vec(queue)
    }

    fn assert_agrees(&self, queue: &Queue, xs: &[u32], n: usize) {
        let found =
            self.run(queue, xs, n).unwrap_or_else(|error| panic!("{error}\n{}", self.source));
        assert_eq!(found, (self.host)(RANGE, xs, n), "n = {n}, in\n{}", self.source);
    }
}

#[test]
fn agree_with_the_host() {
    for queue in every_strategy() {
        for case in cases() {
            for n in [0, 3, 7] {
                case.assert_agrees(&queue, &input(n as u64), n);
            }
        }
    }
}

/// The input gets shorter until the host panics.
#[test]
fn faults_begin_where_the_host_panics() {
    let (xs, n, mut faults) = (input(1), 5, 0);
    let strategies = every_strategy();
    for (number, case) in cases().enumerate() {
        let panics = |&len: &usize| catch_unwind(|| (case.host)(RANGE, &xs[..len], n)).is_err();
        let Some(len) = (1..AMPLE).rev().find(panics) else { continue };
        // A fault poisons its context.
        let queue = queue();
        queue.set_strategy(strategies[number % strategies.len()].strategy()).unwrap();
        case.assert_agrees(&queue, &xs[..len + 1], n);
        let result = case.run(&queue, &xs[..len], n);
        let is_fault = matches!(&result, Err(error @ Error::Poisoned(_)) if error.to_string().contains("out of bounds"));
        assert!(is_fault, "{result:?} for {len} elements, in\n{}", case.source);
        faults += 1;
    }
    assert!(faults > 0);
}
