use safecl::{Buffer, range};

use crate::{
    compute::support::{
        Sample, assert_same, best, for_each_len, for_each_type, for_each_view, in_runs, queues,
        queues_for, small_group_queues,
    },
    support::queue,
};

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
for_each_type!(update_writes_only_its_view, quick: u8 f32, all: u8 i16 f32 u64 f64);

#[test]
fn a_chain_of_mixed_widths_collects_into_a_tuple_of_buffers() {
    for queue in queues().into_iter().chain(small_group_queues()) {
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

fn filter<T: Sample>() {
    for queue in queues_for::<T>() {
        for_each_view(&queue, T::any, |view, host| {
            // Between them, the limits keep all, some and none.
            let extremes = T::extremes();
            for limit in [host.last().copied(), extremes.get(host.len() % 11).copied()] {
                let limit = limit.unwrap_or_default();
                let found = view.iter().filter(|x| !x.lt(limit)).collect(&queue).unwrap();
                let expected: Vec<_> = host.iter().copied().filter(|x| !x.lt(&limit)).collect();
                assert_same(&queue, "filter", &found, &expected);
            }
        });
    }
}
for_each_type!(filter, quick: u8 f32);

#[test]
fn wide_items_fit_in_local_memory() {
    for queue in queues() {
        let eight = |n| (n, n, n, n, n, n, n, n + 1);
        let wide = range(0..700u64).map(|n| (eight(n), eight(n), eight(n * 2)));
        let found = wide.filter(|item| (item.0.0 % 3).eq(0)).collect(&queue).unwrap();
        let expected: Vec<u64> = (0..700).step_by(3).map(|n| n * 2 + 1).collect();
        assert_same(&queue, "last field", &found.2.7, &expected);
    }
}

#[test]
fn buffers_shrink_as_vectors_do() {
    for_each_len(best(), |queue, rng, len| {
        let mut x = in_runs(rng, len, u8::any);
        let mut xs = Buffer::from_slice(queue, &x).unwrap();
        let memory = xs.as_raw();
        xs.dedup(queue).unwrap();
        x.dedup();
        assert_same(queue, "dedup", &xs, &x);
        xs.retain(queue, |x| (x % 5).ne(0)).unwrap();
        x.retain(|x| x % 5 != 0);
        assert_same(queue, "retain", &xs, &x);
        xs.dedup_by_key(queue, |x| (x / 128, x.gt(40))).unwrap();
        x.dedup_by_key(|x| (*x / 128, *x > 40));
        assert_same(queue, "dedup_by_key", &xs, &x);
        assert_eq!(xs.as_raw(), memory);
    });
}
