use safecl::{DeviceKind, Expr, range};

use super::support::{Direction, check_pairs, random_keys};
use crate::{
    algorithm::support::queues,
    support::{is_simulator, queue, skip},
};

#[test]
fn hundreds_of_tiles() {
    if is_simulator() {
        return skip("too slow on a simulator");
    }
    let keys = random_keys::<u32>(1_200_007);
    for queue in queues() {
        check_pairs::<_, u32>(&queue, &keys, Direction::Ascending);
    }
}

#[test]
fn more_than_32_bits_of_pairs() {
    const LEN: u64 = (1 << 32) + 4099;
    let queue = queue();
    let device = queue.device();
    if device.kind() != DeviceKind::Gpu || device.global_mem_size() < 12 * LEN {
        return skip("needs a GPU with 48 GiB");
    }
    // Key 0 comes up so often that the others all go past 2^32.
    let key = |i: Expr<u64>| (i % (1 << 20)).eq(0).select(4097 - i / (1 << 20), 0).cast::<u16>();
    let pairs = range(0..LEN).map(|i| (key(i), (i % 251).cast::<u8>()));
    let (mut keys, mut values) = pairs.collect(&queue).unwrap();
    keys.sort_with_values(&queue, &mut values).unwrap();

    const ZEROS: u64 = LEN - 4097;
    let source =
        |i: Expr<u64>| i.lt(ZEROS).select(i + i / ((1 << 20) - 1) + 1, (LEN - 1 - i) << 20u32);
    let sorted = keys.iter().zip(&values).enumerate();
    let is_right =
        sorted.map(|(i, (k, v))| k.eq(key(source(i))) & v.eq((source(i) % 251).cast::<u8>()));
    assert!(is_right.all(&queue, |right| right).unwrap());
}
