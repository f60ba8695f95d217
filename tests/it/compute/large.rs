use safecl::{Buffer, DeviceKind, Expr, Queue, Strategy, range};

use crate::{
    compute::support::skips_slow_tests,
    support::{is_simulator, queue, skip},
};

const PAST_32_BITS: u64 = (1 << 32) + 4099;

fn is_fast(queue: &Queue) -> bool {
    if skips_slow_tests() {
        return false;
    }
    let is_gpu = queue.device().kind() == DeviceKind::Gpu && !is_simulator();
    let fast = is_gpu || queue.strategy() == Strategy::Cpu;
    if !fast {
        skip("2^32 items take too long on this device");
    }
    fast
}

#[test]
fn a_bin_of_more_than_32_bits() {
    let queue = queue();
    if is_fast(&queue) {
        let counts = range(0..PAST_32_BITS).map(|i| i.lt(7).cast::<u8>()).histogram(&queue, 2);
        assert_eq!(counts.unwrap().to_vec(&queue).unwrap(), [PAST_32_BITS - 7, 7]);
    }
}

#[test]
fn ranges_of_more_than_32_bits() {
    let queue = queue();
    if is_fast(&queue) {
        let all = range(0..PAST_32_BITS);
        assert_eq!(all.sum(&queue).unwrap(), PAST_32_BITS / 2 * PAST_32_BITS);
        let rare = all.filter(|n| (n << 33).eq(5 << 33)).collect(&queue).unwrap();
        let expected = [5, (1 << 31) + 5, (1 << 32) + 5];
        assert_eq!(rare.to_vec(&queue).unwrap(), expected);
        let is_late = all.map(|n| n.ge((1 << 32) + 7));
        assert_eq!(is_late.position(&queue, |late| late).unwrap(), Some((1 << 32) + 7));
        let early = is_late.map(|late| (!late).cast::<u8>());
        assert_eq!(early.position_min(&queue).unwrap(), Some((1 << 32) + 7));
    }
}

/// One test, so that its gigabytes are not needed several times at once.
#[test]
fn buffers_of_more_than_32_bits() {
    let queue = queue();
    let device = queue.device();
    if device.global_mem_size() < 4 * PAST_32_BITS || device.max_mem_alloc_size() < 5 << 30 {
        return skip("needs a device with 16 GiB");
    } else if !is_fast(&queue) {
        return;
    }
    let len = PAST_32_BITS as usize;
    let mut counts = {
        let mut ones = Buffer::<u8>::zeroed(&queue, len).unwrap();
        ones.map_in_place(&queue, |x| x + 1).unwrap();
        ones.iter().scan(&queue, |a, b| a + b).unwrap()
    };
    let is_right = |(i, count): (Expr<u64>, _)| (i + 1).cast::<u8>().eq(count);
    assert!(counts.iter().enumerate().all(&queue, is_right).unwrap());

    let rest = counts.iter().enumerate().filter(|(i, _)| i.ge(256));
    let rest = rest.map(|(_, count)| count).collect(&queue).unwrap();
    assert_eq!(rest.len(), len - 256);
    assert!(rest.iter().enumerate().all(&queue, is_right).unwrap());
    drop(rest);

    // Key 0 comes up so often that the others all go past 2^32.
    let keys = range(0..PAST_32_BITS).map(|i| i.lt(255).select(255 - i, 0).cast::<u8>());
    keys.collect_into(&queue, &mut counts).unwrap();
    counts.sort(&queue).unwrap();
    assert!(counts.iter().eq(&queue, keys.rev()).unwrap());
    drop(counts);

    match device.global_mem_size() >= 12 * PAST_32_BITS && device.kind() == DeviceKind::Gpu {
        true => sort_pairs_past_32_bits(&queue),
        false => skip("sorting as many pairs needs a GPU with 48 GiB"),
    }
}

fn sort_pairs_past_32_bits(queue: &Queue) {
    // Key 0 comes up so often that the others all go past 2^32.
    let key = |i: Expr<u64>| (i % (1 << 20)).eq(0).select(4097 - i / (1 << 20), 0).cast::<u16>();
    let pairs = range(0..PAST_32_BITS).map(|i| (key(i), (i % 251).cast::<u8>()));
    let (mut keys, mut values) = pairs.collect(queue).unwrap();
    keys.sort_with_values(queue, &mut values).unwrap();

    const ZEROS: u64 = PAST_32_BITS - 4097;
    let source = |i: Expr<u64>| {
        i.lt(ZEROS).select(i + i / ((1 << 20) - 1) + 1, (PAST_32_BITS - 1 - i) << 20u32)
    };
    let sorted = keys.iter().zip(&values).enumerate();
    let is_right =
        sorted.map(|(i, (k, v))| k.eq(key(source(i))) & v.eq((source(i) % 251).cast::<u8>()));
    assert!(is_right.all(queue, |right| right).unwrap());
}
