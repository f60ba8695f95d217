use safecl::{Buffer, Queue};

use crate::compute::support::{Placed, Sorted, assert_gives, best, for_each_len, queues};

fn binary_searches<T: Sorted>(queues: Vec<Queue>) {
    for_each_len(queues, |queue, rng, len| {
        let x = T::sorted(rng, len);
        let draw = |i| if i % 2 == 0 && len > 0 { x[rng.usize(..len)] } else { T::any(rng) };
        let needles: Vec<_> = (0..len.clamp(2, 200)).map(draw).collect();
        let (xs, device) = (Placed::new(queue, rng, &x), Placed::new(queue, rng, &needles));
        let lower = |needle: &T| x.partition_point(|x| x.order(needle).is_lt());
        let upper = |needle: &T| x.partition_point(|x| x.order(needle).is_le());

        let found = xs.view().lower_bounds(queue, device.view());
        assert_gives(queue, "lower", found, needles.iter().map(|n| lower(n) as u64));
        let found = xs.view().upper_bounds(queue, device.view());
        assert_gives(queue, "upper", found, needles.iter().map(|n| upper(n) as u64));
        for needle in &needles[..2] {
            let place = lower(needle);
            let expected = if place < upper(needle) { Ok(place) } else { Err(place) };
            assert_eq!(xs.view().binary_search(queue, *needle).unwrap(), expected);
        }
    });
}

#[test]
fn binary_searches_of_integers() {
    binary_searches::<i32>(queues());
}

#[test]
fn binary_searches_of_floats() {
    binary_searches::<f32>(best());
}

#[test]
fn unsorted_elements_give_an_index_up_to_the_length() {
    for_each_len(best(), |queue, rng, len| {
        let (mut x, limit): (Vec<_>, _) = ((0..len).map(|_| rng.i32(..)).collect(), rng.i32(..));
        let xs = Buffer::from_slice(queue, &x).unwrap();
        let places = xs.upper_bounds(queue, &xs).unwrap().to_vec(queue).unwrap();
        assert!(places.iter().all(|&place| place <= len as u64));
        assert!(xs.partition_point(queue, move |x| x.lt(limit)).unwrap() <= len);

        x.sort_by_key(|&x| x >= limit);
        let found =
            Buffer::from_slice(queue, &x).unwrap().partition_point(queue, move |x| x.lt(limit));
        assert_eq!(found.unwrap(), x.partition_point(|&x| x < limit));
    });
}
