use safecl::{Buffer, Expr, range, repeat};

use crate::{
    compute::support::{Placed, Sample, assert_gives, assert_same, best, for_each_len, queues},
    support::queue,
};

#[test]
fn a_table_gives_the_default_outside_its_view() {
    let queue = queue();
    let buffer = Buffer::from_slice(&queue, &[1u16, 2, 3, 4, 5]).unwrap();
    let empty = Buffer::<u16>::zeroed(&queue, 0).unwrap();
    let indices = [i64::MIN, -1, 0, 2, 3, 1 << 32, i64::MAX];
    let indices = Buffer::from_slice(&queue, &indices).unwrap();
    let (found, from_empty) = (indices.iter().with(&buffer.slice(1..4).unwrap()).with(&empty))
        .map(|((i, table), empty)| {
            let len: Expr<u16> = table.len().cast();
            (table.get_or(i, 77), empty.get_or(i, len))
        })
        .collect(&queue)
        .unwrap();
    assert_same(&queue, "gather", &found, &[77, 77, 2, 4, 77, 77, 77]);
    assert_same(&queue, "gather", &from_empty, &[3; 7]);
}

#[test]
fn ranges_follow_rusts() {
    let queue = queue();
    let collect = |bounds| range::<i8>(bounds).collect(&queue).unwrap();
    let all: Vec<_> = (i8::MIN..i8::MAX).collect();
    assert_same(&queue, "range", &collect(i8::MIN..i8::MAX), &all);
    assert!(collect(std::ops::Range { start: 5, end: -5 }).is_empty());
}

#[test]
fn moving_adaptors_compose_as_in_std() {
    for_each_len(queues(), |queue, rng, len| {
        let x: Vec<_> = (0..len).map(|_| i16::any(rng)).collect();
        let y: Vec<_> = (0..rng.usize(..=len)).map(|_| i16::any(rng)).collect();
        let (xs, ys) = (Placed::new(queue, rng, &x), Placed::new(queue, rng, &y));
        let (xs, ys) = (xs.view().iter(), ys.view().iter());
        let (skipped, taken) = (rng.usize(..len + 3), rng.usize(..2 * len + 3));

        let found = xs.rev().skip(skipped).chain(ys.map(|y| !y)).take(taken).rev().collect(queue);
        let items = x.iter().copied().rev().skip(skipped).chain(y.iter().map(|y| !y));
        let expected: Vec<_> = items.take(taken).collect();
        assert_gives(queue, "adaptors", found, expected.into_iter().rev());

        let all = [&x[..], &y, &x].concat();
        let mut target = Placed::new(queue, rng, &vec![0; all.len()]);
        xs.chain(ys).chain(xs).collect_into(queue, &mut target.view_mut()).unwrap();
        target.assert_holds(queue, "chain", &all);
    });
}

#[test]
fn neighbours_are_those_of_windows() {
    for_each_len(best(), |queue, rng, len| {
        let x: Vec<_> = (0..len).map(|_| rng.u32(..)).collect();
        let xs = Placed::new(queue, rng, &x);
        let xs = xs.view().iter();

        let mixed = xs.enumerate().tuple_windows().map(|(a, b)| a.1 * 3 + b.1 + b.0.cast::<u32>());
        let mix = |(w, i): (&[u32], u32)| w[0].wrapping_mul(3).wrapping_add(w[1]).wrapping_add(i);
        assert_gives(queue, "windows", mixed.collect(queue), x.windows(2).zip(1..).map(mix));

        let steps = x.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
        let expected = x.first().copied().into_iter().chain(steps);
        assert_gives(queue, "differences", xs.differences().collect(queue), expected);
    });
}

#[test]
fn counts_past_the_end_leave_all_or_nothing() {
    let queue = &best()[0];
    assert_eq!(range(0..5u32).skip(usize::MAX).count(queue).unwrap(), 0);
    assert_eq!(range(0..5u32).take(usize::MAX).sum(queue).unwrap(), 10);
    assert_eq!(range(0..u64::MAX).rev().take(1).sum(queue).unwrap(), u64::MAX - 1);
}

/// The item before the first would be 0, and its loop 2^32 iterations long.
#[test]
fn loops_do_not_run_for_items_that_do_not_exist() {
    if crate::support::cuts_loops_short() {
        return;
    }
    let queue = &best()[0];
    let slow = range(1..4u32).map(|n| repeat(n - 1, 1u32, |_, x| x * x + 1));
    assert_gives(queue, "differences", slow.differences().collect(queue), [1, 1, 3]);
}

#[test]
fn a_buffer_that_is_read_many_times_is_bound_once() {
    let queue = &best()[0];
    let x = safecl::Buffer::from_slice(queue, &[1, 0, 0, 0, 0, 0, 0]).unwrap();
    let fifth = x.iter().differences().differences().differences().differences().differences();
    assert_gives(queue, "differences", fifth.collect(queue), [1, -5, 10, -10, 5, -1, 0]);
}
