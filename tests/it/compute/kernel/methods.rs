//! The methods of numbers, vectors, options and arrays against those of the host.

use safecl::{
    Buffer, Float3, Float4, Int2,
    compute::{Item, Out, Real},
};

use super::language::assert_agrees;
use crate::support::queue;

#[safecl::device]
#[rustfmt::skip]
fn integers(seed: u32) -> [i64; 44] {
    let (u, small) = (seed.wrapping_mul(0x9e37_79b9) | 1 << (seed % 32), seed % 7 + 1);
    let (i, byte) = (u as i32, (seed * 32) as i8);
    let (array, maybe) = ([seed, 2, 3, 4, 5], (seed > 9).then_some(small));
    let lanes: [i32; 2] = Int2::from([i >> 8, 3]).max(Int2::splat(-9)).min(Int2::new([99, 9])).into();
    [
        i.min(5).into(), i.max(5).into(), i.clamp(-9, 1 << 30).into(), i.rem_euclid(7).into(),
        i.div_euclid(-7).into(), (i >> 1).abs().into(), i.signum().into(),
        i.wrapping_add(i).into(), byte.wrapping_sub(100).into(), i.wrapping_mul(i).into(),
        byte.saturating_add(100).into(), u.saturating_sub(1 << 31).into(), i.abs_diff(-5).into(),
        small.pow(3).into(), i.count_ones().into(), byte.count_zeros().into(),
        byte.leading_zeros().into(), byte.trailing_zeros().into(), u.rotate_left(seed).into(),
        byte.rotate_right(seed).into(), byte.wrapping_div(-1).into(), byte.wrapping_rem(-1).into(),
        byte.wrapping_neg().into(), byte.wrapping_abs().into(), u.wrapping_pow(small).into(),
        byte.wrapping_shl(seed).into(), i.wrapping_shr(seed + 20).into(), byte.unsigned_abs().into(),
        u.ilog2().into(), i.swap_bytes().into(), (u as u16).reverse_bits().into(),
        u.div_ceil(small).into(), seed.is_multiple_of(small - 1).into(), seed.is_power_of_two().into(),
        maybe.is_some().into(), maybe.is_none().into(), maybe.is_some_and(|x| x > 3).into(),
        maybe.map_or(9, |x| x + 1).into(), array.get(small as usize).copied().unwrap_or(0).into(),
        (3..=9).contains(&seed).into(), array.is_empty().into(),
        array.map(|x| x * small).into_iter().sum::<u32>().into(),
        (small..seed).clone().len() as i64, (lanes[0] + lanes[1]).into(),
    ]
}

#[test]
fn exact_methods_agree_with_the_host() {
    assert_agrees!(integers, [i64; 44], [queue()]);
}

#[safecl::device]
#[rustfmt::skip]
fn overflows(seed: u32) -> [i64; 16] {
    let (byte, step) = ([0u8, 1, 128, 255][seed as usize % 4], [-128i8, -2, -1, 0, 1, 127][seed as usize / 4]);
    let (index, offset) = (usize::from(byte), isize::from(step));
    let (signed, long) = (byte as i8, u64::from(byte) << 56);
    [
        byte.wrapping_add_signed(step).into(), byte.wrapping_sub_signed(step).into(),
        step.wrapping_add_unsigned(byte).into(), step.wrapping_sub_unsigned(byte).into(),
        byte.saturating_add_signed(step).into(), index.saturating_add_signed(offset) as i64,
        byte.checked_add_signed(step).map_or(999, |x| x.into()),
        long.checked_add_signed(i64::from(step) << 56).map_or(999, |x| x as i64),
        byte.checked_add(step as u8).map_or(999, |x| x.into()),
        byte.checked_sub(step as u8).map_or(999, |x| x.into()),
        signed.checked_add(step).map_or(999, |x| x.into()),
        i8::checked_sub(signed, step).map_or(999, |x| x.into()),
        if let Some(left) = index.checked_sub(2) { left as i64 } else { -1 },
        index.checked_add_signed(offset).unwrap_or(999) as i64,
        PRIMES.get(index.wrapping_add_signed(offset)).copied().unwrap_or(0),
        (byte.checked_sub(2) == byte.checked_sub(3)).into(),
    ]
}

const PRIMES: [i64; 3] = [2, 3, 5];

#[test]
fn steps_past_the_ends_of_a_type_agree_with_the_host() {
    assert_agrees!(overflows, [i64; 16], [queue()]);
}

#[test]
fn steps_from_an_index_find_only_the_neighbours_that_exist() {
    #[safecl::device]
    fn neighbours(values: &[u32], index: usize, step: isize) -> u32 {
        let left = index.checked_sub(1).map_or(0, |left| values[left]);
        let far = values.get(index.wrapping_add_signed(step)).copied().unwrap_or(0);
        left + 1000 * far
    }

    #[safecl::kernel]
    fn run(item: Item, values: &[u32], step: isize, out: Out<u32>) {
        out.set(neighbours(values, item.index(), step));
    }

    let (queue, values) = (queue(), Vec::from_iter(1..=301));
    let input = Buffer::from_slice(&queue, &values).unwrap();
    let mut out = Buffer::zeroed(&queue, values.len()).unwrap();
    for step in [isize::MIN, -300, -3, 0, 3, isize::MAX] {
        run(&queue, values.len(), &input, step, &mut out).unwrap();
        let expected = Vec::from_iter((0..values.len()).map(|i| neighbours(&values, i, step)));
        assert_eq!(out.to_vec(&queue).unwrap(), expected, "for {step}");
    }
}

#[safecl::device]
#[rustfmt::skip]
fn floats(x: f32) -> [f32; 56] {
    let (positive, unit) = (x.abs() + 1.0, x / 8.0);
    let (a, b) = (Float3::new([x, 1.0, 2.0]), Float3::new([3.0, unit, -1.0]));
    let four = (-Float4::new([x, 1.0, -2.0, 3.0])).abs().mul_add(Float4::splat(x), Float4::default());
    [
        x.min(1.0), x.max(1.0), x.clamp(-1.0, 2.0), x.rem_euclid(2.0), x.div_euclid(2.0), x.signum(),
        x.floor(), x.ceil(), x.round(), x.round_ties_even(), x.trunc(), x.fract(), positive.sqrt(),
        x.cbrt(), x.exp(), x.exp2(), x.exp_m1(), positive.ln(), positive.log2(), positive.log10(),
        positive.ln_1p(), positive.log(3.0), x.sin(), x.cos(), unit.tan(), x.sin_cos().1, unit.asin(),
        unit.acos(), x.atan(), x.atan2(2.0), x.sinh(), x.cosh(), x.tanh(), x.asinh(), positive.acosh(),
        unit.atanh(), positive.powf(x), positive.powi(-3), x.hypot(2.0), 2f32.copysign(x),
        x.mul_add(x, 1.0), positive.recip(), x.to_degrees(), x.to_radians(), positive.rsqrt(),
        f32::from(x.sqrt().is_nan()), f32::from(x.recip().is_infinite()), f32::from(x.is_finite()),
        f32::from(x.is_sign_negative()), f32::from(x.is_sign_positive()),
        f32::from_bits(x.to_bits() ^ 1 << 31), a.dot(b), a.cross(b).z(), a.length(),
        (2.0 / b.normalize().x()) % 1.5, four.w() + four.x(),
    ]
}

#[test]
fn methods_of_floats_are_close_to_the_hosts() {
    #[safecl::kernel]
    fn run(item: Item, out: Out<[f32; 56]>) {
        out.set(floats(item.index() as f32 * 1.25 - 5.0));
    }

    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 9).unwrap();
    run(&queue, 9, &mut out).unwrap();
    for (i, found) in out.to_vec(&queue).unwrap().into_iter().enumerate() {
        let x = i as f32 * 1.25 - 5.0;
        for (method, (found, expected)) in found.into_iter().zip(floats(x)).enumerate() {
            let is_close = (found - expected).abs() <= 1e-4 * expected.abs().max(1.0);
            assert!(is_close, "method {method} of {x}: {found}, and not {expected}");
        }
    }
}
