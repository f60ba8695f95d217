use safecl::{Buffer, Capabilities, range};

use crate::{
    compute::support::{
        Placed, assert_gives, best, every_shape, every_strategy, for_each_len, in_runs, skewed_keys,
    },
    support::{assert_refused, cuts_loops_short, is_simulator, lacks, skip},
};

#[test]
fn histograms_count_the_items_in_range() {
    // Local memory holds the first two, and on no device the last.
    let sizes = [1, 300, if is_simulator() { 9000 } else { 1 << 20 }];
    for_each_len(every_shape(), |queue, rng, len| {
        let bins = sizes[len % 3];
        let x = in_runs(rng, len, |rng| rng.i32(-2..bins as i32 + 2));
        let xs = Placed::new(queue, rng, &x);
        let mut expected = vec![0; bins];
        for &x in x.iter().filter(|&&x| x % 7 != 3) {
            expected.get_mut(x as usize).into_iter().for_each(|count| *count += 1);
        }
        let found = xs.view().iter().filter(|x| (x % 7).ne(3)).histogram(queue, bins);
        assert_gives(queue, "histogram", found, expected);
    });
    assert!(range(0..9u8).histogram(&best()[0], 0).unwrap().is_empty());
}

#[test]
fn many_bins_are_counted_whatever_the_skew() {
    let mut rng = fastrand::Rng::with_seed(8);
    // On a GPU, these take one band of local memory, several, and none.
    let cases: &[_] = match is_simulator() {
        true => &[(8201, 16_500), (140_000, 5000)],
        false => &[(13_001, 90_000), (65_536, 300_000), (1_000_003, 1_100_000)],
    };
    for queue in &every_strategy() {
        for &(bins, len) in cases.iter().cycle().take(if is_simulator() { 2 } else { 8 }) {
            let keys = skewed_keys(&mut rng, len, bins);
            let mut expected = vec![0; bins];
            keys.iter()
                .for_each(|&key| expected.get_mut(key as usize).into_iter().for_each(|n| *n += 1));
            let found = Placed::new(queue, &mut rng, &keys).view().iter().histogram(queue, bins);
            assert_gives(queue, "histogram", found, expected);
        }
    }
}

/// A GPU packs two counts of 16 bits into a word. The second is here made to wrap both by itself
/// and by a carry from the first.
#[test]
fn neighbouring_counts_pass_sixteen_bits() {
    if is_simulator() {
        return skip("it takes millions of items");
    } else if cuts_loops_short() {
        return;
    }
    for queue in &every_strategy() {
        queue.limit_group_size(1).unwrap();
        let (bins, period) = (13_001, 3 * 65_535);
        let periods = 4 * queue.device().max_compute_units().min(64);
        for first in [12_998, 12_999] {
            let keys =
                range(0..period * periods).map(|i| first + (i % period).lt(65_535).cast::<u32>());
            let mut expected = vec![0; bins];
            expected[first as usize] = u64::from(2 * 65_535 * periods);
            expected[first as usize + 1] = u64::from(65_535 * periods);
            assert_gives(queue, "histogram", keys.histogram(queue, bins), expected);
        }
    }
}

#[test]
fn float_bins_include_their_start_and_not_their_end() {
    let queue = &best()[0];
    let x = [-1.0, -1.5, 0.0, 0.99, 3f32.next_down(), 3.0, f32::NAN, f32::INFINITY];
    let x = Buffer::from_slice(queue, &x).unwrap();
    assert_gives(queue, "histogram", x.iter().histogram_in(queue, -1.0..3.0, 4), [1, 2, 0, 1]);
    for range in [1.0..1.0, 2.0..1.0, 0.0..f32::NAN, f32::MIN..f32::MAX, 0.0..1e-44] {
        assert_refused(x.iter().histogram_in(queue, range, 4), &["4 bins", "width"]);
    }
}

/// Each case is a range, its bins, an edge, and the least float that is not below that edge.
macro_rules! check_edges {
    ($type:ty: $($range:expr, $bins:expr, $edge:expr => $least:expr;)+) => {
        let queue = &best()[0];
        $(let least: $type = $least;
        let below = if least == 0.0 { -<$type>::MIN_POSITIVE } else { least.next_down() };
        let x = Buffer::from_slice(queue, &[below, least, least]).unwrap();
        let counts = x.iter().histogram_in(queue, $range, $bins).unwrap();
        let around = counts.slice($edge - 1..=$edge).unwrap().to_vec(queue).unwrap();
        assert_eq!(around, [1, 2], "edge {} of {} in {:?}", $edge, $bins, $range);)+
    };
}

#[test]
fn an_exact_edge_opens_its_bin() {
    check_edges! { f32:
        0.0..110.0, 2, 1 => 55.0;
        0.0..1.0, 10, 1 => 0.1;
        0.0..1.0, 10, 7 => 0.7f32.next_up();
        -1.0..1.0, 2, 1 => 0.0;
        -0.1..0.2, 3, 1 => 0.0;
        -0.1..0.2, 3, 2 => 0.1;
        1e-30..4.0, 4, 1 => 1f32.next_up();
        -1e-30..4.0, 4, 1 => 1.0;
        0.0..3e38, 2, 1 => 1.5e38;
    }
    if !is_simulator() {
        check_edges! { f32: 0.0..3.0, 3 << 20, 2_999_999 => 2_999_999.0 / 1_048_576.0; }
    }
    if !lacks(Capabilities::FP64) {
        check_edges! { f64:
            0.0..49.0, 49, 1 => 1.0;
            0.0..1.0, 10, 3 => 0.3f64.next_up();
            -0.1..0.2, 3, 2 => 0.1;
            1e-300..1e300, 2, 1 => 5e299f64.next_up();
        }
    }
}

/// Whole numbers are exact on the host, whether or not the device can scale their edges exactly.
#[test]
fn whole_numbers_fall_in_the_bins_that_integer_division_gives() {
    let (queue, mut rng) = (&best()[0], fastrand::Rng::with_seed(2));
    for round in 0..if is_simulator() { 4 } else { 60 } {
        let start = if round % 2 == 0 { rng.i64(-500..500) } else { rng.i64(1 << 22..1 << 23) };
        let (width, bins) = (rng.i64(1..1000), rng.i64(1..200));
        let mut expected = vec![0; bins as usize];
        (0..width).for_each(|offset| expected[(offset * bins / width) as usize] += 1);
        let x = range(start - 2..start + width + 2).map(|x| x.cast::<f32>());
        let found = x.histogram_in(queue, start as f32..(start + width) as f32, bins as usize);
        assert_gives(queue, "histogram", found, expected);
    }
}
