use safecl::{Buffer, Queue};

use super::support::{Placed, Sorted, assert_gives, best, for_each_len, queues};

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

#[test]
fn subslices_are_found_in_repetitive_text() {
    for_each_len(best(), |queue, rng, len| {
        let rarity = rng.choice([2, 40, 5000]).unwrap();
        let text: Vec<_> = (0..len).map(|_| u8::from(rng.usize(..rarity) == 0)).collect();
        let texts = Placed::new(queue, rng, &text);
        for most in [0, 4, 30, len] {
            let start = rng.usize(..=len);
            let mut needle = text[start..len.min(start + most)].to_vec();
            if rng.bool() {
                needle.insert(rng.usize(..=needle.len()), 1);
            }
            let needles = Placed::new(queue, rng, &needle);
            let mut places = (0..=len).filter(|&i| text[i..].starts_with(&needle));
            let first = places.clone().next();
            assert_eq!(texts.view().find_subslice(queue, &needles.view()).unwrap(), first);
            let last = texts.view().rfind_subslice(queue, &needles.view()).unwrap();
            assert_eq!(last, places.next_back());
        }
    });
}

#[test]
fn subslices_of_floats_follow_float_equality() {
    let queue = &best()[0];
    let mut text = [0.0f32; 60];
    (text[20], text[40]) = (f32::NAN, 1.0);
    let text = Buffer::from_slice(queue, &text).unwrap();
    for (odd_one, expected) in [(1.0, Some(39)), (f32::NAN, None)] {
        let mut needle = [-0.0; 12];
        needle[1] = odd_one;
        let needle = Buffer::from_slice(queue, &needle).unwrap();
        assert_eq!(text.find_subslice(queue, &needle).unwrap(), expected);
    }
}
