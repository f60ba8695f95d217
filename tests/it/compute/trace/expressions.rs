//! Each operation against Rust's own, on all pairs of extreme values and some random ones.

use fastrand::Rng;
use safecl::{Buffer, Expr, Queue};

use crate::compute::support::{Sample, assert_same, is_supported};
use crate::support::queue;

struct Operands<T: Sample> {
    queue: Queue,
    host: Vec<(T, T)>,
    left: Buffer<T>,
    right: Buffer<T>,
}

impl<T: Sample> Operands<T> {
    fn new() -> Option<Self> {
        let (queue, mut rng, extremes) = (queue(), Rng::with_seed(1), T::extremes());
        let pairs = extremes.iter().flat_map(|&a| extremes.iter().map(move |&b| (a, b)));
        let random = (0..200).map(|_| (T::ordinary(&mut rng), T::ordinary(&mut rng)));
        let host: Vec<_> = pairs.chain(random).collect();
        let (left, right): (Vec<_>, Vec<_>) = host.iter().copied().unzip();
        is_supported::<T>().then(|| Self {
            left: Buffer::from_slice(&queue, &left).unwrap(),
            right: Buffer::from_slice(&queue, &right).unwrap(),
            queue,
            host,
        })
    }

    fn check<U: Sample>(&self, what: &str, found: &Buffer<U>, expected: impl Fn(T, T) -> U) {
        let expected: Vec<_> = self.host.iter().map(|&(a, b)| expected(a, b)).collect();
        assert_same(&self.queue, what, found, &expected);
    }

    fn check_near(&self, what: &str, found: &Buffer<T>, near: impl Fn(T, T, T) -> bool) {
        for (found, &(a, b)) in found.to_vec(&self.queue).unwrap().into_iter().zip(&self.host) {
            assert!(near(found, a, b), "{what} is {found:?} for {a:?} and {b:?}");
        }
    }
}

/// Computes all the device expressions in one kernel, and compares each with its host expression.
macro_rules! compare {
    ($type:ty, |$a:ident, $b:ident| $($name:ident: $device:expr => $host:expr;)+) => {
        let Some(operands) = Operands::<$type>::new() else { return };
        let results = operands.left.iter().zip(&operands.right);
        #[allow(unused_variables)]
        let results = results.map(|($a, $b)| nested!($({ $device })+));
        let nested!($($name)+) = results.collect(&operands.queue).unwrap();
        $(#[allow(unused_variables, clippy::unnecessary_cast)]
        operands.check(stringify!($device), &$name, |$a, $b| $host);)+
    };
}

macro_rules! casts {
    ($type:ty) => {
        #[test]
        fn casts_and_comparisons() {
            compare! { $type, |a, b|
                to_i8: a.cast::<i8>() => a as i8;
                to_i16: a.cast::<i16>() => a as i16;
                to_i32: a.cast::<i32>() => a as i32;
                to_i64: a.cast::<i64>() => a as i64;
                to_u8: a.cast::<u8>() => a as u8;
                to_u16: a.cast::<u16>() => a as u16;
                to_u32: a.cast::<u32>() => a as u32;
                to_u64: a.cast::<u64>() => a as u64;
                to_f32: a.cast::<f32>() => a as f32;
                eq: a.eq(b) => u8::from(a == b);
                ne: a.ne(b) => u8::from(a != b);
                lt: a.lt(b) => u8::from(a < b);
                le: a.le(b) => u8::from(a <= b);
                gt: a.gt(b) => u8::from(a > b);
                ge: a.ge(b) => u8::from(a >= b);
                logic: !a.lt(b) ^ (a.eq(a) & true | false) => u8::from(a.lt(&b) == a.eq(&a));
                select: a.lt(b).select(b, <$type>::MIN) => if a < b { b } else { <$type>::MIN };
            }
        }
    };
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        mod $type {
            use super::Operands;

            casts!($type);

            #[test]
            fn operations() {
                compare! { $type, |a, b|
                    add: a + b => a.wrapping_add(b);
                    sub: a - b => a.wrapping_sub(b);
                    mul: a * b => a.wrapping_mul(b);
                    div: a / b => if b == 0 { 0 } else { a.wrapping_div(b) };
                    rem: a % b => if b == 0 { a } else { a.wrapping_rem(b) };
                    div_euclid: a.div_euclid(b) => if b == 0 { 0 } else { a.wrapping_div_euclid(b) };
                    rem_euclid: a.rem_euclid(b) => if b == 0 { a } else { a.wrapping_rem_euclid(b) };
                    truncated: (a + b) / 2 => a.wrapping_add(b) / 2;
                    overflow: (a + 1).gt(a) => u8::from(a.wrapping_add(1) > a);
                    bits: (a & b) ^ (!a | 5) => (a & b) ^ (!a | 5);
                    shl: a << b => a.wrapping_shl(b as u32);
                    shr: a >> b => a.wrapping_shr(b as u32);
                    rotl: a.rotate_left(b.cast::<u32>()) => a.rotate_left(b as u32);
                    rotr: a.rotate_right(b.cast::<u32>()) => a.rotate_right(b as u32);
                    pow: a.pow(b.cast::<u32>()) => a.wrapping_pow(b as u32);
                    ones: a.count_ones() * 99 + a.count_zeros() => a.count_ones() * 99 + a.count_zeros();
                    leading: a.leading_zeros() => a.leading_zeros();
                    trailing: a.trailing_zeros() => a.trailing_zeros();
                    add_sat: a.saturating_add(b) => a.saturating_add(b);
                    sub_sat: a.saturating_sub(b) => a.saturating_sub(b);
                    diff: a.abs_diff(b) => a.abs_diff(b);
                    min: a.min(b) => a.min(b);
                    max: a.max(b) => a.max(b);
                    clamp: a.clamp(3, 100) => a.clamp(3, 100);
                }
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 u8 u16 u32 u64);

#[test]
fn signs_of_narrow_integers() {
    compare! { i8, |a, b|
        neg: -a => a.wrapping_neg();
        abs: a.abs() => a.wrapping_abs();
        signum: a.signum() => a.signum();
        left: 100 - a => 100i8.wrapping_sub(a);
    }
}

#[test]
fn signs_of_wide_integers() {
    compare! { i64, |a, b|
        neg: -a => a.wrapping_neg();
        abs: a.abs() => a.wrapping_abs();
        signum: a.signum() => a.signum();
        left: 1 << a => 1i64.wrapping_shl(a as u32);
    }
}

/// Checks methods that OpenCL need not round correctly.
macro_rules! approximate {
    ($type:ty, |$a:ident, $b:ident| $($method:ident($($arg:expr),*))+) => {
        let Some(operands) = Operands::<$type>::new() else { return };
        let results = operands.left.iter().zip(&operands.right);
        #[allow(unused_variables)]
        let results = results.map(|($a, $b)| nested!($({ $a.$method($($arg),*) })+));
        let nested!($($method)+) = results.collect(&operands.queue).unwrap();
        $(#[allow(unused_variables)]
        operands.check_near(stringify!($method), &$method, |found, $a, $b| {
            let exact = $a.$method($($arg),*);
            let tolerance = exact.abs() * 32.0 * <$type>::EPSILON + <$type>::MIN_POSITIVE;
            // Rust's own inverse hyperbolic functions overflow here.
            $a.abs() == <$type>::MAX || found.same(exact) || (found - exact).abs() <= tolerance
        });)+
    };
}

macro_rules! floats {
    ($($type:ident)*) => {$(
        mod $type {
            use super::{Expr, Operands, Sample};

            casts!($type);

            #[test]
            fn exact_operations() {
                compare! { $type, |a, b|
                    add: a + b => a + b;
                    sub: a - b => a - b;
                    mul: a * b => a * b;
                    uncontracted: a * b + a => a * b + a;
                    // rusticl can give a zero the wrong sign here.
                    fused: { let c = a.mul_add(b, a); c.eq(0.0).select(1.0, c) } => Some(a.mul_add(b, a)).filter(|&c| c != 0.0).unwrap_or(1.0);
                    neg: -a => -a;
                    abs: a.abs() => a.abs();
                    signum: a.signum() => a.signum();
                    copysign: a.copysign(b) => a.copysign(b);
                    floor: a.floor() => a.floor();
                    ceil: a.ceil() => a.ceil();
                    round: a.round() => a.round();
                    even: a.round_ties_even() => a.round_ties_even();
                    trunc: a.trunc() => a.trunc();
                    fract: a.fract() => a.fract();
                    // Rust may give either zero for a pair of zeros.
                    min: a.min(b) + 1.0 => a.min(b) + 1.0;
                    max: a.max(b) + 1.0 => a.max(b) + 1.0;
                    clamp: a.clamp(-1.0, 0.1) => a.clamp(-1.0, 0.1);
                    nan: a.is_nan() => u8::from(a.is_nan());
                    finite: a.is_finite() => u8::from(a.is_finite());
                    infinite: a.is_infinite() => u8::from(a.is_infinite());
                    positive: a.is_sign_positive() => u8::from(a.is_sign_positive());
                    bits: Expr::<$type>::from_bits(a.to_bits() >> 1) => $type::from_bits(a.to_bits() >> 1);
                }
            }

            #[test]
            fn remainders_and_powers() {
                use std::ops::Rem;
                approximate! { $type, |a, b| rem(b) rem_euclid(b) powf(b) exp_m1() }
            }

            #[test]
            fn roots_and_logarithms() {
                use std::ops::Div;
                approximate! { $type, |a, b|
                    div(b) recip() sqrt() cbrt() hypot(b) powi(-3)
                    exp() exp2() ln() log2() log10() ln_1p() log(3.0)
                }
            }

            #[test]
            fn trigonometry() {
                approximate! { $type, |a, b|
                    sin() cos() tan() asin() acos() atan() atan2(b) sinh() cosh() tanh()
                    asinh() acosh() atanh() to_degrees() to_radians()
                }
            }
        }
    )*};
}

floats!(f32 f64);

#[test]
fn many_captured_values_of_mixed_types_all_arrive() {
    let queue = queue();
    let terms: Vec<(i8, f32, u64)> = (0..20).map(|k| (-k, k.into(), 1 << (3 * k))).collect();
    let term = |x: Expr<u64>, &(a, b, c): &(i8, f32, u64)| {
        x * 3 + Expr::from(a).cast::<u64>() + Expr::from(b).cast::<u64>() + c
    };
    let found = safecl::range(0..5u64).map(|x| terms.iter().fold(x, term));
    let term = |x: u64, &(a, b, c): &(i8, f32, u64)| {
        [a as u64, b as u64, c].into_iter().fold(x.wrapping_mul(3), u64::wrapping_add)
    };
    let expected: Vec<_> = (0..5).map(|x| terms.iter().fold(x, term)).collect();
    assert_same(&queue, "terms", &found.collect(&queue).unwrap(), &expected);
}

#[test]
fn the_source_can_be_printed() {
    let chain = safecl::range(0..9).map(|n| n.cast::<f32>().sqrt());
    assert_eq!(chain.source().unwrap().matches("sqrt(").count(), 1);
}
