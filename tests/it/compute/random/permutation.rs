use safecl::{Buffer, Queue, Random};

use super::support::{assert_fits, sample_size};
use crate::{
    compute::support::queues,
    support::{is_simulator, queue},
};

fn permutation(queue: &Queue, random: &mut Random, len: usize) -> Vec<usize> {
    let order = random.permutation(len).unwrap().collect(queue).unwrap().to_vec(queue).unwrap();
    order.into_iter().map(|index| index as usize).collect()
}

#[test]
fn every_index_comes_once() {
    let (queue, mut random) = (queue(), Random::new(1));
    let long = [1023, 1024, 32_767, 32_768, 32_769, 65_536, 200_003];
    for len in (0..20).chain([511, 512, 513]).chain(long).filter(|&len| len <= sample_size()) {
        let mut order = permutation(&queue, &mut random, len);
        order.sort_unstable();
        assert!(order.into_iter().eq(0..len), "{len}");
    }
}

#[test]
fn the_order_is_the_same_on_every_device() {
    for queue in queues() {
        assert_eq!(permutation(&queue, &mut Random::new(1), 8), [3, 0, 4, 1, 5, 2, 7, 6]);
        assert_eq!(permutation(&queue, &mut Random::new(1), 1000)[..4], [964, 389, 757, 455]);
    }
}

#[test]
fn all_orders_of_a_few_are_equally_likely() {
    let (queue, mut random) = (queue(), Random::new(2));
    let (longest, each) = if is_simulator() { (3, 10) } else { (5, 25) };
    for len in 2..=longest {
        let orders: usize = (1..=len).product();
        let numbers = (0..each * orders).map(|_| {
            let order = permutation(&queue, &mut random, len);
            let smaller_after = |i: usize| order[i..].iter().filter(|&&x| x < order[i]).count();
            (0..len).fold(0, |number, i| number * (len - i) + smaller_after(i))
        });
        assert_fits(numbers, &vec![1.0; orders]);
    }
}

#[test]
fn a_long_order_has_no_pattern() {
    const BANDS: usize = 32;
    let (queue, mut random) = (queue(), Random::new(3));
    for len in [1024, 33_024, 1 << 17].into_iter().filter(|&len| len <= sample_size()) {
        let order = permutation(&queue, &mut random, len);
        let (bands, even) = if len < 10_000 { (8, 64) } else { (BANDS, BANDS * BANDS) };
        let (band, even) = (|index| index * bands / len, vec![1.0; even]);
        assert_fits((0..len).map(|i| band(i) * bands + band(order[i])), &even);
        assert_fits((0..len).map(|i| i % bands * bands + order[i] % bands), &even);
        for gap in [1, 2, 32, 256, 512] {
            let pairs = || order.iter().zip(&order[gap..]);
            assert_fits(pairs().map(|(&a, &b)| band(a) * bands + band(b)), &even);
            assert_fits(pairs().map(|(a, b)| a % bands * bands + b % bands), &even);
        }
    }
}

#[test]
fn shuffle_moves_a_view_by_the_permutation_and_nothing_else() {
    let (queue, len) = (queue(), sample_size());
    let host = Vec::from_iter((0..len + 5).map(|i| i as f64));
    let mut buffer = Buffer::from_slice(&queue, &host).unwrap();
    buffer.slice_mut(3..3 + len).unwrap().shuffle(&queue, &mut Random::new(4)).unwrap();
    buffer.slice_mut(..0).unwrap().shuffle(&queue, &mut Random::new(4)).unwrap();

    let mut expected = host.clone();
    for (to, from) in permutation(&queue, &mut Random::new(4), len).into_iter().enumerate() {
        expected[3 + to] = host[3 + from];
    }
    assert!(buffer.to_vec(&queue).unwrap() == expected);
}
