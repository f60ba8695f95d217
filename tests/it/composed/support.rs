use std::{cmp::Ordering, fmt::Debug};

use fastrand::Rng;
use safecl::{Buffer, Queue, View, ViewMut, compute::Number};

pub use crate::algorithm::support::{Sample, assert_same, cramped_queues, queues};
use crate::support::is_simulator;

/// One queue, with the device's best strategy.
pub fn best() -> Vec<Queue> {
    vec![crate::support::queue()]
}

/// Every strategy and some small groups, for the algorithms that have kernels of their own.
pub fn every_shape() -> Vec<Queue> {
    queues().into_iter().chain(cramped_queues().into_iter().take(2)).collect()
}

/// Calls `check` for each queue and many lengths: around the tiles, and random ones.
pub fn for_each_len(queues: Vec<Queue>, mut check: impl FnMut(&Queue, &mut Rng, usize)) {
    let mut rng = Rng::with_seed(11);
    let mut lengths = vec![0, 1, 5, 130, 1025];
    if !is_simulator() {
        let around = [128, 896, 1920, 2048, 4096, 8192].into_iter().flat_map(|n| n - 1..=n + 1);
        lengths.extend(around.chain([2, 3, 4, 33, 300, 65_537, 90_001]));
        lengths.extend((0..6).map(|_| rng.usize(..20_000)));
    }
    for queue in &queues {
        lengths.iter().for_each(|&len| check(queue, &mut rng, len));
    }
}

/// `len` values in runs, which are all short, or all long, or one.
pub fn in_runs<T: Copy>(rng: &mut Rng, len: usize, draw: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mean = rng.choice([1, 2, 5, 300, 10_000]).unwrap();
    let mut value = draw(rng);
    let next = |_| {
        if rng.usize(..mean) == 0 {
            value = draw(rng);
        }
        value
    };
    (0..len).map(next).collect()
}

/// Values on the device at a random offset, between others that must not change.
pub struct Placed<T> {
    buffer: Buffer<T>,
    margin: usize,
}

impl<T: Sample> Placed<T> {
    pub fn new(queue: &Queue, rng: &mut Rng, values: &[T]) -> Self {
        let margin = vec![T::default(); rng.choice([0, 1, 3, 16]).unwrap()];
        let buffer = Buffer::from_slice(queue, &[&margin, values, &margin].concat()).unwrap();
        Self { buffer, margin: margin.len() }
    }

    pub fn view(&self) -> View<'_, T> {
        self.buffer.slice(self.margin..self.buffer.len() - self.margin).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.buffer.slice_mut(self.margin..self.buffer.len() - self.margin).unwrap()
    }

    #[track_caller]
    pub fn assert_holds(&self, queue: &Queue, what: &str, expected: &[T]) {
        let margin = vec![T::default(); self.margin];
        assert_same(queue, what, &self.buffer, &[&margin, expected, &margin].concat());
    }
}

#[track_caller]
pub fn assert_gives<T: Sample>(
    queue: &Queue,
    what: &str,
    found: safecl::Result<Buffer<T>>,
    expected: impl IntoIterator<Item = T>,
) {
    assert_same(queue, what, &found.unwrap(), &expected.into_iter().collect::<Vec<_>>());
}

/// A type with the order of `sort`.
pub trait Sorted: Sample + Number + Debug {
    fn order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap()
    }

    /// Sorted values, with repeats and extremes.
    fn sorted(rng: &mut Rng, len: usize) -> Vec<Self> {
        let mut values = in_runs(rng, len, Self::any);
        values.sort_by(Self::order);
        values
    }
}

impl Sorted for u8 {}
impl Sorted for i16 {}
impl Sorted for i32 {}
impl Sorted for u64 {}
impl Sorted for f32 {
    fn order(&self, other: &Self) -> Ordering {
        self.total_cmp(other)
    }
}
