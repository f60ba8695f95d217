//! `closure!` against the same closure on the host.

use fastrand::Rng;
use safecl::{
    Buffer, Error, Float3, Queue, Result, closure,
    compute::{Max, Scalar},
    error::AlgorithmError,
    range,
};

use super::support::{assert_marked, buffer, fault};
use crate::{
    compute::support::{Sample, assert_same, every_strategy, queues, running},
    support::{cuts_loops_short, device, queue, within_a_minute},
};

/// Maps the items on the device and on the host, with one text.
macro_rules! assert_maps {
    ($queue:expr, $items:expr, $($f:tt)+) => {{
        let (queue, items) = ($queue, $items);
        let found = buffer(queue, items.clone()).iter().map(closure!($($f)+)).collect(queue);
        assert_same(queue, "map", &found.unwrap(), &Vec::from_iter(items.into_iter().map($($f)+)));
    }};
}

fn samples<T: Sample>() -> Vec<T> {
    let mut rng = Rng::with_seed(5);
    T::extremes().into_iter().chain((0..300).map(|_| T::ordinary(&mut rng))).collect()
}

#[safecl::device]
fn gcd(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

const PRIMES: [u32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];

#[test]
fn comparisons_branches_and_casts() {
    let queue = &queue();
    assert_maps!(queue, samples::<f32>(), |x| {
        if x < 0.0 && x > -1e9 || x.is_nan() {
            return i64::from(x as i8);
        }
        if x >= 1.5 { x as i64 } else { -7 }
    });
    assert_maps!(queue, samples::<i16>(), |x| match (x, x & 3) {
        (i16::MIN, _) => 1,
        (..0, 0 | 1) => x as u8,
        (n, low) if n > 100 && low != 2 => PRIMES[n as usize % 8] as u8,
        _ => u8::from(x == 0),
    });
}

#[test]
fn loops_arrays_and_helpers() {
    if cuts_loops_short() {
        return;
    }
    for queue in &queues() {
        assert_maps!(queue, samples::<u32>(), |n| {
            let (mut counts, mut rest) = ([0u32; 10], n);
            loop {
                counts[(rest % 10) as usize] += 1;
                rest /= 10;
                if rest == 0 {
                    break;
                }
            }
            let mut total = gcd(n, 360);
            for (digit, &count) in counts.iter().enumerate() {
                if count == 0 {
                    continue;
                }
                total = total.wrapping_mul(31) ^ (count << digit);
            }
            total
        });
    }
}

struct Model {
    _name: String,
    weights: [i32; 6],
    bias: Option<i32>,
}

impl Model {
    fn check(&self, queue: &Queue, scale: &i32, flip: bool) {
        assert_maps!(queue, Vec::from_iter(-20..20i32), move |x| {
            let x = x * scale + *scale + self.weights[x.unsigned_abs() as usize % 6];
            if flip { -x } else { x + self.bias.unwrap_or(3) }
        });
    }
}

#[test]
fn captured_values_fields_and_references_change_from_call_to_call() {
    let queue = queue();
    for k in 0..4 {
        let (weights, bias) = ([1, k, -3, 4, 5 * k, 6], (k > 1).then_some(k));
        Model { _name: "on the heap".into(), weights, bias }.check(&queue, &(7 - k), k == 1);
    }
}

#[test]
fn each_choice_of_generics_has_its_own_translation() {
    fn clipped<T: Scalar, const LIMIT: u32>(queue: &Queue, x: T, step: T) -> T {
        let clip = closure!(|x: T| if x + step > LIMIT.cast() { LIMIT.cast() } else { x + step });
        buffer(queue, [x]).iter().map(clip).collect(queue).unwrap().to_vec(queue).unwrap()[0]
    }
    let queue = &queue();
    assert_eq!([clipped::<u8, 9>(queue, 7, 5), clipped::<u8, 99>(queue, 7, 5)], [9, 12]);
    assert_eq!(clipped::<f32, 9>(queue, 7.0, 0.5), 7.5);
}

#[test]
fn both_spellings_mix_in_reductions_and_scans() {
    let items = Vec::from_iter((1..3000u32).map(|i| i * 2310 % 9973 * 6));
    let kept = || items.iter().map(|x| x + 6).filter(|x| x % 4 == 0 && *x > 50);
    for queue in &every_strategy() {
        let x = buffer(queue, items.clone());
        let chain = x.iter().map(|x| x + 6).filter(closure!(|x| x % 4 == 0 && x > 50));
        if !cuts_loops_short() {
            assert_eq!(
                chain.reduce(queue, closure!(|a, b| gcd(a, b))).unwrap(),
                kept().reduce(gcd)
            );
        }

        let pairs = x.iter().map(closure!(|x| (x % 1000, x)));
        let best = pairs.scan(queue, closure!(|a, b| if b.0 > a.0 { b } else { a })).unwrap().1;
        let expected = running(items.clone(), |a, b| if b % 1000 > a % 1000 { b } else { a });
        assert_same(queue, "scan", &best, &expected);
    }
}

#[test]
fn a_table_is_a_slice() {
    if cuts_loops_short() {
        return;
    }
    for queue in &queues() {
        let (values, ends) = (buffer(queue, 0..40i64), buffer(queue, [0u32, 3, 3, 10, 37]));
        let values = values.slice(3..).unwrap();
        let sums = range(0..4usize).with(&ends).with(&values).map(closure!(|((row, ends), x)| {
            let (start, end) = (ends[row as usize] as usize, ends[row as usize + 1] as usize);
            x[start..end].iter().sum::<i64>() + x.get(end).copied().unwrap_or(-(x.len() as i64))
        }));
        assert_same(queue, "sums", &sums.collect(queue).unwrap(), &[18, 6, 76, 665]);
    }
}

safecl::element_struct! {
    #[derive(Debug, PartialEq)]
    struct Body {
        position: Float3,
        mass: f32,
        kind: u16,
        flags: [u8; 2],
        partner: u64,
    }
}

#[safecl::device]
fn pulled(body: Body, bodies: &[Body], step: Float3, kinds: u16) -> Body {
    let other = &bodies[body.partner as usize];
    let position = body.position + (other.position - body.position) * step * other.mass;
    let flags = if body.kind < kinds { other.flags } else { [body.flags[1], 7] };
    Body { position, flags, ..body }
}

#[test]
fn structs_vectors_and_device_scalars_come_in_and_go_out() {
    let bodies = Vec::from_iter((0..50u8).map(|i| Body {
        position: Float3::new([1.0, -2.0, 0.5]) * f32::from(i),
        mass: f32::from(i % 4),
        kind: u16::from(i) * 3 % 11,
        flags: [i, 255 - i],
        partner: u64::from(i) * 7 % 50,
    }));
    let step = Float3::new([0.5, 0.25, 2.0]);
    for queue in &queues() {
        let x = buffer(queue, bodies.clone());
        let kinds =
            x.iter().map(closure!(|body| body.kind / 2)).aggregate_on_device(queue, Max).unwrap();
        let next =
            (x.iter().with(&x).with_scalar(&kinds))
                .map(closure!(|((body, bodies), kinds)| pulled(body, bodies, step, kinds)));
        let expected = Vec::from_iter(bodies.iter().map(|&body| pulled(body, &bodies, step, 5)));
        assert_eq!(next.collect(queue).unwrap().to_vec(queue).unwrap(), expected);
    }
}

#[test]
fn a_closure_never_sees_what_a_filter_dropped_or_a_missing_neighbour() {
    for queue in &queues() {
        let x = buffer(queue, (0..700u32).map(|i| 1 + i % 20));
        let kept = x.iter().filter(|x| x.le(8)).map(closure!(|x| PRIMES[x as usize - 1]));
        assert_eq!(kept.sum(queue).unwrap(), 35 * 77);

        let checked = x.iter().map(closure!(|x| {
            assert!(x > 0);
            x / 5
        }));
        assert_eq!(checked.dedup().count(queue).unwrap(), 35 * 5);
    }
}

#[track_caller]
fn assert_faults<T: std::fmt::Debug>(result: Result<T>, message: &str, mark: &str) {
    let fault = fault(result);
    assert_eq!((fault.file, fault.message), (file!(), message));
    assert_marked(include_str!("closures.rs"), fault.line, mark);
}

#[test]
fn a_bad_index_or_a_panic_is_a_fault_on_its_line() {
    for queue in &queues() {
        let primes = range(0..9usize).map(closure!(|i| {
            let i = i as usize;
            PRIMES[i] // past the end
        }));
        assert_faults(primes.sum(queue), "index out of bounds", "past the end");
    }
    let queue = &queue();
    let mut x = buffer(queue, 0..5);
    let result = x.map_in_place(queue, closure!(|x| if x < 4 { x } else { panic!("four") })); // panic
    assert_faults(result.and_then(|()| x.to_vec(queue)), "four", "panic");
}

#[test]
fn a_search_past_the_end_of_a_table_ends() {
    if cuts_loops_short() {
        return;
    }
    within_a_minute(|| {
        let queue = &queue();
        let table = Buffer::<u8>::zeroed(queue, 10).unwrap();
        let found = range(0..3u32).with(&table).map(closure!(|(_, table)| {
            let mut i = 0;
            // Reading on gives zeros for ever.
            while table[i] != 1 {
                i += 1;
            }
            i as u64
        }));
        assert_eq!(fault(found.max(queue)).message, "index out of bounds");
    });
}

#[test]
fn a_long_loop_is_right_or_refused() {
    let queue = &queue();
    let churn = closure!(|n: u32| (0..n).fold(1u32, |x, i| x.wrapping_mul(x) ^ i));
    let found = range(70_000..70_001u32).map(churn).sum(queue);
    if device().name().starts_with("llvmpipe") {
        crate::support::assert_refused(found, &["cuts short", "literal"]);
    } else {
        assert_eq!(found.unwrap(), (0..70_000).fold(1u32, |x, i| x.wrapping_mul(x) ^ i));
    }
}

#[safecl::device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) } // recursion
}

#[test]
fn what_rustc_cannot_check_is_refused_before_anything_runs() {
    let queue = &queue();
    let refusal = |result: Result<u32>| match result {
        Err(Error::Algorithm(ref error))
            if let AlgorithmError::Untranslatable { line, reason, .. } = &**error =>
        {
            (*line, reason.clone())
        }
        other => panic!("expected a refusal, got {other:?}"),
    };
    let (line, reason) = refusal(range(0..5u32).map(closure!(|n| factorial(n))).sum(queue));
    assert_marked(include_str!("closures.rs"), line, "recursion");
    assert!(reason.contains("calls itself"), "{reason}");

    let large = closure!(|n: u32| {
        let mut counts = [0u32; 257];
        counts[n as usize] = n;
        counts[3]
    });
    assert!(refusal(range(0..5u32).map(large).sum(queue)).1.contains("the limit is 1024"));
}
