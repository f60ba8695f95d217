use std::cell::Cell;

use safecl::{Buffer, range};

use crate::{
    compute::support::{
        Placed, Sample, assert_gives, best, every_shape, for_each_len, in_runs, queues,
    },
    support::{assert_refused, is_simulator},
};

#[test]
fn gather_reads_by_index() {
    for_each_len(every_shape(), |queue, rng, len| {
        let x: Vec<_> = (0..=rng.usize(..=len)).map(|_| f32::any(rng)).collect();
        let indices: Vec<_> = (0..len).map(|_| rng.i32(0..x.len() as i32)).collect();
        let (xs, device) = (Placed::new(queue, rng, &x), Placed::new(queue, rng, &indices));
        let found = xs.view().gather(queue, device.view());
        assert_gives(queue, "gather", found, indices.iter().map(|&i| x[i as usize]));
    });
}

#[test]
fn scatter_keeps_the_last_value_for_each_index() {
    for_each_len(every_shape(), |queue, rng, len| {
        // Many items for each element, about one, and few: the methods differ.
        for (items, places) in [(len, len.min(7)), (len, len), (len / 20, len)] {
            let indices = in_runs(rng, items, |rng| rng.u32(..places.max(1) as u32));
            let values: Vec<_> = (0..items).map(|_| rng.i16(..)).collect();
            let mut x: Vec<_> = (0..places).map(|_| rng.i16(..)).collect();
            let mut xs = Placed::new(queue, rng, &x);
            let device = (Placed::new(queue, rng, &indices), Placed::new(queue, rng, &values));

            let pairs = device.0.view().iter().zip(device.1.view());
            xs.view_mut().scatter(queue, pairs.filter(|(_, value)| (value % 4).ne(0))).unwrap();
            for (&index, &value) in indices.iter().zip(&values).filter(|(_, value)| *value % 4 != 0)
            {
                x[index as usize] = value;
            }
            xs.assert_holds(queue, "scatter", &x);
        }
    });
}

#[test]
fn scatter_reaches_all_of_a_large_target() {
    let (queue, mut rng) = (&best()[0], fastrand::Rng::with_seed(5));
    // A CPU shares both among its cores. For the larger, a GPU sorts the items.
    for places in if is_simulator() { [300, 5000] } else { [1 << 20, 13 << 20] } {
        let indices = in_runs(&mut rng, places / 9, |rng| rng.u64(..places as u64));
        let (mut x, mut xs) = (vec![0; places], Buffer::zeroed(queue, places).unwrap());
        let device = Buffer::from_slice(queue, &indices).unwrap();
        xs.scatter(queue, device.iter().zip(range(1..indices.len() as u32 + 1))).unwrap();
        indices.iter().zip(1..).for_each(|(&index, value)| x[index as usize] = value);
        assert_gives(queue, "scatter", Ok(xs), x);
    }
}

#[test]
fn a_bad_index_among_many_is_found() {
    for_each_len(every_shape(), |queue, rng, len| {
        let mut indices: Vec<_> = (0..len as u32).collect();
        let Some(stray) = rng.choice(&mut indices) else { return };
        *stray = len as u32;
        let indices = Buffer::from_slice(queue, &indices).unwrap();
        let (mut x, named) = (Buffer::zeroed(queue, len).unwrap(), format!("index {len},"));
        assert_refused(x.gather(queue, &indices), &[&named]);
        assert_refused(x.scatter(queue, indices.iter().map(|index| (index, 1u8))), &[&named]);
        assert!(x.to_vec(queue).unwrap().iter().all(|&element| element == 0));
    });
}

#[test]
fn the_first_index_out_of_bounds_is_named_and_nothing_is_written() {
    for queue in &queues() {
        let mut x = Buffer::from_slice(queue, &[1, 2, 3]).unwrap();
        for (indices, named) in [([0, 3, 9], "index 3,"), ([2, -1, 7], "index -1,")] {
            let indices = Buffer::from_slice(queue, &indices).unwrap();
            assert_refused(x.gather(queue, &indices), &["`gather`", named, "3 elements"]);
            let pairs = indices.iter().zip(range(7..10));
            assert_refused(x.scatter(queue, pairs), &["`scatter`", named, "3 elements"]);
            assert_eq!(x.to_vec(queue).unwrap(), [1, 2, 3]);
        }
    }
}

#[test]
fn the_indices_that_are_checked_are_those_that_are_used() {
    for queue in &queues() {
        for stray_call in 1..4 {
            let calls = Cell::new(0);
            let indices = range(0..3u64).map(|index| {
                calls.set(calls.get() + 1);
                index + if calls.get() == stray_call { (1 << 32) + 1 } else { 0 }
            });
            let mut x = range(1..1000u32).collect(queue).unwrap();
            if let Ok(found) = x.gather(queue, indices) {
                assert_eq!(found.to_vec(queue).unwrap(), [1, 2, 3]);
            }
            calls.set(0);
            let written = x.scatter(queue, indices.map(|index| (index, 0u32))).is_ok();
            let expected = if written { [0, 0, 0, 4] } else { [1, 2, 3, 4] };
            assert_eq!(x.slice(..4).unwrap().to_vec(queue).unwrap(), expected);
        }
    }
}

#[test]
fn narrow_indices_reach_as_far_as_their_type() {
    for queue in &queues() {
        let mut x = range(0..300u16).collect(queue).unwrap();
        assert_gives(queue, "gather", x.gather(queue, range(254..255u8).map(|i| i + 1)), [255]);
        assert_refused(x.gather(queue, range(-128..0i8)), &["index -128,"]);
        assert_refused(x.scatter(queue, range(-1..2i8).zip(range(0..3u16))), &["index -1,"]);
        let mut empty = x.slice_mut(..0).unwrap();
        assert_refused(empty.scatter(queue, range(0..1u8).zip(range(0..1u16))), &["index 0,"]);
    }
}

#[test]
fn only_the_indices_that_pass_a_filter_count() {
    for queue in &queues() {
        let mut x = Buffer::from_slice(queue, &[1u8, 2, 3]).unwrap();
        let wide = Buffer::from_slice(queue, &[1 << 32, 2, u64::MAX]).unwrap();
        assert_gives(queue, "gather", x.gather(queue, wide.iter().filter(|i| i.lt(3))), [3]);
        let pairs = wide.iter().map(|index| (index, 9u8));
        for (limit, expected) in [(0, [1, 2, 3]), (3, [1, 2, 9])] {
            let mut target = x.slice_mut(..limit as usize).unwrap();
            target.scatter(queue, pairs.filter(move |(index, _)| index.lt(limit))).unwrap();
            assert_eq!(x.to_vec(queue).unwrap(), expected);
        }
    }
}
