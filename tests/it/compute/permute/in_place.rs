use crate::compute::support::{
    Placed, Sample, assert_gives, best, every_shape, for_each_len, in_runs,
};

fn reverse_and_rotate<T: Sample>(queues: Vec<safecl::Queue>) {
    for_each_len(queues, |queue, rng, len| {
        let mut x: Vec<_> = (0..len).map(|_| T::any(rng)).collect();
        let mut xs = Placed::new(queue, rng, &x);
        xs.view_mut().reverse(queue).unwrap();
        x.reverse();
        xs.assert_holds(queue, "reverse", &x);
        for count in [0, len.min(1), len.min(131), rng.usize(..=len), len] {
            xs.view_mut().rotate_left(queue, count).unwrap();
            x.rotate_left(count);
            xs.view_mut().rotate_right(queue, count / 2).unwrap();
            x.rotate_right(count / 2);
            xs.assert_holds(queue, "rotate", &x);
        }
    });
}

#[test]
fn reverse_and_rotate_on_every_shape() {
    reverse_and_rotate::<f32>(every_shape());
}

#[test]
fn reverse_and_rotate_other_sizes() {
    reverse_and_rotate::<u8>(best());
    reverse_and_rotate::<u64>(best());
}

#[test]
fn swap_with_exchanges_two_views() {
    for_each_len(best(), |queue, rng, len| {
        let [x, y]: [Vec<_>; 2] = [(); 2].map(|()| (0..len).map(|_| rng.i32(..)).collect());
        let [mut xs, mut ys] = [&x, &y].map(|values| Placed::new(queue, rng, values));
        xs.view_mut().swap_with(queue, &mut ys.view_mut()).unwrap();
        xs.assert_holds(queue, "swap", &y);
        ys.assert_holds(queue, "swap", &x);
    });
}

#[test]
fn partitions_are_stable() {
    for_each_len(best(), |queue, rng, len| {
        let (x, limit) = (in_runs(rng, len, |rng| rng.i32(0..100)), rng.i32(-20..120));
        let mut xs = Placed::new(queue, rng, &x);
        let is_low = move |x: safecl::Expr<i32>| x.lt(limit);
        let (low, high): (Vec<_>, Vec<_>) = x.iter().partition(|&&x| x < limit);
        let both = [&low[..], &high].concat();
        assert_eq!(xs.view().iter().is_partitioned(queue, is_low).unwrap(), x == both);

        let found = xs.view().iter().filter(|x| x.ne(50)).partition(queue, is_low).unwrap();
        assert_gives(queue, "low", Ok(found.0), low.iter().copied().filter(|&x| x != 50));
        assert_gives(queue, "high", Ok(found.1), high.iter().copied().filter(|&x| x != 50));

        assert_eq!(xs.view_mut().partition_in_place(queue, is_low).unwrap(), low.len());
        xs.assert_holds(queue, "partition", &both);
        assert!(xs.view().iter().is_partitioned(queue, is_low).unwrap());
    });
}

#[test]
fn a_predicate_that_changes_its_mind_loses_nothing() {
    let (queue, pivot) = (&best()[0], std::cell::Cell::new(7));
    let mut x = safecl::range(0..10i32).collect(queue).unwrap();
    assert_eq!(x.partition_in_place(queue, |x| x.ge(pivot.replace(3))).unwrap(), 3);
    assert_eq!(x.to_vec(queue).unwrap(), [7, 8, 9, 0, 1, 2, 3, 4, 5, 6]);
}
