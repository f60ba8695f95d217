//! Guesses which constants of a capturing closure never change.
//!
//! A trace cannot tell `x % 10` from `x % width`. For most operations an argument is as good as a
//! literal. For the [rest](Graph::foldable), the first value is compiled in, until a call brings
//! another. After the second wrong guess all are arguments, so no chain is built more than thrice.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use crate::{compute::ir::Graph, lock::Lock};

/// Further chains get no literals.
const MAX_CHAINS: usize = 4096;

/// By the hash of a program's key. A collision can cost speed, but not change a result.
static GUESSES: Lock<BTreeMap<u64, Guess>> = Lock::new(BTreeMap::new());

struct Guess {
    /// The number and the bits of each captured value that has not changed so far.
    constant: Vec<(usize, u64)>,
    has_been_wrong: bool,
}

/// The numbers of the captured values to compile as literals, in the program with this key.
pub(super) fn literals(graph: &Graph, key: &[u8]) -> SmallVec<[usize; 8]> {
    // In a forked child the lock may be held for ever, and the algorithm is about to be refused.
    if graph.foldable().next().is_none() || crate::fork::is_child() {
        return SmallVec::new();
    }
    let (values, hash, mut guesses) = (graph.captured(), xxh3_64(key), GUESSES.lock());
    if guesses.len() == MAX_CHAINS && !guesses.contains_key(&hash) {
        return SmallVec::new();
    }
    let Guess { constant, has_been_wrong } = guesses.entry(hash).or_insert_with(|| Guess {
        constant: graph.foldable().map(|number| (number, values[number])).collect(),
        has_been_wrong: false,
    });
    let holds = |&(number, bits): &(usize, u64)| values.get(number) == Some(&bits);
    if !constant.iter().all(holds) {
        constant.retain(|one| holds(one) && !*has_been_wrong);
        *has_been_wrong = true;
    }
    constant.iter().map(|&(number, _)| number).collect()
}
