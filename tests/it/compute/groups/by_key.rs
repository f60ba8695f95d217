use std::collections::BTreeMap;

use safecl::{Buffer, range};

use crate::{
    compute::support::{
        Placed, Sample, assert_gives, assert_same, best, compose, compose_on_host, in_runs, queues,
    },
    support::is_simulator,
};

/// What a map of the pairs gives.
fn totals<K: Ord, V: Copy>(
    pairs: impl IntoIterator<Item = (K, V)>,
    f: impl Fn(V, V) -> V,
) -> (Vec<K>, Vec<V>) {
    let mut totals = BTreeMap::new();
    for (key, value) in pairs {
        totals.entry(key).and_modify(|total| *total = f(*total, value)).or_insert(value);
    }
    totals.into_iter().unzip()
}

/// Keys that repeat, some in runs and some far apart.
fn repeating<T: Sample>(rng: &mut fastrand::Rng, len: usize) -> Vec<T> {
    let distinct = Vec::from_iter((0..rng.usize(1..len + 2)).map(|_| T::any(rng)));
    in_runs(rng, len, |rng| distinct[rng.usize(..distinct.len())])
}

#[test]
fn each_key_is_combined_in_order() {
    let rng = &mut fastrand::Rng::with_seed(2);
    let lengths = [0, 1, 130, if is_simulator() { 1025 } else { 20_011 }];
    for (queue, len) in queues().iter().flat_map(|queue| lengths.map(|len| (queue, len))) {
        let keys = repeating::<i64>(rng, len);
        let placed = Placed::new(queue, rng, &keys);
        let pairs = placed.view().iter().zip(range(0..len as u32)).filter(|(_, i)| (i % 5).ne(3));
        let maps = pairs.map(|(key, i)| (key, (i | 1, i))).group_by_key();
        let (found_keys, (_, offsets)) = maps.reduce(queue, compose).unwrap();
        let pairs = keys.into_iter().zip(0..).filter(|(_, i)| i % 5 != 3);
        let (keys, maps) = totals(pairs.map(|(key, i)| (key, (i | 1, i))), compose_on_host);
        assert_same(queue, "keys", &found_keys, &keys);
        assert_gives(queue, "offsets", Ok(offsets), maps.into_iter().map(|map| map.1));
    }
}

#[test]
fn zeros_are_one_key_and_so_are_nans() {
    let (queue, nan) = (&best()[0], f32::NAN);
    let keys = [-nan, 0.0, -1.5, f32::from_bits(0x7f80_0001), -0.0, f32::INFINITY, nan, -1.5];
    let keys = Buffer::from_slice(queue, &keys).unwrap();
    let (keys, counts) = keys.iter().map(|key| (key, false)).group_by_key().count(queue).unwrap();
    assert_same(queue, "keys", &keys, &[-1.5, 0.0, f32::INFINITY, nan]);
    assert_same(queue, "counts", &counts, &[2, 2, 1, 3]);
}

#[test]
fn tuples_in_one_word_are_keys_of_values_in_several() {
    let (queue, mut rng) = (&best()[0], fastrand::Rng::with_seed(5));
    let x = repeating::<i16>(&mut rng, if is_simulator() { 200 } else { 9000 });
    let xs = Buffer::from_slice(queue, &x).unwrap();
    let pairs = xs.iter().enumerate().map(|(i, x)| (((i % 3).eq(0), x), (i, i)));
    let first_and_last = pairs.group_by_key().reduce(queue, |a, b| (a.0, b.1));
    let ((flags, keys), (firsts, lasts)) = first_and_last.unwrap();
    let pairs = (0u64..).zip(x).map(|(i, x)| ((u8::from(i % 3 == 0), x), (i, i)));
    let (expected, ends) = totals(pairs, |a, b| (a.0, b.1));
    assert_gives(queue, "flags", Ok(flags), expected.iter().map(|key| key.0));
    assert_gives(queue, "keys", Ok(keys), expected.iter().map(|key| key.1));
    assert_gives(queue, "firsts", Ok(firsts), ends.iter().map(|ends| ends.0));
    assert_gives(queue, "lasts", Ok(lasts), ends.iter().map(|ends| ends.1));
}

#[test]
fn keys_of_several_words_are_ordered_by_their_first_field() {
    let (queue, mut rng) = (&best()[0], fastrand::Rng::with_seed(6));
    for len in [0, if is_simulator() { 200 } else { 9000 }] {
        let x = repeating::<i64>(&mut rng, len);
        let xs = Buffer::from_slice(queue, &x).unwrap();
        let pairs = xs.iter().zip(range(0..len as i32)).filter(|(_, i)| (i % 7).ne(0));
        let grouped = pairs.map(|(x, i)| ((i % 3 - 1, x), i)).group_by_key();
        let ((thirds, keys), sums) = grouped.sum(queue).unwrap();
        let pairs = x.into_iter().zip(0..).filter(|(_, i)| i % 7 != 0);
        let expected = totals(pairs.map(|(x, i)| ((i % 3 - 1, x), i)), i32::wrapping_add);
        assert_gives(queue, "thirds", Ok(thirds), expected.0.iter().map(|key| key.0));
        assert_gives(queue, "keys", Ok(keys), expected.0.iter().map(|key| key.1));
        assert_same(queue, "sums", &sums, &expected.1);
    }
}

#[test]
fn structs_are_keys_and_extremes_pass_over_nan() {
    safecl::element_struct! {
        #[derive(Debug, PartialEq)]
        struct Cell { row: i8, column: u8 }
    }
    let (first, second) = (Cell { row: -1, column: 200 }, Cell { row: 0, column: 9 });
    let (queue, nan) = (&best()[0], f32::NAN);
    let keys = Buffer::from_slice(queue, &[first, second, first, first]).unwrap();
    let x = Buffer::from_slice(queue, &[nan, nan, -1.0, 2.5]).unwrap();
    let grouped = keys.iter().zip(&x).group_by_key();
    let (cells, minima) = grouped.min(queue).unwrap();
    assert_eq!(cells.to_vec(queue).unwrap(), [first, second]);
    assert_same(queue, "min", &minima, &[-1.0, nan]);
    assert_gives(queue, "max", grouped.max(queue).map(|found| found.1), [2.5, nan]);
}
