//! The maths methods are as exact as OpenCL requires, over the whole range of each type.
//!
//! On PoCL they are the crate's own routines.

use fastrand::Rng;
use safecl::Buffer;

use crate::{
    compute::support::{Sample, is_supported},
    support::{device, queue, skip},
};

/// Rust's own inverse hyperbolic functions lose digits, and overflow.
fn asinh(x: f64) -> f64 {
    match x.abs() {
        a if a > 1e100 => (a.ln() + 2f64.ln()).copysign(x),
        a => (a + a * a / (1.0 + a.hypot(1.0))).ln_1p().copysign(x),
    }
}

fn acosh(x: f64) -> f64 {
    match x - 1.0 {
        ..0.0 => f64::NAN,
        1e100.. => x.ln() + 2f64.ln(),
        t => (t + (t * (t + 2.0)).sqrt()).ln_1p(),
    }
}

fn atanh(x: f64) -> f64 {
    (0.5 * (2.0 * x.abs() / (1.0 - x.abs())).ln_1p()).copysign(x)
}

/// Where results overflow, vanish or cancel.
const HARD: [f64; 11] = [
    88.7,
    89.4,
    103.0,
    709.7,
    710.4,
    745.0,
    1e-44,
    1e-323,
    7.729_179e28,
    std::f64::consts::PI,
    0.499_999_999_999_999_94,
];

fn has_own_routines() -> bool {
    let is_pocl =
        device().platform().name() == "Portable Computing Language" && !cfg!(target_arch = "x86");
    if !is_pocl {
        skip("the driver's routines are used, and `expressions` tries those");
    }
    is_pocl
}

/// No `f64` is nearer to a multiple of a right angle. The C library's cosine of it is 8 units out.
#[test]
fn the_hardest_angle_and_exact_results() {
    if has_own_routines() && is_supported::<f64>() {
        let queue = &queue();
        let x = Buffer::from_slice(queue, &[5.319_372_648_326_541e255f64, 1000.0, 3.0]).unwrap();
        let results = x.iter().map(|x| [x.cos(), x.log10(), x.cbrt(), x.powf(x)]);
        let results = results.collect(queue).unwrap().to_vec(queue).unwrap();
        assert!((results[0][0] / -4.687_165_924_254_628e-19 - 1.0).abs() <= 2.0 * f64::EPSILON);
        assert_eq!([results[1][1], results[1][2], results[2][3]], [3.0, 10.0, 27.0]);
    }
}

macro_rules! tests {
    ($($type:ident)*) => {$(
        #[test]
        fn $type() {
            if !has_own_routines() || !is_supported::<$type>() {
                return;
            }
            let (queue, mut rng) = (&queue(), Rng::with_seed(9));
            let hard = HARD.iter().flat_map(|&x| [x as $type, -x as $type]);
            let edges = Vec::from_iter($type::extremes().into_iter().chain(hard));
            let mut pairs = Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))));
            let mut draw = || match (rng.u8(..5), rng.f64() - 0.5) {
                (0, _) => $type::from_bits(rng.u64(..) as _),
                (1, x) => (8.0 * x) as $type,
                (2, x) => (1.5 * x * f64::from($type::MAX_EXP)) as $type,
                (3, x) => (1.0 + x * 0.5f64.powi(rng.i32(0..30))) as $type,
                (_, x) => (x * 2f64.powi(rng.i32(-40..128))) as $type,
            };
            pairs.extend((0..20_000).map(|_| (draw(), draw())));
            let (a, b): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
            let [a, b] = [a, b].map(|host| Buffer::from_slice(queue, &host).unwrap());

            tests! { @check $type, queue, pairs, a.iter().zip(&b), |x, y|
                round() 0.0; cbrt() 2.0; exp() 3.0; exp2() 3.0; exp_m1() 3.0; ln() 3.0; log2() 3.0;
                log10() 3.0; ln_1p() 2.0; sin() 4.0; cos() 4.0; tan() 5.0; asin() 4.0; acos() 4.0;
                atan() 5.0; sinh() 4.0; cosh() 4.0; tanh() 5.0; asinh() 4.0, asinh; acosh() 4.0, acosh;
                atanh() 5.0, atanh; powf(y) 16.0; hypot(y) 4.0; atan2(y) 6.0;
            }
            // This one has a branch, which would keep the others from being vectorised.
            tests! { @check $type, queue, pairs, a.iter().zip(&b), |x, y| rem(y) 0.0; }
        }
    )*};
    (@check $type:ident, $queue:ident, $pairs:ident, $chain:expr, |$x:ident, $y:ident|
        $($method:ident($($other:ident)?) $ulps:literal $(, $exact:ident)?;)+) => {
        let results = $chain.map(|($x, $y)| nested!($({ $x.$method($($other)?) })+));
        let nested!($($method)+) = results.collect($queue).unwrap();
        $(for (found, &(a, b)) in $method.to_vec($queue).unwrap().into_iter().zip(&$pairs) {
            #[allow(unused_variables)]
            let ($x, $y) = (f64::from(a), f64::from(b));
            let exact = [$x.$method($($other)?) $(, super::$exact($x))?].into_iter().last().unwrap() as $type;
            let ulp = exact.abs() - exact.abs().next_down();
            let is_near = exact.is_finite()
                && found.is_sign_negative() == exact.is_sign_negative()
                && (found - exact).abs() <= $ulps * ulp;
            let name = stringify!($method);
            assert!(found.same(exact) || is_near, "{name} of {a:e} and {b:e} is {found:e}, not {exact:e}");
        })+
    };
}

mod within_their_bounds {
    use std::ops::Rem;

    use super::{Buffer, HARD, Rng, Sample, has_own_routines, is_supported, queue};

    tests!(f32 f64);
}
