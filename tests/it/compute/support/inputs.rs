use fastrand::Rng;
use safecl::{Buffer, Expr, Queue, Strategy, View, ViewMut};

use super::{queues::is_exhaustive, sample::Sample};
use crate::support::is_simulator;

/// Lengths on both sides of each run, strip, tile and share.
fn lengths(queue: &Queue) -> Vec<usize> {
    if is_simulator() {
        return vec![0, 1, 17, 191, 1024, 2049];
    } else if !is_exhaustive() {
        return vec![0, 1, 2, 17, 191, 1023, 1024, 2049, 24_581, 65_537];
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

/// Calls `check` for each queue and many lengths: around the tiles, and random ones.
pub fn for_each_len(queues: Vec<Queue>, mut check: impl FnMut(&Queue, &mut Rng, usize)) {
    let mut rng = Rng::with_seed(11);
    let mut lengths = vec![0, 1, 5, 130, 1025];
    if !is_simulator() && !is_exhaustive() {
        lengths.extend([2, 4096, 8193, 65_537]);
    } else if !is_simulator() {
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

/// `len` keys, of which a few are outside `0..count`. They are even, or in runs, or mostly small.
pub fn skewed_keys(rng: &mut Rng, len: usize, count: usize) -> Vec<i32> {
    let even = |rng: &mut Rng| rng.i32(-1..=count as i32);
    let small = |rng: &mut Rng| (count as f32 + 2.0).powf(rng.f32()) as i32 - 1;
    match rng.u8(..3) {
        0 => (0..len).map(|_| even(rng)).collect(),
        1 => in_runs(rng, len, even),
        _ => (0..len).map(|_| small(rng)).collect(),
    }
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
