//! Unusual Rust either means what it does on the host, or is refused with the reason.

use std::ops::Index;

use safecl::{
    Buffer, Float4, Int4,
    compute::{Group, Item, Out},
};

use super::{language::assert_agrees, support::refusal};
use crate::support::queue;

const WITH_NAN: [f32; 5] = [1.0, f32::from_bits(0x7FC0_0123), -0.0, f32::INFINITY, 2.5];

#[safecl::device]
fn corners(n: u32) -> [u32; 7] {
    let (i, signed) = (n as usize, n as i32);
    // The closure runs again before its first call has returned.
    let apply = |inner: &dyn Fn(u32) -> u32, x: u32| Some(x).map_or(0, inner) * 100 + x;
    let nested = apply(&|y| apply(&|z| z + 1, y + 2), n);
    let mut a = Int4::new([signed % 3, 9, 1, 4]);
    let before = *a;
    let lanes = &mut *a;
    lanes[i % 4] += 5;
    let values = [n, 1, 2, 3, 4, 5];
    let part = match values.get(i % 8..5) {
        Some(part) => part.iter().sum(),
        None => 99,
    };
    [
        nested,
        (before[0] * 10 + before[i % 4]) as u32,
        (a.x() * 100 + a.w()) as u32,
        WITH_NAN[i % 5].to_bits(),
        part,
        *values.get(i % 6).unwrap().max(&3) + 4.min(n) + (2 * values.len()).min(i) as u32,
        (signed - 9).wrapping_div_euclid(4).wrapping_rem_euclid(5) as u32,
    ]
}

#[test]
fn corners_agree_with_the_host() {
    assert_agrees!(corners, [u32; 7], [queue()]);
}

/// Some of these ranges have 2⁶⁴ items. On a narrower host, `usize::MAX` would not reach their ends.
#[cfg(target_pointer_width = "64")]
#[safecl::device]
fn far_ends(n: u32) -> [u64; 7] {
    let (low, high) = (u64::from(n % 2), u64::MAX - u64::from(n / 2 % 2));
    let (signed_low, signed_high) = ((low as i64) ^ i64::MIN, (high as i64) ^ i64::MIN);
    let (few, mix) = (n as usize / 4, |total: u64, item: u64| total.wrapping_mul(31) ^ item);
    [
        (low..=high).rev().take(2).fold(1, mix),
        (signed_low..=signed_high).rev().take(2).fold(1, |total, item| mix(total, item as u64)),
        (low..=high).skip(few).skip(usize::MAX - 3).take(9).fold(1, mix),
        (low..=high).rev().skip(few).take(2).fold(1, mix),
        (low..=high).step_by(few + 1).take(2).fold(1, mix),
        (low..=high).step_by(usize::MAX / (few + 1)).take(9).fold(1, mix),
        (low..=high).skip(usize::MAX - few).take(9).fold(1, mix),
    ]
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_far_ends_of_the_widest_ranges_agree_with_the_host() {
    assert_agrees!(far_ends, [u64; 7], [queue()]);
}

#[safecl::device]
fn next(count: &mut usize) -> usize {
    *count += 1;
    *count
}

safecl::element_struct! {
    struct Backwards {
        steps: u64,
    }
}

impl Index<Backwards> for [u32] {
    type Output = u32;

    fn index(&self, index: Backwards) -> &u32 {
        &self[self.len() - 1 - index.steps as usize]
    }
}

safecl::element_struct! {
    struct Large {
        halves: [[u32; 1024]; 2],
    }

    struct Filter {
        radius: u32,
        weights: [f32; 100],
    }
}

/// Asserts that a kernel with this body is refused for this reason.
macro_rules! assert_refuses {
    ($reason:literal, ($($parameter:tt)*) $body:block) => {{
        #[safecl::kernel]
        fn refused(_: Item, $($parameter)*) $body
        let (_, reason) = refusal(refused::source(&queue()));
        assert!(reason.contains($reason), "{reason}");
    }};
}

#[test]
fn what_a_kernel_would_do_otherwise_is_refused() {
    assert_refuses!("one side of this assignment", (vectors: &mut [Float4]) {
        let mut count = 0;
        vectors[next(&mut count)] += Float4::splat(next(&mut count) as f32);
    });
    assert_refuses!("assigns to a reference", (out: Out<u32>, a: [u32; 2], b: [u32; 2]) {
        let mut chosen = &a;
        out.set(chosen[1] + (*chosen)[{ chosen = &b; 0 }]);
    });
    assert_refuses!("assigns to a reference", (out: Out<u32>, a: [[u32; 9]; 2], b: [[u32; 9]; 2]) {
        let mut chosen = &a;
        out.set(chosen[1][{ chosen = &b; 0 }]);
    });
    assert_refuses!("put `zip` first", (out: Out<u32>) {
        let mut count = 0;
        for _ in (0..9).map(|_| next(&mut count)).zip(0..3) {}
        out.set(count as u32);
    });
    assert_refuses!("a guard after `|`", (out: Out<u32>) {
        let mut count = 0;
        match (out.get(), 1) {
            (1, _) | (_, 1) if next(&mut count) == 2 => out.set(1),
            _ => {}
        }
    });
    assert_refuses!("this index", (out: Out<u32>, values: &[u32]) {
        out.set(values[Backwards { steps: 1 }]);
    });
    assert_refuses!("index the whole", (out: Out<u32>) {
        let mut short = [1, 2, 3];
        short[1..][0] = out.get();
        out.set(short[1]);
    });
    // Arrays are compared in order, and vectors lane by lane.
    assert_refuses!("`min` is host code", (out: Out<i32>, a: Int4, b: Int4) {
        let (a, b): (&[i32; 4], &[i32; 4]) = (&a, &b);
        out.set((*a).min(*b)[0]);
    });
    assert_refuses!("only numbers", (out: Out<u32>) {
        out.set(u32::from((out.get(), 1) < (2, 3)));
    });
}

#[test]
fn arrays_within_a_struct_count_toward_the_limit() {
    #[safecl::kernel(group = 256)]
    fn kept(group: Group, out: Out<u32>, values: &[Large]) {
        let large = values[group.index()];
        let total = group.sum(1u32);
        out.set(large.halves[1][7] + total);
    }
    #[safecl::kernel(group = [32, 32])]
    fn given(group: Group<2>, out: Out<f32>, filter: Filter) {
        let (same, again, mut tile) = (filter, filter, group.tile());
        let weights = tile.fill([2 * again.radius as usize], |_| same.weights[3]);
        out.set(weights[0]);
    }
    given::source(&queue()).unwrap();
    let (_, reason) = refusal(kept::source(&queue()));
    assert!(reason.contains("the limit is 4096"), "{reason}");
}
