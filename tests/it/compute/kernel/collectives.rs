//! Reductions, scans and broadcasts keep the order of their values.

use safecl::{
    Buffer, Queue,
    compute::{Group, Out},
};

use super::support::{buffer, translations};
use crate::{compute::support::is_exhaustive, support::skip};

/// The map `x * .0 + .1`. Its fields are narrower and wider than the word that warps exchange.
type Affine = (i8, u64);

const START: Affine = (-3, 11);

/// Associative, and not commutative.
#[safecl::device]
fn then(first: Affine, second: Affine) -> Affine {
    let low = (first.1 as i8).wrapping_mul(second.0).wrapping_add(second.1 as i8);
    let high = (first.1 >> 8).wrapping_add(second.1 >> 8);
    (first.0.wrapping_mul(second.0), high << 8 | low as u8 as u64)
}

#[safecl::device]
fn affine(seed: u64) -> Affine {
    ((seed >> 20) as i8 | 1, seed)
}

#[safecl::device]
fn packed(map: Affine) -> u64 {
    map.1.rotate_left(8) ^ map.0 as u64
}

macro_rules! results {
    ($name:ident, |$group:ident| $members:expr) => {
        #[safecl::device]
        fn $name($group: Group<2>, seed: u64) -> [u64; 7] {
            let (members, own) = ($members, affine(seed));
            [
                packed(members.reduce(own, then)),
                packed(members.scan(own, then)),
                packed(members.exclusive_scan(own, START, then)),
                members.broadcast(seed, $group.size()[0] - 1),
                members.sum((seed % 16) as f32) as u64,
                u64::from(members.any(seed % 16 == 0)),
                u64::from(members.all(seed % 16 != 1)),
            ]
        }
    };
}

results!(of_group, |group| group);
results!(of_row, |group| group.row());

#[safecl::kernel(group = [W, H])]
fn combined<const W: usize, const H: usize>(
    group: Group<2>,
    out: Out<[[u64; 7]; 2]>,
    seeds: &[u64],
) {
    let seed = seeds[group.index()];
    out.set([of_group(group, seed), of_row(group, seed)]);
}

fn expected(seeds: &[u64], own: usize, width: usize) -> [u64; 7] {
    let maps = |count| seeds[..count].iter().copied().map(affine);
    [
        packed(maps(seeds.len()).reduce(then).unwrap()),
        packed(maps(own + 1).reduce(then).unwrap()),
        packed(maps(own).fold(START, then)),
        seeds[width - 1],
        seeds.iter().map(|seed| seed % 16).sum(),
        seeds.iter().any(|seed| seed % 16 == 0).into(),
        seeds.iter().all(|seed| seed % 16 != 1).into(),
    ]
}

fn check<const W: usize, const H: usize>(queue: &Queue) {
    let len = W * H;
    if len > queue.device().max_work_group_size() {
        return skip("the device's groups are too small");
    }
    let mut rng = fastrand::Rng::with_seed(len as u64);
    let seeds = Vec::from_iter((0..2 * len).map(|_| rng.u64(..)));
    let mut out = Buffer::zeroed(queue, 2 * len).unwrap();
    combined::<W, H>(queue, [W, 2 * H], &mut out, &buffer(queue, seeds.clone())).unwrap();
    for (i, found) in out.to_vec(queue).unwrap().into_iter().enumerate() {
        let among = |len| expected(&seeds[i / len * len..][..len], i % len, W);
        assert_eq!(found, [among(len), among(W)], "work-item {i} in groups of {W} by {H}");
    }
}

#[test]
fn groups_and_rows_of_any_size_combine_in_order() {
    let queues = translations();
    queues.iter().for_each(check::<5, 3>);
    // Warps exchange values if a row is part of one, one or several, and not if it straddles two.
    let best = &queues[0];
    if is_exhaustive() || best.strategy() == safecl::Strategy::Gpu {
        check::<8, 4>(best);
        check::<32, 3>(best);
        // Without warps, the fourteen operations take 58.5 KiB of local memory.
        if best.strategy() == safecl::Strategy::Gpu || best.device().local_mem_size() >= 64 << 10 {
            check::<96, 2>(best);
        } else {
            skip("the device has too little local memory for groups of 96 by 2");
        }
    }
    if best.strategy() == safecl::Strategy::Gpu {
        check::<48, 2>(best);
        check::<1, 32>(best);
    }
}
