use std::fmt::Debug;

use fastrand::Rng;
use safecl::{Buffer, Capabilities, Expr, Queue, Strategy, compute::Number};

use crate::support::{device, is_simulator, lacks, queue};

/// A queue for each strategy that the device supports, the best first.
pub fn queues() -> Vec<Queue> {
    let strategies = Strategy::supported(&device()).into_iter();
    let with = |strategy| {
        let queue = queue();
        queue.set_strategy(strategy).unwrap();
        queue
    };
    strategies.map(with).collect()
}

/// Queues that act as if the device's largest group were small or odd.
pub fn cramped_queues() -> Vec<Queue> {
    let mut cramped = Vec::new();
    for (strategy, limit) in [
        (Strategy::Portable, 1),
        (Strategy::Portable, 12),
        (Strategy::Portable, 64),
        (Strategy::Gpu, 40),
    ] {
        let queue = queue();
        if Strategy::supported(queue.device()).contains(&strategy) {
            queue.set_strategy(strategy).unwrap();
            queue.limit_group_size(limit).unwrap();
            cramped.push(queue);
        }
    }
    cramped
}

/// The queues to test `T` on. Strategies differ by the size of a type only, so the device's best
/// one gets all types and the others one of each size.
pub fn queues_for<T: Sample>() -> Vec<Queue> {
    let mut queues = queues();
    if !["u8", "i16", "f32", "u64"].contains(&std::any::type_name::<T>()) {
        queues.truncate(1);
    }
    queues.retain(|_| is_supported::<T>());
    queues
}

pub fn is_supported<T: Sample>() -> bool {
    std::any::type_name::<T>() != "f64" || !lacks(Capabilities::FP64)
}

/// Lengths on both sides of each run, strip, tile and share.
fn lengths(queue: &Queue) -> Vec<usize> {
    if is_simulator() {
        return vec![0, 1, 17, 191, 1024, 2049];
    }
    // Tiles are small under this strategy, and so is the longest input that llvmpipe takes.
    let longest = if queue.strategy() == Strategy::Portable { 16 } else { 18 };
    let powers = (0..=longest).flat_map(|k| [(1 << k) - 1, 1 << k, (1 << k) + 1]);
    powers.chain([95, 96, 97, 191, 192, 193, 24_581]).collect()
}

/// Calls `check` with a view of each length, at aligned and odd offsets, and with its contents.
pub fn for_each_view<T: Sample>(
    queue: &Queue,
    draw: impl Fn(&mut Rng) -> T,
    mut check: impl FnMut(safecl::View<'_, T>, &[T]),
) {
    let lengths = lengths(queue);
    let mut rng = Rng::with_seed(7);
    let room = lengths.iter().max().unwrap() + 16;
    let host: Vec<T> = (0..room).map(|_| draw(&mut rng)).collect();
    let buffer = Buffer::from_slice(queue, &host).unwrap();
    for len in lengths {
        let offsets = [0, rng.usize(1..16)];
        let offsets = if is_simulator() { &offsets[len % 2..][..1] } else { &offsets };
        for &offset in offsets {
            let range = offset..offset + len;
            check(buffer.slice(range.clone()).unwrap(), &host[range]);
        }
    }
}

/// Compares bits, except that all NaNs are alike.
#[track_caller]
pub fn assert_same<T: Sample>(queue: &Queue, what: &str, found: &Buffer<T>, expected: &[T]) {
    let found = found.to_vec(queue).unwrap();
    let (name, strategy, len) = (std::any::type_name::<T>(), queue.strategy(), expected.len());
    assert_eq!(found.len(), len, "{what} of {name}, {strategy:?}");
    if let Some(i) = (0..len).find(|&i| !found[i].same(expected[i])) {
        let (found, expected) = (found[i], expected[i]);
        panic!("{what} of {len} {name}, {strategy:?}: {found:?} at {i}, not {expected:?}");
    }
}

/// A number type, with what tests need to make and check values of it.
pub trait Sample: Number + PartialOrd + Debug {
    fn extremes() -> Vec<Self>;
    /// A value whose sums are the same however they are grouped.
    fn summand(rng: &mut Rng) -> Self;
    fn ordinary(rng: &mut Rng) -> Self;
    fn plus(self, other: Self) -> Self;
    fn smaller(self, other: Self) -> Self;
    fn larger(self, other: Self) -> Self;
    fn same(self, other: Self) -> bool;

    /// Any value, and now and then an extreme one.
    fn any(rng: &mut Rng) -> Self {
        match rng.u8(..16) {
            0 => rng.choice(Self::extremes()).unwrap(),
            _ => Self::ordinary(rng),
        }
    }
}

macro_rules! integer_samples {
    ($($type:ident)*) => {$(
        impl Sample for $type {
            fn extremes() -> Vec<Self> {
                let bits = Self::BITS as Self;
                vec![0, 1, 2, 7, bits - 1, bits, !0, !1, Self::MIN, Self::MIN + 1, Self::MAX]
            }
            fn summand(rng: &mut Rng) -> Self {
                rng.$type(..)
            }
            fn ordinary(rng: &mut Rng) -> Self {
                rng.$type(..) >> rng.u32(..Self::BITS).saturating_sub(Self::BITS / 2)
            }
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            fn smaller(self, other: Self) -> Self {
                self.min(other)
            }
            fn larger(self, other: Self) -> Self {
                self.max(other)
            }
            fn same(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}

macro_rules! float_samples {
    ($($type:ident)*) => {$(
        impl Sample for $type {
            fn extremes() -> Vec<Self> {
                let edges = [7, 8, 15, 16, 31, 32, 63, 64].map(|k| Self::powi(2.0, k));
                let others = [0.0, 0.5, 1.0, 1.5, 2.5, Self::MAX, Self::INFINITY, Self::NAN];
                let below = edges.map(Self::next_down);
                [edges, below, others].concat().into_iter().flat_map(|x| [x, -x]).collect()
            }
            fn summand(rng: &mut Rng) -> Self {
                rng.i8(-9..=9).into()
            }
            fn ordinary(rng: &mut Rng) -> Self {
                (rng.$type() - 0.5) * Self::powi(2.0, rng.i32(-4..12))
            }
            fn plus(self, other: Self) -> Self {
                self + other
            }
            fn smaller(self, other: Self) -> Self {
                self.min(other)
            }
            fn larger(self, other: Self) -> Self {
                self.max(other)
            }
            fn same(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || self.is_nan() && other.is_nan()
            }
        }
    )*};
}

integer_samples!(i8 i16 i32 i64 u8 u16 u32 u64);
float_samples!(f32 f64);

/// Makes a module with one test for each number type.
macro_rules! for_each_type {
    ($check:ident) => {
        for_each_type!($check: i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);
    };
    ($check:ident: $($type:ident)*) => {
        mod $check {
            $(#[test]
            fn $type() {
                super::$check::<$type>();
            })*
        }
    };
}
pub(crate) use for_each_type;

/// The map `x * self.0 + self.1`. Composing such maps is associative, but not commutative.
pub type Affine<T> = (T, T);

pub fn compose(f: Affine<Expr<u32>>, g: Affine<Expr<u32>>) -> Affine<Expr<u32>> {
    (f.0 * g.0, f.1 * g.0 + g.1)
}

pub fn compose_on_host(f: Affine<u32>, g: Affine<u32>) -> Affine<u32> {
    (f.0.wrapping_mul(g.0), f.1.wrapping_mul(g.0).wrapping_add(g.1))
}

pub fn running<T: Copy>(items: impl IntoIterator<Item = T>, f: impl Fn(T, T) -> T) -> Vec<T> {
    let mut total = None;
    let step = |item| {
        let next = total.map_or(item, |total| f(total, item));
        *total.insert(next)
    };
    items.into_iter().map(step).collect()
}
