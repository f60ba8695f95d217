use std::{
    fmt::Debug,
    ops::{Bound, RangeBounds},
};

use safecl::{
    Capabilities, Queue, Random, Result, Weights,
    compute::{Float, Integer, Number},
};

use super::support::{assert_fits, pieces, sample_size};
use crate::support::{lacks, queue};

fn uniform<T: Number>(queue: &Queue, range: impl RangeBounds<T> + Debug) -> Vec<T> {
    let numbers = Random::new(3).uniform(sample_size(), range).unwrap();
    numbers.collect(queue).unwrap().to_vec(queue).unwrap()
}

fn check_integers<T: Integer + Into<i128>>(queue: &Queue, first: T, last: T) {
    let count = (last.into() - first.into() + 1) as u128;
    let size = if size_of::<T>() == 8 { 16 } else { 8 };
    let expected = pieces(3, 0, size, sample_size()).into_iter().map(|bits| {
        let low = (bits as u64 as u128 * count) >> 64;
        first.into() + if size == 8 { low } else { ((bits >> 64) * count + low) >> 64 } as i128
    });
    let found = uniform(queue, first..=last).into_iter().map(Into::into);
    assert!(found.eq(expected), "{first:?}..={last:?}");
}

#[test]
fn uniform_integers_are_the_stream_scaled_exactly() {
    let queue = queue();
    check_integers(&queue, i8::MIN, i8::MAX);
    check_integers(&queue, 7u16, 7);
    check_integers(&queue, -5i32, 1_000_000_006);
    check_integers(&queue, i32::MIN, i32::MAX);
    check_integers(&queue, i64::MIN, i64::MAX);
    check_integers(&queue, -3i64, 3);
    check_integers(&queue, 1u64, u64::MAX / 3 * 2);
}

#[test]
fn ranges_of_every_form_have_their_ends() {
    let queue = queue();
    let offsets = |values: Vec<i8>, first| values.into_iter().map(move |x| (x - first) as usize);
    assert_fits(offsets(uniform(&queue, -2..3), -2), &[1.0; 5]);
    assert_fits(offsets(uniform(&queue, 125..), 125), &[1.0; 3]);
    assert_fits(offsets(uniform(&queue, ..-125), -128), &[1.0; 3]);
    assert_fits(offsets(uniform(&queue, (Bound::Excluded(0), Bound::Included(2))), 1), &[1.0; 2]);
}

#[test]
fn uniform_floats_are_exact_and_stay_below_the_end() {
    let (queue, len) = (queue(), sample_size());
    let units = pieces(3, 0, 4, len).into_iter().map(|bits| (bits >> 8) as f32 / 16_777_216.0);
    assert!(uniform(&queue, -3.0f32..0.1).into_iter().eq(units.map(|u| -3.0 + u * (0.1 + 3.0))));
    let units = pieces(3, 0, 4, len).into_iter().map(|bits| (bits >> 8) as f32 / 16_777_216.0);
    assert!(uniform(&queue, 0.0f32..1.0).into_iter().eq(units));
    for start in [1.0f32, -1e30] {
        assert!(uniform(&queue, start..start.next_up()).iter().all(|&x| x == start));
        assert!(uniform(&queue, start..=start).iter().all(|&x| x == start));
    }
    if !lacks(Capabilities::FP64) {
        let units = pieces(3, 0, 8, len).into_iter().map(|bits| (bits >> 11) as f64);
        let units = units.map(|unit| unit / (1u64 << 53) as f64);
        assert!(uniform(&queue, 0.0f64..1.0).into_iter().eq(units));
    }
}

#[test]
fn the_floats_of_a_narrow_range_are_drawn_by_the_gap_above_each() {
    fn check<T: Float + PartialEq>(range: impl RangeBounds<T> + Debug, values: &[T], gaps: &[f64]) {
        let found = uniform(&queue(), range).into_iter();
        assert_fits(found.map(|x| values.iter().position(|&value| value == x).unwrap()), gaps);
    }
    let above_one = [1.0, 1.0000001, 1.0000002];
    check(1f32..1.0000004, &above_one, &[1.0; 3]);
    check(1f32..=1.0000002, &above_one, &[1.0; 3]);
    check((Bound::Excluded(1f32), Bound::Included(1.0000002)), &above_one[1..], &[1.0; 2]);
    check(0.9999999f32..1.0000001, &[0.9999999, 0.99999994, 1.0], &[1.0, 1.0, 2.0]);
    check(-1.0000001f32..-0.9999999, &[-1.0000001, -1.0, -0.99999994], &[2.0, 1.0, 1.0]);
    check(-1e-45f32..=1e-45, &[-1e-45, 0.0, 1e-45], &[1.0; 3]);
    check(f32::MAX.next_down()..=f32::MAX, &[f32::MAX.next_down(), f32::MAX], &[1.0; 2]);
    if !lacks(Capabilities::FP64) {
        check(1e16..1e16 + 6.0, &[1e16, 1e16 + 2.0, 1e16 + 4.0], &[1.0; 3]);
    }
}

fn check_normal<T: Float + From<f32> + Into<f64>>(tolerance: f64) {
    let (queue, len) = (queue(), sample_size() / 2 * 2);
    let numbers = Random::new(4).normal(len, T::from(1.0), T::from(2.0)).unwrap();
    let numbers = numbers.collect(&queue).unwrap().to_vec(&queue).unwrap();
    let scores = Vec::from_iter(numbers.into_iter().map(|x| (x.into() - 1.0) / 2.0));

    let step = 0.5f64.powi(8 * size_of::<T>() as i32);
    let bits = pieces(4, 0, size_of::<T>(), len);
    for (pair, bits) in scores.chunks(2).zip(bits.chunks(2)) {
        let radius = (-2.0 * ((bits[0] as f64 + 0.5) * step).ln()).sqrt();
        let (sin, cos) = (bits[1] as f64 * step * std::f64::consts::TAU).sin_cos();
        let error = (pair[0] - radius * cos).hypot(pair[1] - radius * sin);
        assert!(error < tolerance * (radius + 1.0 / radius), "{pair:?} is off by {error}");
    }

    // The signs and whole deviations of both members of a pair, which must be independent.
    let shares = [0.022_750, 0.135_905, 0.341_345, 0.341_345, 0.135_905, 0.022_750];
    let band = |score: f64| (score + 3.0).clamp(0.0, 5.0) as usize;
    assert_fits(scores.iter().map(|&score| band(score)), &shares);
    let joint = Vec::from_iter(shares.iter().flat_map(|a| shares.map(|b| a * b)));
    assert_fits(scores.chunks(2).map(|pair| 6 * band(pair[0]) + band(pair[1])), &joint);
}

#[test]
fn normal_numbers_are_normal() {
    check_normal::<f32>(1e-6);
    if !lacks(Capabilities::FP64) {
        check_normal::<f64>(3e-15);
    }
}

#[test]
fn bernoulli_has_its_probability() {
    let (queue, mut random) = (queue(), Random::new(5));
    for probability in [0.0, 0.03, 0.5, 1.0] {
        let flags = random.bernoulli(sample_size(), probability).unwrap().collect(&queue).unwrap();
        let flags = flags.to_vec(&queue).unwrap().into_iter().map(usize::from);
        assert_fits(flags, &[1.0 - probability, probability]);
    }
}

#[test]
fn discrete_follows_its_weights_at_any_scale() {
    let (queue, mut random) = (queue(), Random::new(6));
    let uneven = Vec::from_iter((0..100).map(|i| f64::from(i * i % 7)));
    for weights in [&[2.0][..], &[0.0, 0.0, 1.0, 0.0], &[0.1; 10], &[8.0, 1.0, 0.5], &uneven] {
        for scale in [1.0, 1e-310, 2e307] {
            let scaled = Vec::from_iter(weights.iter().map(|weight| weight * scale));
            let prepared = Weights::new(&queue, &scaled).unwrap();
            let choices = random.discrete(sample_size(), &prepared).collect(&queue).unwrap();
            assert_fits(choices.to_vec(&queue).unwrap().into_iter().map(|i| i as usize), weights);
        }
    }
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "that is the mistake")]
fn bad_parameters_are_named() {
    #[track_caller]
    fn refused<T: Debug>(result: Result<T>, reason: &str) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    let (queue, mut random) = (queue(), Random::new(0));
    refused(random.uniform(1, 3..3), "the range 3..3 is empty");
    refused(random.uniform(1, ..0u64), "the range ..0 is empty");
    refused(random.uniform(1, 5..=-5), "is empty");
    refused(random.uniform(1, -0.0..0.0), "is empty");
    refused(random.uniform(1, 2.0..1.0), "is empty");
    refused(random.uniform(1, 0.0..f32::NAN), "0.0..NaN has no finite width");
    refused(random.uniform(1, 0.0..f64::INFINITY), "no finite width");
    refused(random.uniform(1, (Bound::Excluded(f32::NEG_INFINITY), Bound::Included(0.0))), "width");
    refused(random.uniform(1, 0.0f32..), "no finite width");
    refused(random.uniform(1, f32::MIN..f32::MAX), "no finite width");
    refused(random.normal(1, 0.0, -1.0), "got 0.0 and -1.0");
    refused(random.normal(1, f32::NAN, 1.0), "got NaN and 1.0");
    refused(random.normal(1, 0.0, f64::INFINITY), "got 0.0 and inf");
    refused(random.bernoulli(1, -0.1), "from 0 to 1, but got -0.1");
    refused(random.bernoulli(1, f64::NAN), "got NaN");
    refused(Weights::new(&queue, &[1.0, -2.0]), "weight 1 is -2.0");
    refused(Weights::new(&queue, &[f32::NAN]), "weight 0 is NaN");
    refused(Weights::new(&queue, &[0, 0]), "none of the 2 weights is positive");
    refused(Weights::new(&queue, &[0.0; 0]), "none of the 0 weights");
    #[cfg(target_pointer_width = "64")]
    refused(random.bits::<u8>(usize::MAX).sum(&queue), "too many");
    #[cfg(target_pointer_width = "64")]
    refused(random.permutation(usize::MAX), "too many");
}
