use crate::support::is_simulator;

/// Philox4x32-10 on the host.
pub fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let a = u64::from(counter[0]) * 0xd251_1f53;
        let b = u64::from(counter[2]) * 0xcd9e_8d57;
        let (a_high, b_high) = ((a >> 32) as u32, (b >> 32) as u32);
        counter = [b_high ^ counter[1] ^ key[0], b as u32, a_high ^ counter[3] ^ key[1], a as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    counter
}

/// The first `len` pieces of `size` bytes of a stream.
pub fn pieces(seed: u64, stream: u64, size: usize, len: usize) -> Vec<u128> {
    let key = [seed as u32, (seed >> 32) as u32];
    let blocks = (0..).map(|block| philox([block, 0, stream as u32, (stream >> 32) as u32], key));
    let bytes = Vec::from_iter(blocks.flatten().flat_map(u32::to_le_bytes).take(size * len));
    let number = |piece: &[u8]| piece.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte));
    bytes.chunks(size).map(number).collect()
}

/// Enough for statistics, and for whole tiles and a part of one.
pub fn sample_size() -> usize {
    if is_simulator() { 1100 } else { 200_003 }
}

/// Pearson's test, failing about five standard deviations out.
#[track_caller]
pub fn assert_fits(outcomes: impl IntoIterator<Item = usize>, weights: &[f64]) {
    let mut counts = vec![0.0; weights.len()];
    outcomes.into_iter().for_each(|outcome| counts[outcome] += 1.0);
    let scale = counts.iter().sum::<f64>() / weights.iter().sum::<f64>();
    let (mut statistic, mut freedom) = (0.0, -1.0f64);
    for (count, weight) in counts.iter().zip(weights) {
        if *weight == 0.0 {
            assert_eq!(*count, 0.0, "an impossible outcome");
        } else {
            statistic += (count - weight * scale).powi(2) / (weight * scale);
            freedom += 1.0;
        }
    }
    let limit = freedom + 5.0 * (2.0 * freedom).sqrt() + 15.0;
    assert!(statistic < limit, "chi-squared is {statistic} with {freedom} degrees of freedom");
}
