use safecl::Buffer;

use crate::compute::support::{Placed, best, for_each_len};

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
