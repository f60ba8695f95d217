//! Division by a value that the host knows, which goes through its reciprocal.

use fastrand::Rng;
use safecl::{Buffer, Expr, Queue, compute::Integer};

use crate::support::queue;

/// Numbers whose low bits are the extremes of every type, and the neighbours of powers of two.
fn edges() -> Vec<u64> {
    let mut rng = Rng::with_seed(3);
    let powers = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63].map(|power| 1u64 << power);
    let near = powers.into_iter().flat_map(|power| [power - 1, power, power + 1]);
    let random = (0..12).map(|k| rng.u64(..) >> (5 * k));
    near.chain(random).flat_map(|bits| [bits, bits.wrapping_neg()]).collect()
}

/// Scrambles a quotient and a remainder into `hash`.
macro_rules! mix {
    ($hash:expr, $quotient:expr, $remainder:expr) => {
        ($hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ $quotient).wrapping_mul(0x2545_f491_4f6c_dd1d)
            ^ $remainder
    };
}

fn on_the_host(x: u64, d: u64) -> u64 {
    let mut hash = 0u64;
    macro_rules! each {
        ($($type:ty)*) => {$(
            let (x_, d_) = (x as $type, d as $type);
            let (q, r) = if d_ == 0 { (0, x_) } else { (x_.wrapping_div(d_), x_.wrapping_rem(d_)) };
            hash = mix!(hash, q as u64, r as u64);
        )*};
    }
    each!(u8 i8 u16 i16 u32 i32 u64 i64);
    hash
}

/// `divide` gets the dividends and a divisor, and writes what [`on_the_host`] gives.
fn check(divide: impl Fn(&Queue, &Buffer<u64>, u64, &mut Buffer<u64>)) {
    let queue = &queue();
    for d in edges() {
        // A reciprocal that is slightly wrong shows beside the largest multiples.
        let tops = [7, 8, 15, 16, 31, 32, 63, 64].map(|bits| u64::MAX >> (64 - bits));
        let multiples = tops.map(|top| top - top.checked_rem(d & top).unwrap_or(0));
        let beside =
            multiples.into_iter().flat_map(|m| [m, m.wrapping_sub(1), !m, m.wrapping_neg()]);
        let dividends = Vec::from_iter(edges().into_iter().chain(beside));
        let mut found = Buffer::zeroed(queue, dividends.len()).unwrap();
        divide(queue, &Buffer::from_slice(queue, &dividends).unwrap(), d, &mut found);
        for (&x, found) in dividends.iter().zip(found.to_vec(queue).unwrap()) {
            assert_eq!(found, on_the_host(x, d), "for {x:#x} and {d:#x}");
        }
    }
}

#[test]
fn by_a_captured_value() {
    fn step<T: Integer>(hash: Expr<u64>, x: Expr<u64>, d: u64) -> Expr<u64> {
        let (x, d) = (x.cast::<T>(), Expr::from(d).cast::<T>());
        mix!(hash, (x / d).cast::<u64>(), (x % d).cast::<u64>())
    }
    check(|queue, x, d, found| {
        let steps = [
            step::<u8>,
            step::<i8>,
            step::<u16>,
            step::<i16>,
            step::<u32>,
            step::<i32>,
            step::<u64>,
            step::<i64>,
        ];
        let hashes = x.iter().map(|x| steps.iter().fold(0.into(), |hash, step| step(hash, x, d)));
        assert!(hashes.source().unwrap().contains("remainder_long("));
        hashes.collect_into(queue, found).unwrap();
    });
}

#[cfg(feature = "kernels")]
mod in_ordinary_syntax {
    use safecl::compute::{Item, Out, Scalar};

    use super::check;

    #[safecl::device]
    fn step<T: Scalar>(hash: u64, x: u64, d: u64) -> u64 {
        let (x, d) = (x.cast::<T>(), d.cast::<T>());
        let hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (x / d).cast::<u64>();
        hash.wrapping_mul(0x2545_f491_4f6c_dd1d) ^ (x % d).cast::<u64>()
    }

    #[safecl::device]
    fn all_types(x: u64, d: u64) -> u64 {
        let hash = step::<i16>(step::<u16>(step::<i8>(step::<u8>(0, x, d), x, d), x, d), x, d);
        step::<i64>(step::<u64>(step::<i32>(step::<u32>(hash, x, d), x, d), x, d), x, d)
    }

    #[safecl::kernel]
    fn divide(item: Item, out: Out<u64>, x: &[u64], d: u64) {
        out.set(all_types(x[item.index()], d));
    }

    #[test]
    fn by_a_value_that_a_closure_captured() {
        check(|queue, x, d, found| {
            let hashes = x.iter().map(safecl::closure!(|x| all_types(x, d)));
            assert!(hashes.source().unwrap().contains("remainder_long("));
            hashes.collect_into(queue, found).unwrap();
        });
    }

    #[test]
    fn by_the_argument_of_a_kernel() {
        assert!(divide::source(&super::queue()).unwrap().contains("remainder_long("));
        check(|queue, x, d, found| divide(queue, x.len(), found, x, d).unwrap());
    }
}
