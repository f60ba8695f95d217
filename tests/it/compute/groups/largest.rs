use safecl::Queue;

use crate::{
    compute::support::{Placed, Sorted, assert_gives, best, in_runs, is_exhaustive, queues},
    support::is_simulator,
};

fn matches_a_stable_sort<T: Sorted>(queues: Vec<Queue>) {
    let check = |queue: &Queue, rng: &mut fastrand::Rng, len: usize| {
        let mut x = in_runs(rng, len, T::any);
        match rng.u8(..4) {
            0 => x.sort_by(T::order),
            1 => rng.shuffle(&mut x),
            _ => {}
        }
        let xs = Placed::new(queue, rng, &x);
        let mut orders = [(); 2].map(|()| Vec::from_iter(0..len));
        orders[0].sort_by(|&a, &b| x[a].order(&x[b]));
        orders[1].sort_by(|&a, &b| x[b].order(&x[a]));
        let ks = [100, 0, 1, rng.usize(..=len / 2), len, usize::MAX];
        for &k in &ks[..if is_simulator() { 1 } else { ks.len() }] {
            let items = xs.view().iter();
            let found = [items.k_smallest(queue, k), items.k_largest(queue, k)];
            for ((values, indices), order) in found.map(Result::unwrap).into_iter().zip(&orders) {
                let order = &order[..k.min(len)];
                assert_gives(queue, "indices", Ok(indices), order.iter().map(|&i| i as u64));
                assert_gives(queue, "values", Ok(values), order.iter().map(|&i| x[i]));
            }
        }
    };
    // Longer inputs than 8,192 are sampled.
    let lengths: &[_] = if is_simulator() { &[8200] } else { &[0, 1, 130, 8193, 9001, 40_003] };
    let mut rng = fastrand::Rng::with_seed(1);
    for queue in &queues {
        lengths.iter().for_each(|&len| check(queue, &mut rng, len));
    }
}

#[test]
fn the_largest_floats_start_a_stable_sort() {
    matches_a_stable_sort::<f32>(queues());
}

#[test]
fn the_largest_integers_start_a_stable_sort() {
    matches_a_stable_sort::<i16>(best());
    if is_exhaustive() {
        matches_a_stable_sort::<u64>(best());
    }
}
