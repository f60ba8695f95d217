use std::cmp::Ordering;

use fastrand::Rng;
use safecl::{Queue, range};

use crate::{
    compute::support::{
        Placed, Sorted, assert_gives, best, every_shape, for_each_len, is_exhaustive,
    },
    support::assert_refused,
};

/// Two sorted sequences that are nearly the same, or overlap much, little or not at all.
fn two_sorted<T: Sorted>(rng: &mut Rng, len: usize) -> (Vec<T>, Vec<T>) {
    let (all, style) = (T::sorted(rng, len), rng.u8(..6));
    let mut sides = (Vec::new(), Vec::new());
    for (index, value) in all.into_iter().enumerate() {
        if style == 5 && rng.u8(..) != 0 {
            sides.0.push(value);
            sides.1.push(value);
            continue;
        }
        let goes_left = match style {
            0 => index > len / 3,
            1 => rng.u8(..) != 0,
            2 => index % 2 == 0,
            _ => rng.bool(),
        };
        if goes_left { &mut sides.0 } else { &mut sides.1 }.push(value);
    }
    if rng.bool() { sides } else { (sides.1, sides.0) }
}

/// Each item in order, with `Less` if only `a` has it, `Greater` if only `b`, and `Equal` if both.
fn paired<T: Sorted>(a: &[T], b: &[T]) -> Vec<(T, Ordering)> {
    let (mut i, mut j, mut items) = (0, 0, Vec::new());
    loop {
        let side = match (a.get(i), b.get(j)) {
            (Some(a), Some(b)) => a.order(b),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return items,
        };
        items.push((if side.is_le() { a[i] } else { b[j] }, side));
        i += usize::from(side.is_le());
        j += usize::from(side.is_ge());
    }
}

fn merge_and_sets<T: Sorted>(queues: Vec<Queue>) {
    for_each_len(queues, |queue, rng, len| {
        let (a, b) = two_sorted::<T>(rng, len);
        let (left, right) = (Placed::new(queue, rng, &a), Placed::new(queue, rng, &b));
        let (left, right) = (left.view().iter(), right.view());
        let mut merged = [&a[..], &b].concat();
        merged.sort_by(T::order);
        assert_gives(queue, "merge", left.merge(queue, right), merged);

        let items = paired(&a, &b);
        let those = |wanted: fn(Ordering) -> bool| {
            items.iter().filter(move |item| wanted(item.1)).map(|item| item.0)
        };
        assert_gives(queue, "union", left.union(queue, right), those(|_| true));
        assert_gives(
            queue,
            "intersection",
            left.intersection(queue, right),
            those(Ordering::is_eq),
        );
        assert_gives(queue, "difference", left.difference(queue, right), those(Ordering::is_lt));
        let found = left.symmetric_difference(queue, right);
        assert_gives(queue, "symmetric difference", found, those(Ordering::is_ne));
    });
}

#[test]
fn merge_and_sets_on_every_shape() {
    merge_and_sets::<i32>(every_shape());
}

#[test]
fn merge_and_sets_of_other_types() {
    merge_and_sets::<f32>(best());
    if is_exhaustive() {
        merge_and_sets::<u8>(best());
        merge_and_sets::<u64>(best());
    }
}

#[test]
fn set_relations_count_repeats() {
    for_each_len(best(), |queue, rng, len| {
        let (a, b) = two_sorted::<i16>(rng, len);
        let part = a.iter().copied().filter(|_| rng.u8(..) != 0).collect();
        for (a, b) in [(&a, &b), (&a, &part), (&part, &a)] {
            let (left, right) = (Placed::new(queue, rng, a), Placed::new(queue, rng, b));
            let (left, right, items) = (left.view().iter(), right.view(), paired(a, b));
            let lacks = |side| items.iter().all(|item| item.1 != side);
            assert_eq!(left.is_subset(queue, right).unwrap(), lacks(Ordering::Less));
            assert_eq!(left.is_superset(queue, right).unwrap(), lacks(Ordering::Greater));
            assert_eq!(left.is_disjoint(queue, right).unwrap(), lacks(Ordering::Equal));
        }
    });
}

#[test]
fn merge_by_key_is_stable() {
    for_each_len(every_shape(), |queue, rng, len| {
        let (a, b) = two_sorted::<u8>(rng, len);
        let (left, right) = (Placed::new(queue, rng, &a), Placed::new(queue, rng, &b));
        let left = left.view().iter().zip(range(0..a.len()));
        let right = right.view().iter().zip(range(a.len()..a.len() + b.len()));
        let (keys, origins) = left.merge_by_key(queue, right, |(key, _)| key / 4).unwrap();
        let mut expected: Vec<_> = a.into_iter().chain(b).zip(0..).collect();
        expected.sort_by_key(|(key, _)| key / 4);
        assert_gives(queue, "keys", Ok(keys), expected.iter().map(|item| item.0));
        assert_gives(queue, "origins", Ok(origins), expected.iter().map(|item| item.1));
    });
}

/// The kernels run before the order is checked, so Oclgrind sees what they do with such input.
#[test]
fn unsorted_input_is_refused_with_its_position() {
    for_each_len(every_shape(), |queue, rng, len| {
        let x: Vec<_> = (0..len).map(|_| rng.i32(-50..50)).collect();
        let Some(before) = x.windows(2).position(|pair| pair[0] > pair[1]) else { return };
        let sorted: Vec<_> = (0..len as i32 / 4).map(|i| i / 9 - 50).collect();
        let (bad, good) = (Placed::new(queue, rng, &x), Placed::new(queue, rng, &sorted));
        let (bad, good, place) = (bad.view(), good.view(), format!("item {} of", before + 1));
        assert_refused(bad.iter().merge(queue, good), &["`merge`", &place, "first"]);
        assert_refused(good.iter().union(queue, bad), &["`union`", &place, "second"]);
    });
}
