use safecl::{Buffer, Expr, range};

use super::support::{
    Sample, assert_same, cramped_queues, for_each_type, for_each_view, queues, queues_for,
};
use crate::support::queue;

fn update_writes_only_its_view<T: Sample>() {
    for queue in queues_for::<T>() {
        for_each_view(&queue, T::any, |view, host| {
            let offset = host.len() % 5;
            let mut expected = vec![T::ONE; offset + host.len() + 20];
            let mut buffer = Buffer::from_slice(&queue, &expected).unwrap();
            let mut target = buffer.slice_mut(offset..offset + host.len()).unwrap();
            target.update(&queue, view.iter(), |y, x| y + x).unwrap();
            for (y, &x) in expected[offset..].iter_mut().zip(host) {
                *y = y.plus(x);
            }
            assert_same(&queue, "update", &buffer, &expected);
        });
    }
}
for_each_type!(update_writes_only_its_view: u8 i16 f32 u64 f64);

#[test]
fn a_chain_of_mixed_widths_collects_into_a_tuple_of_buffers() {
    for queue in queues().into_iter().chain(cramped_queues()) {
        for_each_view(&queue, u8::any, |view, host| {
            let (sums, large) = (view.iter().enumerate().zip(range(-5..host.len() as i32 - 5)))
                .map(|((i, x), n)| (i + x.cast::<u64>() * n.cast::<u64>(), x.gt(99)))
                .collect(&queue)
                .unwrap();
            let sum = |(i, &x): (i64, &u8)| (i + i64::from(x) * (i - 5)) as u64;
            let expected: Vec<_> = (0..).zip(host).map(sum).collect();
            assert_same(&queue, "sums", &sums, &expected);
            let expected: Vec<_> = host.iter().map(|&x| u8::from(x > 99)).collect();
            assert_same(&queue, "flags", &large, &expected);
        });
    }
}

#[test]
fn existing_buffers_take_the_output() {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[9; 6]).unwrap();
    let mut middle = buffer.slice_mut(1..5).unwrap();
    range(1..5).collect_into(&queue, &mut middle).unwrap();
    buffer.map_in_place(&queue, |x| x * x).unwrap();
    assert_same(&queue, "squares", &buffer, &[81, 1, 4, 9, 16, 81]);
}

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
fn a_strategy_that_changes_during_a_call_does_not_affect_it() {
    let (queue, done) = (queue(), std::sync::atomic::AtomicBool::new(false));
    let strategies = safecl::Strategy::supported(queue.device());
    let calls = if crate::support::is_simulator() { 5 } else { 300 };
    let sums = std::thread::scope(|scope| {
        scope.spawn(|| {
            for &strategy in strategies.iter().cycle() {
                queue.set_strategy(strategy).unwrap();
                std::thread::yield_now();
                if done.load(std::sync::atomic::Ordering::Relaxed) {
                    break;
                }
            }
        });
        let sums = Vec::from_iter((0..calls).map(|n| range(n..n + 1000u64).sum(&queue)));
        done.store(true, std::sync::atomic::Ordering::Relaxed);
        sums
    });
    assert!(sums.into_iter().zip(0..).all(|(sum, n)| sum.unwrap() == 1000 * n + 499_500));
}
