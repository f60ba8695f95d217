mod aggregate;

use safecl::{Buffer, range};

use crate::{
    compute::support::{
        Sample, compose, compose_on_host, for_each_type, for_each_view, queues, queues_for,
        small_group_queues,
    },
    support::{is_simulator, queue, skip},
};

/// A CPU searches such lengths in parts.
#[test]
fn matches_on_both_sides_of_each_part() {
    if is_simulator() {
        return skip("600,000 items take too long on this device");
    }
    let (queue, len) = (queue(), 600_000u32);
    let x = range(0..len).collect(&queue).unwrap();
    for wanted in [0, 65_535, 65_536, 524_287, 524_288, len - 1, len] {
        let items = x.iter().zip(range(0..len));
        let found = items.position(&queue, |(x, i)| x.ge(wanted) & x.eq(i)).unwrap();
        assert_eq!(found, (wanted < len).then_some(wanted as usize));
        let others = x.iter().filter(|x| x.ne(65_536));
        let expected = wanted < len && wanted != 65_536;
        assert_eq!(others.any(&queue, |x| x.eq(wanted)).unwrap(), expected);
    }
}

fn sum<T: Sample>() {
    for queue in queues_for::<T>() {
        for_each_view(&queue, T::summand, |view, host| {
            let found = view.iter().sum(&queue).unwrap();
            let expected = host.iter().copied().fold(T::ZERO, T::plus);
            assert_eq!(found, expected, "{} on {:?}", host.len(), queue.strategy());
        });
    }
}
for_each_type!(sum, quick: u8 f32);

fn extremes<T: Sample>() {
    for queue in queues_for::<T>().into_iter().take(1) {
        for_each_view(&queue, T::any, |view, host| {
            let min = host.iter().copied().reduce(T::smaller);
            let max = host.iter().copied().reduce(T::larger);
            let alike = |a: Option<T>, b: Option<T>| a == b || a.unwrap().same(b.unwrap());
            assert!(alike(view.iter().min(&queue).unwrap(), min), "{min:?}");
            assert!(alike(view.iter().max(&queue).unwrap(), max), "{max:?}");
        });
    }
}
for_each_type!(extremes, quick: i64 f32);

fn positions_of_extremes<T: Sample>() {
    for queue in queues_for::<T>() {
        for_each_view(&queue, T::any, |view, host| {
            let min = host.iter().copied().reduce(T::smaller);
            let max = host.iter().copied().reduce(T::larger);
            let is =
                |extreme: Option<T>| move |&x: &T| Some(x) == extreme || x.same(extreme.unwrap());
            let (first, last) = (host.iter().position(is(min)), host.iter().rposition(is(max)));
            assert_eq!(view.iter().position_min(&queue).unwrap(), first);
            assert_eq!(view.iter().position_max(&queue).unwrap(), last);
        });
    }
}
for_each_type!(positions_of_extremes, quick: f32, all: u8 f32 i64);

#[test]
fn only_nans_give_nan_and_no_items_give_negative_zero() {
    let queue = queue();
    let nans = Buffer::from_slice(&queue, &[f32::NAN; 300]).unwrap();
    assert!(nans.iter().min(&queue).unwrap().unwrap().is_nan());
    assert!(nans.iter().sum(&queue).unwrap().is_nan());
    assert_eq!(nans.iter().position_min(&queue).unwrap(), Some(0));
    assert_eq!(nans.iter().position_max(&queue).unwrap(), Some(299));

    let none = nans.iter().filter(|x| !x.is_nan());
    assert!(none.sum(&queue).unwrap().same([0f32; 0].iter().sum()));
    assert_eq!(none.max(&queue).unwrap(), None);
}

#[test]
fn reduce_keeps_the_order_of_operands() {
    for queue in queues().into_iter().chain(small_group_queues()) {
        for_each_view(&queue, u32::summand, |view, host| {
            let found = view.iter().filter(|x| (x & 6).ne(0)).map(|x| (x | 1, x));
            let expected = host.iter().filter(|&x| x & 6 != 0).map(|&x| (x | 1, x));
            assert_eq!(
                found.reduce(&queue, compose).unwrap(),
                expected.reduce(compose_on_host),
                "{} on {:?}",
                host.len(),
                queue.strategy()
            );
        });
    }
}

#[test]
fn searches_and_counts() {
    for queue in queues() {
        for_each_view(&queue, f32::summand, |view, host| {
            let (device, on_host) = (view.iter(), || host.iter().copied());
            let limit = (host.len() % 11) as f32;
            let above = |x: safecl::Expr<f32>| x.gt(limit);
            let count = on_host().filter(|&x| x > limit).count();
            assert_eq!(device.filter(above).count(&queue).unwrap(), count);
            assert_eq!(device.count(&queue).unwrap(), host.len());
            assert_eq!(device.any(&queue, above).unwrap(), count > 0);
            assert_eq!(device.all(&queue, above).unwrap(), count == host.len());
            let position = on_host().position(|x| x > limit);
            assert_eq!(device.position(&queue, above).unwrap(), position);
            assert_eq!(device.find(&queue, above).unwrap(), position.map(|i| host[i]));
        });
    }
}

#[test]
fn a_product_wraps() {
    let expected = (0..500).fold(1u64, |product, n| product.wrapping_mul(n | 1));
    let found = range(0..500u64).map(|n| n | 1).product(&queue());
    assert_eq!(found.unwrap(), expected);
}

#[test]
fn float_totals_are_accurate_and_repeatable_wherever_the_input_lies() {
    for queue in queues() {
        let len = if is_simulator() { 3000 } else { 3_000_000 };
        let mut rng = fastrand::Rng::with_seed(3);
        let host: Vec<f32> = (0..len).map(|_| rng.f32()).collect();
        let exact: f64 = host.iter().copied().map(f64::from).sum();
        let totals = [0, 0, 1, 2].map(|offset| {
            let padded = [&vec![0.0; offset], &host[..]].concat();
            let buffer = Buffer::from_slice(&queue, &padded).unwrap();
            let items = buffer.slice(offset..).unwrap().iter();
            let scanned = items.scan(&queue, |a, b| a + b).unwrap();
            (items.sum(&queue).unwrap(), scanned.to_vec(&queue).unwrap())
        });
        assert!(totals.iter().all(|total| *total == totals[0]));
        for total in [totals[0].0, totals[0].1[len - 1]] {
            assert!((f64::from(total) / exact - 1.0).abs() < 1e-5, "{total}");
        }
    }
}
