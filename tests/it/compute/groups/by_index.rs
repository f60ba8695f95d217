use safecl::{Buffer, Capabilities, Float3, Queue, range, repeat};

use crate::{
    compute::support::{
        Placed, assert_gives, assert_same, best, compose, compose_on_host, every_strategy,
        for_each_len, queues, skewed_keys, small_group_queues,
    },
    support::{assert_refused, is_simulator, lacks},
};

/// What a loop over the pairs gives.
fn totals<V: Copy>(
    pairs: impl IntoIterator<Item = (i32, V)>,
    groups: usize,
    identity: V,
    f: impl Fn(V, V) -> V,
) -> Vec<V> {
    let mut totals = vec![identity; groups];
    for (key, value) in pairs {
        if let Some(total) = totals.get_mut(key as usize) {
            *total = f(*total, value);
        }
    }
    totals
}

/// More totals than a GPU's local memory holds, so that it sorts.
fn many_groups() -> usize {
    if is_simulator() { 8200 } else { 70_001 }
}

#[test]
fn each_group_is_combined_in_order() {
    let queues =
        every_strategy().into_iter().chain(small_group_queues().into_iter().take(2)).collect();
    for_each_len(queues, |queue, rng, len| {
        let groups = [100, 1, 1000, 7][len % 4];
        let keys = skewed_keys(rng, len, groups);
        let x = Vec::from_iter((0..len).map(|_| rng.u32(..)));
        let (key_view, xs) = (Placed::new(queue, rng, &keys), Placed::new(queue, rng, &x));
        let pairs = key_view.view().iter().zip(xs.view()).filter(|(_, x)| (x % 5).ne(0));
        let maps = pairs.map(|(key, x)| (key, (x | 1, x >> 3u32))).group_by_index(groups);
        let (factors, offsets) = maps.reduce(queue, (1, 0), compose).unwrap();

        let pairs = keys.into_iter().zip(x).filter(|(_, x)| x % 5 != 0);
        let maps = pairs.map(|(key, x)| (key, (x | 1, x >> 3)));
        let expected: (Vec<_>, Vec<_>) =
            totals(maps, groups, (1, 0), compose_on_host).into_iter().unzip();
        assert_same(queue, "factors", &factors, &expected.0);
        assert_same(queue, "offsets", &offsets, &expected.1);
    });
}

#[test]
fn groups_past_local_memory_are_combined_in_order_too() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (groups, len) = (many_groups(), if is_simulator() { 300 } else { 100_003 });
    for queue in &queues() {
        let keys = skewed_keys(&mut rng, len, groups);
        let on_device = Buffer::from_slice(queue, &keys).unwrap();
        let pairs = on_device.iter().zip(range(0..len as u32)).filter(|(_, i)| (i % 5).ne(0));
        let maps = pairs.map(|(key, i)| (key, (i | 1, i))).group_by_index(groups);
        let (_, offsets) = maps.reduce(queue, (1, 0), compose).unwrap();
        let pairs = keys.into_iter().zip(0..).filter(|(_, i)| i % 5 != 0);
        let expected = totals(pairs.map(|(k, i)| (k, (i | 1, i))), groups, (1, 0), compose_on_host);
        assert_gives(queue, "offsets", Ok(offsets), expected.into_iter().map(|map| map.1));
    }
}

#[test]
fn float_sums_are_accurate_and_repeat_bit_for_bit() {
    let mut rng = fastrand::Rng::with_seed(4);
    let (groups, len) = if is_simulator() { (20, 1500) } else { (1000, 300_007) };
    for queue in &queues() {
        let mut keys = skewed_keys(&mut rng, len, groups);
        // Each group has a scale of its own, and so has each value within it.
        let mut value =
            |key: i32| (rng.f32() - 0.5) * 2f32.powi(key % 19 * 10 - 90 + rng.i32(0..20));
        let mut x = Vec::from_iter(keys.iter().map(|&key| value(key.abs())));
        let infinity = f32::INFINITY;
        for (key, value) in [(1, infinity), (2, infinity), (2, -infinity), (3, f32::NAN)] {
            keys.push(key);
            x.push(value);
        }
        let (key_view, xs) =
            (Placed::new(queue, &mut rng, &keys), Placed::new(queue, &mut rng, &x));
        let grouped = key_view.view().iter().zip(xs.view()).group_by_index(groups);
        let sums = grouped.sum(queue).unwrap().to_vec(queue).unwrap();
        for _ in 0..3 {
            assert_gives(queue, "the same sums", grouped.sum(queue), sums.iter().copied());
        }

        assert!(sums[1] == infinity && sums[2].is_nan() && sums[3].is_nan());
        let terms = keys.into_iter().zip(x.into_iter().map(|x| (f64::from(x), f64::from(x.abs()))));
        let exact = totals(terms, groups, (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        for (group, (sum, size)) in exact.into_iter().enumerate().filter(|(_, x)| x.1.is_finite()) {
            let found = f64::from(sums[group]);
            assert!((found - sum).abs() <= size * 2e-6, "group {group}: {found}, not {sum}");
        }
    }
}

#[test]
fn empty_groups_have_the_identity() {
    let queue = &best()[0];
    let keys = Buffer::from_slice(queue, &[2u64, 0, 2, 1 << 32, 0, 3]).unwrap();
    let x = Buffer::from_slice(queue, &[-7i8, 100, 5, 1, 100, 9]).unwrap();
    let grouped = keys.iter().zip(&x).group_by_index(3);
    assert_gives(queue, "sum", grouped.sum(queue), [-56, 0, -2]);
    assert_gives(queue, "min", grouped.min(queue), [100, i8::MAX, -7]);
    assert_gives(queue, "count", grouped.count(queue), [2, 0, 2]);
    assert_gives(queue, "no groups", keys.iter().zip(&x).group_by_index(0).sum(queue), []);
    if !lacks(Capabilities::FP64) {
        let x = Buffer::from_slice(queue, &[f64::NAN, -1.0, 0.1, 9.0, -2.0, 9.0]).unwrap();
        let largest = keys.iter().zip(&x).group_by_index(3).max(queue);
        assert_gives(queue, "max", largest, [-1.0, f64::NAN, 0.1]);
    }
}

#[test]
fn vectors_are_summed_lane_by_lane() {
    let (queue, mut rng) = (&best()[0], fastrand::Rng::with_seed(9));
    let keys = skewed_keys(&mut rng, 700, 5);
    let points = Vec::from_iter((0..700).map(|_| [(); 3].map(|()| f32::from(rng.i8(..)))));
    let vectors = Vec::from_iter(points.iter().map(|&point| Float3::from(point)));
    let vectors = Buffer::from_slice(queue, &vectors).unwrap();
    let labels = Buffer::from_slice(queue, &keys).unwrap();
    let sums = labels.iter().zip(&vectors).group_by_index(5).sum(queue).unwrap();
    let add = |a: [f32; 3], b: [f32; 3]| [0, 1, 2].map(|lane| a[lane] + b[lane]);
    let expected = totals(keys.into_iter().zip(points), 5, [0.0; 3], add);
    assert!(sums.to_vec(queue).unwrap().into_iter().eq(expected.into_iter().map(Float3::from)));
}

#[test]
fn the_operation_never_sees_what_a_filter_dropped() {
    let check = |queue: &Queue| {
        // The dropped values would make this loop run for hours.
        let slow_sum = |a, b| repeat(b, a, |_, total| total + 1);
        let x = range(0..3000u32).map(|i| (i % 2, i.lt(4).select(i, u32::MAX)));
        let sums = x.filter(|(_, x)| x.lt(4)).group_by_index(2).reduce(queue, 0, slow_sum);
        match sums {
            Err(safecl::Error::Unsupported(_)) => assert_refused(sums, &["cuts short"]),
            sums => assert_gives(queue, "sums", sums, [2, 4]),
        }
    };
    every_strategy().iter().for_each(check);
}

#[test]
fn bad_input_is_refused() {
    let queue = &best()[0];
    let unequal = range(0..3u32).zip(range(0..4u32));
    assert_refused(unequal.group_by_index(2).sum(queue), &["3", "4"]);
    assert_refused(unequal.group_by_key().sum(queue), &["3", "4"]);
    for queue in &every_strategy() {
        let pairs = range(0..3u32).map(|i| (i, i));
        assert!(pairs.group_by_index(usize::MAX).sum(queue).is_err());
    }
}
