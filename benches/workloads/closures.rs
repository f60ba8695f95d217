//! Maths methods and captured values on a CPU.

use std::{hint::black_box, ops::Rem};

use rayon::prelude::*;
use safecl::{
    Buffer, Expr, Random, Result,
    compute::{Integer, Number},
};

use crate::case::{Bench, Case, Set, Timing};

const ITEMS: usize = 1 << 23;

macro_rules! maths {
    ($type:ty: $($method:ident($($argument:expr),*))+) => {
        [$(Set::Cpu.case(concat!("maths: ", stringify!($type $method)), |bench| {
            // `acosh` has no values below 1.
            let least = if stringify!($method) == "acosh" { 1.0 } else { 0.0 };
            beside_rayon::<$type>(bench, least, |x| x.$method($($argument),*), |x| x.$method($($argument),*))
        })),+]
    };
    ($type:ty) => {
        maths! { $type:
            floor() ceil() round() round_ties_even() trunc() fract() sqrt() cbrt() exp() exp2()
            exp_m1() ln() log2() log10() ln_1p() log(3.0) sin() cos() tan() asin() acos() atan()
            sinh() cosh() tanh() asinh() acosh() atanh() powf(0.3) powi(5) hypot(0.3) atan2(0.3)
            mul_add(3.0, 1.0) rem(0.3) rem_euclid(0.3) div_euclid(0.25)
        }
    };
}

macro_rules! remainders {
    ($($type:ty)+) => {
        [$(Set::Cpu.case(concat!("captured: x % width, ", stringify!($type)), |bench| {
            let by = |width: $type| move |x: Expr<$type>| x % width;
            beside_literal(bench, by(black_box(100)), by(3), |x| x % 100)
        })),+]
    };
}

pub fn cases() -> Vec<Case> {
    let mut cases = vec![Set::Cpu.case("captured: x % 10 + x / 7 + k", |bench| {
        let with = |k: u32| move |x: Expr<u32>| x % 10 + x / 7 + k;
        beside_literal(bench, with(black_box(5)), with(3), |x| x % 10 + x / 7 + 5)
    })];
    cases.extend(remainders!(u8 i8 u16 i16 u32 i32 u64 i64));
    #[cfg(feature = "kernels")]
    cases.extend(in_ordinary_syntax());
    cases.extend(maths!(f32).into_iter().chain(maths!(f64)));
    cases
}

#[cfg(feature = "kernels")]
fn in_ordinary_syntax() -> [Case; 3] {
    use safecl::closure;
    [
        Set::Cpu.case("closure!: x % 10 + x / 7 + k", |bench| {
            let with = |k: u32| closure!(move |x: u32| x % 10 + x / 7 + k);
            beside_literal::<u32, _>(bench, with(black_box(5)), with(3), |x| x % 10 + x / 7 + 5)
        }),
        Set::Cpu.case("closure!: x % width, i64", |bench| {
            let by = |width: i64| closure!(move |x: i64| x % width);
            beside_literal::<i64, _>(bench, by(black_box(100)), by(3), |x| x % 100)
        }),
        Set::Cpu.case("closure!: a call on one item", |bench| {
            let (queue, k) = (&bench.queue, black_box(5));
            let x = Buffer::from_slice(queue, &[40u32])?;
            let ours = || x.iter().map(closure!(|x| if x > k { x / k } else { x })).sum(queue);
            let traced = || x.iter().map(|x| x.gt(k).select(x / k, x)).sum(queue);
            let (timing, ours, traced) = bench.race(ours, "traced", traced)?;
            assert_eq!([ours, traced], [8, 8]);
            Ok(timing)
        }),
    ]
}

/// Both sides write into memory that they already have.
fn beside_rayon<T: Number + Into<f64>>(
    bench: &Bench,
    least: f32,
    on_device: impl Fn(Expr<T>) -> Expr<T> + Copy,
    on_host: impl Fn(T) -> T + Sync,
) -> Result<Timing> {
    let (queue, len) = (&bench.queue, bench.len(ITEMS));
    let x = Random::new(1)
        .uniform(len, least + 0.01..least + 0.99)?
        .map(Expr::cast::<T>)
        .collect(queue)?;
    let (host, mut found, mut expected) =
        (x.to_vec(queue)?, Buffer::zeroed(queue, len)?, Vec::new());
    let ours = || x.iter().map(on_device).collect_into(queue, &mut found);
    let rayon = || {
        host.par_iter().map(|&x| on_host(x)).collect_into_vec(&mut expected);
        Ok(())
    };
    let (timing, (), ()) = bench.race(ours, "rayon", rayon)?;
    let is_near = |(a, b): (T, T)| (a.into() - b.into()).abs() <= 1e-5 * b.into().abs();
    assert!(found.to_vec(queue)?.into_iter().zip(expected).all(is_near));
    Ok(timing)
}

/// `earlier` is the same closure with other values. It runs first, so that no captured value that
/// is timed can have been compiled in.
fn beside_literal<T: Integer + PartialEq, F: Fn(Expr<T>) -> Expr<T> + Copy>(
    bench: &Bench,
    captured: F,
    earlier: F,
    literal: impl Fn(Expr<T>) -> Expr<T> + Copy,
) -> Result<Timing> {
    let (queue, len) = (&bench.queue, bench.len(ITEMS));
    let x = Random::new(1).bits::<T>(len).collect(queue)?;
    let (mut found, mut expected) =
        (x.iter().map(earlier).collect(queue)?, Buffer::zeroed(queue, len)?);
    let ours = || x.iter().map(captured).collect_into(queue, &mut found);
    let peer = || x.iter().map(literal).collect_into(queue, &mut expected);
    let (timing, (), ()) = bench.race(ours, "a literal", peer)?;
    assert!(found.to_vec(queue)? == expected.to_vec(queue)?);
    Ok(timing)
}
