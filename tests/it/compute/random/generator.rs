use safecl::{Expr, Queue, Random, compute::Integer, philox4x32, range};

use super::support::{philox, pieces, sample_size};
use crate::{compute::support::queues, support::queue};

/// Counter, key and result: the `philox4x32 10` lines of `tests/kat_vectors` in Random123, by
/// D. E. Shaw Research.
const KNOWN_ANSWERS: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([!0; 4], [!0; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[test]
fn philox_gives_the_published_answers() {
    let queue = queue();
    for (counter, key, expected) in KNOWN_ANSWERS {
        assert_eq!(philox(counter, key), expected);
        let block = range(0..1u32).map(|_| {
            let [a, b, c, d] = philox4x32(counter.map(Expr::from), key.map(Expr::from));
            (a, b, c, d)
        });
        let (a, b, c, d) = block.collect(&queue).unwrap();
        assert_eq!([a, b, c, d].map(|word| word.to_vec(&queue).unwrap()[0]), expected);
    }
}

fn check_bits<T: Integer + Into<u128>>(queue: &Queue) {
    let (seed, stream, len) = (0x0123_4567_89ab_cdef, 0xfedc_ba98_7654_3210, sample_size());
    let found = Random::at_stream(seed, stream).bits::<T>(len).collect(queue).unwrap();
    let found = found.to_vec(queue).unwrap().into_iter().map(Into::into);
    assert!(found.eq(pieces(seed, stream, size_of::<T>(), len)), "{:?}", queue.strategy());
}

#[test]
fn every_strategy_cuts_the_same_stream() {
    for queue in queues() {
        check_bits::<u8>(&queue);
        check_bits::<u16>(&queue);
        check_bits::<u32>(&queue);
        check_bits::<u64>(&queue);
    }
}

#[test]
fn fused_chains_see_the_same_numbers() {
    let len = sample_size();
    let expected = Vec::from_iter(pieces(5, 0, 4, len).into_iter().map(|word| word as u32));
    for queue in queues() {
        let words = Random::new(5).bits::<u32>(len);
        let total = expected.iter().copied().fold(0, u32::wrapping_add);
        assert_eq!(words.sum(&queue).unwrap(), total);
        let small = words.filter(|word| word.lt(1 << 30)).collect(&queue).unwrap();
        assert!(small.to_vec(&queue).unwrap().iter().eq(expected.iter().filter(|&&w| w < 1 << 30)));
    }
}

#[test]
fn each_call_takes_the_next_stream_unless_it_fails() {
    let (queue, mut random) = (queue(), Random::at_stream(9, u64::MAX));
    for stream in [u64::MAX, 0, 1] {
        assert!(random.bernoulli(1, 2.0).is_err());
        assert_eq!(random.stream(), stream);
        let found = random.bits::<u64>(1).collect(&queue).unwrap().to_vec(&queue).unwrap();
        assert_eq!(u128::from(found[0]), pieces(9, stream, 8, 1)[0]);
    }
    assert!(random.bits::<u64>(0).collect(&queue).unwrap().is_empty());
}
