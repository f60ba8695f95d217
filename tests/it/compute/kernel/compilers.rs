//! Valid kernels on which a driver's compiler has failed.

use std::array;

use safecl::{
    Buffer, Expr,
    compute::{Group, Item, Out},
};

use super::support::{buffer, translations};
use crate::support::queue;

#[safecl::kernel(group = 8)]
fn pass_around(group: Group, values: Out<u32>, rounds: u32) {
    let (mut tile, mut value) = (group.tile(), values.get());
    let next = (group.local_index() + 1) % 8;
    // Each element is a copy of the closure, with two barriers.
    let _: [u32; 40] = array::from_fn(|step| {
        value = tile.share(value)[next] + rounds * step as u32;
        value
    });
    values.set(value);
}

#[test]
fn dozens_of_barriers() {
    let queue = queue();
    let mut values = Buffer::from_slice(&queue, &Vec::from_iter(0..16)).unwrap();
    pass_around(&queue, 16, &mut values, 2).unwrap();
    assert_eq!(values.to_vec(&queue).unwrap(), Vec::from_iter((0..16).map(|own| own + 40 * 39)));
}

#[safecl::device]
fn shuffle(own: usize, rounds: usize, at: usize) -> u32 {
    let mut digits: [u32; 7] = array::from_fn(|digit| (own * digit) as u32);
    for round in 0..rounds {
        if (own + round) % 50 == 49 {
            digits.swap((at + round) % 7, at % 7);
        }
    }
    digits[own % 7]
}

#[safecl::kernel]
fn shuffles(item: Item, results: Out<u32>, rounds: usize, at: usize) {
    results.set(shuffle(item.index(), rounds, at));
}

/// Intel's vectoriser reads such an array for vectors in which no work-item takes the branch.
#[test]
fn a_private_array_at_a_shared_index_in_a_branch() {
    let queue = queue();
    let mut results = Buffer::zeroed(&queue, 100).unwrap();
    shuffles(&queue, 100, &mut results, 3, 12).unwrap();
    let expected = Vec::from_iter((0..100).map(|own| shuffle(own, 3, 12)));
    assert_eq!(results.to_vec(&queue).unwrap(), expected);
    let is_scalar = shuffles::source(&queue).unwrap().contains("intel_vec_len_hint(1)");
    assert_eq!(is_scalar, queue.device().has_extension("cl_intel_vec_len_hint"));
}

#[safecl::kernel]
fn of_nan(_item: Item, singles: Out<[f32; 8]>) {
    let x = f32::NAN;
    singles.set([x.floor(), x.ceil(), x.round(), x.trunc(), x.exp(), x.exp2(), x.sinh(), x.tanh()]);
}

#[test]
fn functions_of_a_constant_nan_give_nan() {
    for queue in translations() {
        let mut out = buffer(&queue, [[0.0; 8]]);
        of_nan(&queue, 1, &mut out).unwrap();
        let found = out.to_vec(&queue).unwrap()[0];
        assert!(found.iter().all(|x| x.is_nan()), "{found:?}");
    }
}

#[test]
fn a_large_constant_is_rounded_to_itself() {
    let queue = queue();
    let large = |x: Expr<f32>| x + Expr::from(1e30_f32).round_ties_even();
    let sum = buffer(&queue, [0.0]).iter().map(large).sum(&queue).unwrap();
    assert_eq!(sum, 1e30);
}

#[safecl::device]
fn tally(totals: &mut [u32], count: u32) {
    for i in 0..count {
        totals[i as usize & 7] += i % 7;
    }
}

#[safecl::kernel]
fn tallies(_: Item, private: Out<[u32; 8]>, chunk: &mut [u32], count: u32) {
    let mut totals = [0; 8];
    tally(&mut totals, count);
    private.set(totals);
    tally(&mut chunk[..8], count);
}

/// With AVX-512, Intel's vectoriser takes such iterations to be independent.
#[test]
fn updates_at_an_index_that_wraps() {
    let (queue, mut expected) = (queue(), [0; 8]);
    tally(&mut expected, 3000);
    let (mut private, mut chunk) = (buffer(&queue, [[0; 8]]), buffer(&queue, [0; 8]));
    tallies(&queue, 1, &mut private, &mut chunk, 3000).unwrap();
    assert_eq!(private.to_vec(&queue).unwrap(), [expected]);
    assert_eq!(chunk.to_vec(&queue).unwrap(), expected);

    let items = || safecl::range(0..3000u32);
    let sums = items().map(|i| (i & 7, i % 7)).group_by_index(8).sum(&queue).unwrap();
    assert_eq!(sums.to_vec(&queue).unwrap(), expected);
    let counts = items().map(|i| i & 7).histogram(&queue, 8).unwrap();
    assert_eq!(counts.to_vec(&queue).unwrap(), [375; 8]);
}
