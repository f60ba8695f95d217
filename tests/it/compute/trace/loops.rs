use safecl::{Buffer, Expr, range, repeat, repeat_while};

use crate::compute::support::{assert_same, queues, running};
use crate::support::{assert_refused, is_simulator, queue};

fn gcd(a: Expr<u32>, b: Expr<u32>) -> Expr<u32> {
    repeat_while(64, (a, b), |(_, b)| b.ne(0), |(a, b)| (b, a % b)).0
}

fn gcd_on_host(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd_on_host(b, a % b) }
}

#[test]
fn loops_work_in_every_kind_of_kernel() {
    for queue in queues() {
        let divisors = range(0..1000u32).map(|n| gcd(n, 360.into()));
        let expected: Vec<_> = (0..1000).map(|n| gcd_on_host(n, 360)).collect();
        assert_same(&queue, "gcd", &divisors.collect(&queue).unwrap(), &expected);
        assert_eq!(divisors.sum(&queue).unwrap(), expected.iter().sum::<u32>());
        let found = divisors.scan(&queue, gcd).unwrap();
        assert_same(&queue, "scan", &found, &running(expected, gcd_on_host));
    }
}

#[test]
fn loops_nest_swap_their_state_and_stop_at_their_limit() {
    let queue = queue();
    let (nested, swapped, stopped) = range(0..6u32)
        .map(|n| {
            (
                repeat(n & 7, 0u32, |i, sum| repeat(i & 7, sum, |j, sum| sum + j + 1)),
                repeat(n & 7, (1u8, 2u8), |_, (a, b)| (b, a)).0,
                repeat_while(3, n, |_| true.into(), |n| n * 2),
            )
        })
        .collect(&queue)
        .unwrap();
    assert_same(&queue, "nested", &nested, &[0, 0, 1, 4, 10, 20]);
    assert_same(&queue, "swapped", &swapped, &[1, 2, 1, 2, 1, 2]);
    assert_same(&queue, "stopped", &stopped, &[0, 8, 16, 24, 32, 40]);
}

/// Without that, this test would run for hours.
#[test]
fn loops_do_not_run_for_items_that_a_filter_dropped() {
    if crate::support::cuts_loops_short() {
        return;
    }
    let queue = queue();
    let turns = Buffer::from_slice(&queue, &[2, u32::MAX, 3]).unwrap();
    let step = |_, x: Expr<u32>| (x * x + 1) % 1000;
    let short = turns.iter().filter(|n| n.lt(10));
    let found = short.map(|n| repeat(n, 0u32, |_, x| repeat(n, x, step)));
    assert_eq!(found.sum(&queue).unwrap(), 26 + 205);
}

#[test]
fn a_long_loop_runs_to_its_end_or_is_refused() {
    let step = |_, x: Expr<u32>| x * x + 1;
    let nested = range(0..1u32).map(|n| repeat(300, n, |_, x| repeat(300, x, step)));
    let expected = (0..90_000).fold(0u32, |x, _| x.wrapping_mul(x).wrapping_add(1));
    match nested.sum(&queue()) {
        Ok(found) => assert_eq!(found, expected),
        refusal => assert_refused(refusal, &["llvmpipe", "90300 iterations"]),
    }

    let computed = range(90_000..90_001u32).map(|n| repeat(n, 0u32, step)).sum(&queue());
    let guarded = range(0..1u32).map(|n| repeat_while(90_000, n, |x| x.ne(3), |x| x * x + 1));
    for outcome in [computed, guarded.sum(&queue())] {
        match outcome {
            Ok(found) => assert_eq!(found, expected),
            refusal => assert_refused(refusal, &["llvmpipe", "cuts short"]),
        }
    }
}

/// These closures run many times in one work-item.
#[test]
fn loops_that_combine_or_compare_run_to_their_end_or_are_refused() {
    let (queue, len) = (queue(), if is_simulator() { 40 } else { 20_000u32 });
    let check = |outcome: safecl::Result<bool>, turns| match outcome {
        Ok(is_right) => assert!(is_right, "{turns} turns"),
        Err(_) if turns == 50 => panic!("{outcome:?}"),
        refusal => assert_refused(refusal, &["llvmpipe", "cuts short"]),
    };
    for turns in if is_simulator() { [5, 50] } else { [50, 12_000u32] } {
        // The identity, by a loop that no compiler can shorten.
        let step = |turn: Expr<u32>, x: Expr<u32>| x * x + turn;
        let after = (0..turns).fold(3u32, |x, turn| x.wrapping_mul(x).wrapping_add(turn));
        let slowly = move |x: Expr<u32>| x + repeat(turns, x.min(0) + 3, step) - after;
        let ones = range(0..len).map(|_| 1u32);

        let total = ones.reduce(&queue, move |a, b| slowly(a) + b);
        check(total.map(|total| total == Some(len)), turns);
        let counts = ones.scan(&queue, move |a, b| slowly(a) + b);
        check(counts.and_then(|counts| counts.iter().eq(&queue, range(1..len + 1))), turns);
        let merged = range(0..len / 2).merge_by_key(&queue, range(len / 2..len), slowly);
        check(merged.and_then(|merged| merged.iter().eq(&queue, range(0..len))), turns);
    }
}

/// A function like this is compiled apart from its kernel.
#[test]
fn many_long_routines_in_one_closure() {
    let queue = queue();
    let x = range(1..100u32).map(|n| n.cast::<f32>() / 100.0);
    let found = x.map(|x| (0..14).fold(x, |y, _| (y + 1.0).ln().powf(x).exp2() - 1.0));
    let found = found.collect(&queue).unwrap().to_vec(&queue).unwrap();
    for (found, x) in found.into_iter().zip((1..100).map(|n| n as f32 / 100.0)) {
        let expected = (0..14).fold(x, |y, _| (y + 1.0).ln().powf(x).exp2() - 1.0);
        assert!((found - expected).abs() < 1e-3 * expected, "{found}, not {expected}, at {x}");
    }
}

/// The remainder of a huge float is a long loop inside the driver's library.
#[test]
fn float_remainders_count_as_loops() {
    let (queue, len) = (queue(), if is_simulator() { 300 } else { 32_768 });
    let x = Buffer::filled(&queue, len, 1e30f32).unwrap();
    let divisors = [7.0f32, 11.0, 13.0, 17.0, 19.0, 23.0];
    let total = |x: Expr<f32>| divisors.iter().fold(Expr::from(0.0), |sum, &d| sum + x % d);
    let expected: f32 = divisors.iter().map(|d| 1e30 % d).sum();
    assert_eq!(x.iter().map(total).sum(&queue).unwrap(), expected * len as f32);
    let product = x.iter().reduce(&queue, |a, b| (a % 11.0) * (b % 11.0) % 11.0).unwrap();
    assert_eq!(product, (0..len).map(|_| 1e30f32 % 11.0).reduce(|a, b| a * b % 11.0));
}
