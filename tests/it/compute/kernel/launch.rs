//! Limits, arguments and the cost of a launch.

use safecl::{
    Buffer, Random,
    compute::{Group, Item, Out, RandomStream},
};

use super::support::{buffer, refusal};
use crate::support::{assert_refused, queue};

#[allow(dead_code)]
#[path = "../../../../src/fault_tests/heap.rs"]
mod heap;

#[safecl::kernel]
fn shifted(item: Item, sums: Out<u64>, offset: usize, extra: Option<(i8, [f32; 2])>) {
    let mut distance = item.index() + offset + offset + offset + offset;
    if let Some((small, [_, float])) = extra {
        distance += (small as f32 * float) as usize;
    }
    sums.set(distance as u64 / 3);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn sizes_of_any_magnitude_keep_their_bits() {
    for queue in super::support::translations() {
        let mut sums = buffer(&queue, [0; 20]);
        for offset in [1 << 30, (1 << 30) + 1, 1 << 50, usize::MAX] {
            shifted(&queue, 20, &mut sums, offset, Some((-2, [0.0, -4.0]))).unwrap();
            let expected = (0..20).map(|i| (offset as u64).wrapping_mul(4).wrapping_add(i + 8) / 3);
            assert_eq!(sums.to_vec(&queue).unwrap(), Vec::from_iter(expected));
        }
    }
}

#[test]
fn the_source_has_the_users_names() {
    let source = shifted::source(&queue()).unwrap();
    assert!(["shifted", "sums", "distance"].iter().all(|name| source.contains(name)), "{source}");
}

#[test]
fn a_launch_allocates_nothing() {
    #[safecl::kernel(group = 4)]
    fn checked(group: Group, out: Out<u32>, values: &[u32], len: usize) {
        out.set(group.tile().fill([len], |[i]| values[i])[group.local_index()]);
    }

    let queue = queue();
    let (mut sums, mut out, values) =
        (buffer(&queue, [0]), buffer(&queue, 0..8), buffer(&queue, 0..8));
    let mut launch = || {
        shifted(&queue, 1, &mut sums, 0, None).unwrap();
        checked(&queue, 8, &mut out, &values, 6).unwrap();
    };
    launch();
    let before = heap::allocations_by_this_thread();
    launch();
    assert_eq!(heap::allocations_by_this_thread(), before);
}

#[test]
fn what_a_device_cannot_do_is_refused() {
    #[safecl::kernel]
    fn idle(_: Item<3>) {}
    #[safecl::kernel(group = [8192, 8192])]
    fn crowded(_: Group<2>) {}
    #[safecl::kernel]
    fn large_array(item: Item, out: Out<u32>) {
        let mut array = [0; 4096];
        array[item.index()] = 1;
        out.set(array[1]);
    }
    #[safecl::kernel]
    fn large_argument(_: Item, out: Out<u32>, table: [u32; 200]) {
        out.set(table[199]);
    }
    #[safecl::device]
    fn factorial(n: u32) -> u32 {
        if n == 0 { 1 } else { n * factorial(n - 1) }
    }
    #[safecl::kernel]
    fn recursive(_: Item, out: Out<u32>) {
        out.set(factorial(out.get()));
    }

    let (queue, stranger) = (queue(), queue());
    assert_refused(idle(&queue, [1 << 31, 1 << 31, 4]), &["`idle`", "global size"]);
    #[cfg(target_pointer_width = "64")]
    assert_refused(idle(&queue, [usize::MAX, 1, 1]), &["global size"]);
    assert_refused(crowded(&queue, [1, 1]), &["`crowded`", "8192"]);
    assert!(refusal(large_array::source(&queue)).1.contains("the limit is 8192"));
    assert_refused(large_argument(&queue, 1, &mut buffer(&queue, [0]), [0; 200]), &["in a buffer"]);
    assert!(refusal(recursive::source(&queue)).1.contains("`factorial` calls itself"));
    assert_refused(shifted(&queue, 1, &mut buffer(&stranger, [0]), 0, None), &["context"]);
}

#[safecl::kernel]
fn draws(item: Item, bits: Out<[u32; 4]>, floats: Out<[[f32; 4]; 2]>, streams: RandomStream) {
    bits.set(streams.bits(item.index()));
    floats.set([streams.uniform(item.index()), streams.normal(item.index())]);
}

#[test]
fn a_random_stream_has_the_numbers_of_the_iterators() {
    let (queue, mut random) = (queue(), Random::at_stream(9, 4));
    let (mut bits, mut floats) =
        (Buffer::zeroed(&queue, 5).unwrap(), Buffer::zeroed(&queue, 5).unwrap());
    draws(&queue, 5, &mut bits, &mut floats, &mut random).unwrap();
    assert_eq!(random.stream(), 5);

    let same = || Random::at_stream(9, 4);
    let expected = same().bits::<u32>(20).collect(&queue).unwrap().to_vec(&queue).unwrap();
    assert_eq!(bits.to_vec(&queue).unwrap().concat(), expected);
    let floats = floats.to_vec(&queue).unwrap();
    let column = |which: usize| floats.iter().flat_map(move |both| both[which]);
    let uniform = same().uniform(20, 0f32..1.0).unwrap().collect(&queue).unwrap();
    assert_eq!(Vec::from_iter(column(0)), uniform.to_vec(&queue).unwrap());
    let normal = same().normal(20, 0f32, 1.0).unwrap().collect(&queue).unwrap();
    let normal = normal.to_vec(&queue).unwrap();
    assert!(column(1).zip(normal).all(|(found, expected)| (found - expected).abs() < 1e-5));
}
