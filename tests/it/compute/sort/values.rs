use safecl::{Element, Float3, Strategy};

use super::support::{DIRECTIONS, Key, check_pairs, long, random_keys};
use crate::{
    compute::support::{for_each_type, queues},
    support::{is_simulator, queue, skip},
};

/// Few distinct keys, the first and last of all among them: a tile is padded with those.
fn stays_with_its_key<K: Key, V: Element>() {
    let mut distinct = random_keys::<K>(200);
    distinct.sort_by(K::order);
    let mut rng = fastrand::Rng::with_seed(5);
    for queue in queues() {
        let lengths = if is_simulator() { vec![77] } else { vec![0, 1, 2, 77, 2_000, 4_097] };
        for len in lengths.into_iter().chain([long(&queue)]) {
            let keys: Vec<K> = (0..len).map(|_| *rng.choice(&distinct).unwrap()).collect();
            for direction in &DIRECTIONS[usize::from(is_simulator())..] {
                check_pairs::<K, V>(&queue, &keys, *direction);
            }
        }
    }
}

#[test]
fn values_as_wide_as_the_keys() {
    stays_with_its_key::<f32, u32>();
}

#[test]
fn values_wider_than_the_keys() {
    stays_with_its_key::<i8, u64>();
}

#[test]
fn values_narrower_than_the_keys() {
    stays_with_its_key::<i64, u8>();
}

#[test]
fn values_of_several_words() {
    let queue = queue();
    for len in [0, 1, 500, long(&queue)] {
        let (keys, direction) = (random_keys::<u16>(len), DIRECTIONS[len % 2]);
        check_pairs::<_, [u8; 3]>(&queue, &keys, direction);
        check_pairs::<_, [u32; 5]>(&queue, &keys, direction);
        check_pairs::<_, Float3>(&queue, &keys, direction);
    }
    check_pairs::<_, [u16; 1001]>(&queue, &random_keys::<u16>(30), DIRECTIONS[0]);
}

/// Each pair of widths is compiled apart, and a CPU driver has miscompiled just one of them.
fn every_width_of_value<K: Key>() {
    let queue = queue();
    if queue.strategy() == Strategy::Portable {
        return skip("compiling every pair of widths takes too long on this device");
    }
    let in_batches = (0..1 << 18).map(K::with_bits).collect();
    for keys in [random_keys::<K>(7), random_keys(1001), random_keys(long(&queue)), in_batches] {
        let direction = DIRECTIONS[keys.len() % 2];
        check_pairs::<K, u8>(&queue, &keys, direction);
        check_pairs::<K, u16>(&queue, &keys, direction);
        check_pairs::<K, u32>(&queue, &keys, direction);
        check_pairs::<K, u64>(&queue, &keys, direction);
    }
}

for_each_type!(every_width_of_value, quick: u16, all: u8 u16 u32 u64 f32 f64);
