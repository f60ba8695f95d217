//! Rust means the same in a kernel as on the host.

use std::{array, mem};

use safecl::{
    Buffer, Float4,
    compute::{Item, Out, Real, Scalar},
};

use super::support::{refusal, translations};
use crate::support::queue;

/// Checks that a helper function gives the same array for each of 24 seeds as it does on the host.
macro_rules! assert_agrees {
    ($function:ident, $result:ty, $queues:expr) => {{
        #[safecl::kernel]
        fn run(item: Item, out: Out<$result>) {
            out.set($function(item.index() as u32));
        }
        for queue in $queues {
            let mut out = Buffer::zeroed(&queue, 24).unwrap();
            run(&queue, 24, &mut out).unwrap();
            for (seed, found) in (0..).zip(out.to_vec(&queue).unwrap()) {
                assert_eq!(found, $function(seed), "for {seed}");
            }
        }
    }};
}
pub(super) use assert_agrees;

const LIMIT: u32 = 17;
const PAIRS: [(i8, [u16; 2]); 5] =
    [(-1, [2, 3]), (4, [5, 6]), (-7, [8, 9]), (0, [1, 1]), (9, [0, 7])];

#[safecl::device]
#[allow(clippy::manual_find, reason = "it returns from a loop")]
fn first_factor(n: u32) -> Option<u32> {
    for factor in 2..n {
        if n.is_multiple_of(factor) {
            return Some(factor);
        }
    }
    None
}

#[safecl::device]
fn noted(log: &mut u32, digit: u32, result: bool) -> bool {
    *log = *log * 10 + digit;
    result
}

#[safecl::device]
fn control(n: u32) -> [u32; 10] {
    let class = match n {
        0 => 1,
        1 | 2 => 2,
        small @ 3..6 if small != 4 => small * 10,
        LIMIT => 4,
        20.. => 5,
        _ => 6,
    };
    let (mut steps, mut value) = (0, n + 1);
    while value != 1 {
        value = if value & 1 == 0 { value / 2 } else { 3 * value + 1 };
        steps += 1;
    }
    let mut visited = 0;
    'rows: for y in 0..n {
        for x in (0..=y).rev() {
            if x == 2 {
                continue 'rows;
            } else if x + y == 15 {
                break 'rows;
            } else if x == 4 {
                continue;
            }
            visited += x;
        }
    }
    let mut power = 1;
    let above = loop {
        power <<= 1;
        if power > n {
            break power;
        }
    };
    let labelled = 'found: {
        let Some(factor) = first_factor(n) else { break 'found 0 };
        factor + 1
    };
    let mut log = 0;
    let all = noted(&mut log, 1, n > 3) && noted(&mut log, 2, n > 9) || noted(&mut log, 3, n == 1);
    let (mut rest, mut factors) = (n, 0);
    while let Some(factor) = first_factor(rest)
        && factor < 5
    {
        (rest, factors) = (rest / factor, factors + 1);
    }
    let late;
    if matches!(first_factor(n), Some(3 | 5) if n > 9) {
        late = 7;
        log += 1000;
    } else {
        late = 8;
    }
    debug_assert_ne!(late, 0);
    let mut edge = 0;
    for byte in (250 + n as u8 % 6..=255).step_by(2) {
        edge += u32::from(byte);
    }
    [class, steps, visited, above, labelled, log, all as u32, factors, late, edge]
}

#[test]
fn control_flow_agrees_with_the_host() {
    assert_agrees!(control, [u32; 10], translations());
}

safecl::element_struct! {
    struct Ball {
        centre: Float4,
        tags: [i32; 4],
    }
}

impl Ball {
    fn length(&self) -> f32 {
        self.centre.length()
    }
}

#[safecl::device]
fn mapped<T: Scalar, const N: usize>(values: &mut [T; N], map: impl Fn(T) -> T) -> T {
    for value in &mut *values {
        *value = map(*value);
    }
    values.iter().fold(T::default(), |sum, &value| sum + value) / (N as u32).cast()
}

#[safecl::device]
fn halved<T: Real>(value: T) -> T {
    (-value).abs() * 0.5f64.cast()
}

#[safecl::device]
fn data(n: u32) -> [i32; 12] {
    const OFFSET: i32 = -3;
    let (i, signed) = (n as usize, n as i32 + OFFSET);
    let (sign, [low, high]) = PAIRS[i % PAIRS.len()];
    let mut long: [i32; 7] = array::from_fn(|k| k as i32 * signed);
    let copy = long;
    long[i % 7] -= 100;
    long.swap(0, i % 5);
    let [first, .., last] = long;
    let mut grid = [[0; 3]; 2];
    grid[i % 2][i % 3] = signed;
    let mut ball = Ball { centre: Float4::splat(n as f32), tags: [1, 2, 3, 4] };
    ball.centre[i % 4] += 2.0;
    ball.tags[i % 4] *= signed;
    let Ball { centre, tags } = Ball { centre: ball.centre * 2.0 - Float4::splat(1.0), ..ball };
    let (mut a, mut b) = (signed, 5);
    if a > b {
        mem::swap(&mut a, &mut b);
    }
    let mut calls = 0;
    let mut count = |by: i32| {
        calls += by;
        calls
    };
    let ordered = count(1) * 100 + count(signed);
    let mut pair = (1u8, (signed, 2.5f32));
    let inner = &mut pair.1;
    inner.0 ^= 6;
    let mean = mapped(&mut long, |value| value * 2 + signed);
    let negated: i32 = -copy.get(i).unwrap_or(&signed);
    let largest = copy.map(i32::abs).into_iter().fold(0, i32::max);
    let chained = copy.iter().zip(&long).enumerate().skip(1).take(i % 6);
    [
        i32::from(sign) * i32::from(low + high),
        first * 1000 + last + largest,
        grid[1][1] + grid[0][2] * 50,
        centre.y() as i32 * 100 + tags[2],
        a * 100 + b,
        ordered + negated,
        pair.1.0 + i32::from(pair.0),
        mean + halved(n as f32) as i32,
        chained.map(|(k, (old, new))| k as i32 * old - new).sum(),
        (signed * 40) as i8 as i32 + (signed as f32 * 30.5) as u8 as i32,
        signed / 4 * 100 + signed % 4 * 10 + (signed >> 1) + !signed,
        i32::from((signed, [n, 2]) == (1, [4, 2]))
            + copy[2..5].iter().rev().fold(0, |x, y| 2 * x + y),
    ]
}

#[test]
fn data_agrees_with_the_host() {
    assert_agrees!(data, [i32; 12], translations());
}

macro_rules! pasted {
    ($name:ident($n:ident: $ty:ty), $sum:expr, $negative:expr, $len:expr, $pattern:pat) => {
        #[safecl::device]
        fn $name($n: $ty) -> [i32; 4] {
            let own = $n as i32;
            [
                $sum as i32 * 2,
                $negative.pow(2) + own,
                [0u8; $len * 2].len() as i32,
                matches!($n, $pattern) as i32,
            ]
        }
    };
}

pasted!(from_a_macro(n: u32), n + 1, -3i32, 1 + 2, 1 | 5..=6);

#[test]
fn expressions_from_a_macro_keep_their_precedence() {
    assert_eq!(from_a_macro(5), [12, 14, 6, 1]);
    assert_agrees!(from_a_macro, [i32; 4], [queue()]);
}

#[test]
fn a_host_method_with_a_built_in_name_is_refused() {
    trait Root {
        fn sqrt(self) -> Self;
    }
    impl Root for u32 {
        fn sqrt(self) -> Self {
            self.isqrt()
        }
    }
    #[safecl::kernel]
    fn of_a_trait(_: Item, out: Out<u32>) {
        out.set(out.get().sqrt());
    }
    #[safecl::kernel]
    fn of_a_struct(_: Item, out: Out<f32>, ball: Ball) {
        out.set(ball.length());
    }

    let queue = queue();
    assert!(refusal(of_a_trait::source(&queue)).1.contains("`sqrt` is host code"));
    assert!(refusal(of_a_struct::source(&queue)).1.contains("`length` is host code"));
}
