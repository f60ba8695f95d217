use safecl::{Buffer, Capabilities, Queue, Strategy};

use super::support::{
    DIRECTIONS, Direction, Key, assert_bits, check_keys, check_pairs, long, random_keys,
};
use crate::{
    compute::support::{
        for_each_type, is_exhaustive, queues, skips_slow_tests, small_group_queues,
    },
    support::{is_simulator, lacks, queue},
};

/// Sorting works on bits, so `f64` needs nothing of the device.
fn both_directions<K: Key>() {
    for queue in queues() {
        for (len, direction) in [700, long(&queue)].into_iter().zip(DIRECTIONS) {
            check_keys(&queue, &random_keys::<K>(len), direction);
        }
        if !is_simulator() {
            check_keys(&queue, &random_keys::<K>(700), Direction::Descending);
            check_keys(&queue, &random_keys::<K>(long(&queue)), Direction::Ascending);
        }
    }
}

for_each_type!(both_directions, quick: i8 u32 f64);

#[test]
fn lengths_around_each_row_tile_and_chunk() {
    // Tiles are whole rows of 128 or 256, up to 38 of them. CPUs start a second chunk at 2^16.
    let edges: Vec<usize> = match is_simulator() {
        true => vec![1, 32, 3584],
        false if !is_exhaustive() => vec![1, 32, 128, 4096, 9728, 65_536],
        false => (1..=76).map(|rows| 128 * rows).chain([1, 32, 19_456, 65_536, 98_304]).collect(),
    };
    for queue in queues() {
        for len in edges.iter().flat_map(|&edge| edge - 1..=edge + 1) {
            check_keys(&queue, &random_keys::<u32>(len), DIRECTIONS[len % 2]);
        }
    }
}

/// Passes are skipped where all keys have the same byte.
#[test]
fn keys_that_differ_in_some_bytes_only() {
    let byte_sets = if is_simulator() || !is_exhaustive() {
        vec![0, 0b0100, 0b1011]
    } else {
        (0..16).collect()
    };
    for queue in queues() {
        for &bytes in &byte_sets {
            let mask = u32::from_le_bytes([0, 1, 2, 3].map(|byte| 255 * (bytes >> byte & 1)));
            for len in [300, long(&queue)] {
                let keys = random_keys::<u32>(len).into_iter().map(|key| key & mask ^ 0x8765_4321);
                check_pairs::<_, u32>(&queue, &Vec::from_iter(keys), DIRECTIONS[len % 2]);
            }
        }
    }
}

#[test]
fn one_key_that_differs_from_the_rest() {
    for queue in queues() {
        let len = long(&queue);
        for (place, odd_one) in [(0, 1.5), (len / 2, -1.0), (len - 1, 0.25)] {
            let mut keys = vec![1.0f32; len];
            keys[place] = odd_one;
            check_keys(&queue, &keys, Direction::Ascending);
        }
    }
}

/// These put the digits' places a round distance apart, which CPUs write in batches.
#[test]
fn evenly_spread_keys() {
    for queue in queues() {
        let (digits, each) = if is_simulator() { (18, 256) } else { (256, 512) };
        if is_simulator() && queue.strategy() == Strategy::Cpu {
            // The same kernels, but with several runs at this length.
            queue.set_strategy(Strategy::Portable).unwrap();
            queue.limit_group_size(1).unwrap();
        }
        let keys: Vec<u32> =
            (0..digits * each + 1).map(|i| i % digits + i / digits * 256).collect();
        check_pairs::<_, u32>(&queue, &keys, Direction::Ascending);
        check_keys(&queue, &keys, Direction::Descending);
    }
}

#[test]
fn devices_with_small_groups() {
    if skips_slow_tests() {
        return;
    }
    for queue in small_group_queues() {
        for len in [2, 1024, 1025, long(&queue).min(9_001)] {
            check_pairs::<_, u16>(&queue, &random_keys::<i16>(len), DIRECTIONS[len % 2]);
        }
        check_keys(
            &queue,
            &random_keys::<u64>(if is_simulator() { 50 } else { 1024 }),
            DIRECTIONS[0],
        );
    }
}

#[test]
fn threads_share_an_out_of_order_queue() {
    let context = queue().context().clone();
    let out_of_order = !lacks(Capabilities::OUT_OF_ORDER_QUEUES);
    let queue = Queue::builder(&context).out_of_order(out_of_order).build().unwrap();
    let len = long(&queue);
    std::thread::scope(|scope| {
        for extra in 0..3 {
            let queue = &queue;
            scope.spawn(move || {
                let mut keys = random_keys::<u32>(len + extra);
                let mut buffer = Buffer::from_slice(queue, &keys).unwrap();
                buffer.sort_descending(queue).unwrap();
                buffer.sort(queue).unwrap();
                keys.sort_unstable();
                assert_bits(queue, &buffer.to_vec(queue).unwrap(), &keys, "keys");
            });
        }
    });
}
