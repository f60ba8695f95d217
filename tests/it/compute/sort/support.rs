use std::{any::type_name, cmp::Ordering};

use fastrand::Rng;
use safecl::{Buffer, Element, Queue, Strategy, compute::Number};

use crate::support::is_simulator;

#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Ascending,
    Descending,
}

pub const DIRECTIONS: [Direction; 2] = [Direction::Ascending, Direction::Descending];

impl Direction {
    pub fn apply(self, ordering: Ordering) -> Ordering {
        match self {
            Self::Ascending => ordering,
            Self::Descending => ordering.reverse(),
        }
    }
}

pub trait Key: Number {
    fn order(&self, other: &Self) -> Ordering;

    fn with_bits(bits: u64) -> Self {
        bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<Self>()])
    }

    /// Any bits, NaNs and subnormals among them, and now and then a value at an edge.
    fn any(rng: &mut Rng) -> Self {
        let sign = 1u64 << (8 * size_of::<Self>() - 1);
        let infinity = match size_of::<Self>() {
            4 => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        };
        let edge = rng.choice([0, 1, sign - 1, infinity, infinity + 1]).unwrap();
        Self::with_bits(match rng.u8(..16) {
            0 => edge,
            1 => edge | sign,
            _ => rng.u64(..),
        })
    }
}

macro_rules! keys {
    ($order:ident: $($type:ty),*) => {$(
        impl Key for $type {
            fn order(&self, other: &Self) -> Ordering {
                self.$order(other)
            }
        }
    )*};
}

keys!(cmp: i8, i16, i32, i64, u8, u16, u32, u64);
keys!(total_cmp: f32, f64);

pub fn random_keys<K: Key>(len: usize) -> Vec<K> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| K::any(&mut rng)).collect()
}

/// A length that takes several tiles or chunks on `queue`.
pub fn long(queue: &Queue) -> usize {
    match (is_simulator(), queue.strategy()) {
        (true, _) => 4_500,
        (false, Strategy::Portable) => 20_011,
        (false, _) => 100_003,
    }
}

/// Runs `sort` on a view at an odd offset, and returns its contents if all around it is intact.
pub fn in_view<T: Element>(
    queue: &Queue,
    contents: &[T],
    sort: impl FnOnce(safecl::ViewMut<'_, T>),
) -> Vec<T> {
    let mut margin = vec![T::zeroed(); 1 + (contents.len() + size_of::<T>()) % 7];
    bytemuck::cast_slice_mut::<T, u8>(&mut margin).fill(0xa5);
    let inside = margin.len()..margin.len() + contents.len();
    let mut buffer = Buffer::from_slice(queue, &[&margin, contents, &margin].concat()).unwrap();
    sort(buffer.slice_mut(inside.clone()).unwrap());
    let all = buffer.to_vec(queue).unwrap();
    assert_bits(queue, &all[..inside.start], &margin, "what is before the view");
    assert_bits(queue, &all[inside.end..], &margin, "what is after the view");
    all[inside].to_vec()
}

#[track_caller]
pub fn assert_bits<T: Element>(queue: &Queue, found: &[T], expected: &[T], what: &str) {
    let (name, strategy, len) = (type_name::<T>(), queue.strategy(), expected.len());
    assert_eq!(found.len(), len);
    let pairs = found.iter().map(bytemuck::bytes_of).zip(expected.iter().map(bytemuck::bytes_of));
    if let Some((i, (found, expected))) = pairs.enumerate().find(|(_, (a, b))| a != b) {
        panic!("{what}, {len} of {name}, {strategy:?}: {found:x?} at {i}, not {expected:x?}");
    }
}

#[track_caller]
pub fn check_keys<K: Key>(queue: &Queue, keys: &[K], direction: Direction) {
    let found = in_view(queue, keys, |mut view| match direction {
        Direction::Ascending => view.sort(queue).unwrap(),
        Direction::Descending => view.sort_descending(queue).unwrap(),
    });
    let mut expected = keys.to_vec();
    expected.sort_by(|a, b| direction.apply(a.order(b)));
    assert_bits(queue, &found, &expected, &format!("{direction:?} keys"));
}

/// Gives each key a random value, so that any break of stability shows.
#[track_caller]
pub fn check_pairs<K: Key, V: Element>(queue: &Queue, keys: &[K], direction: Direction) {
    let mut values = vec![V::zeroed(); keys.len()];
    Rng::with_seed(3).fill(bytemuck::cast_slice_mut(&mut values));
    let mut found_values = Vec::new();
    let found_keys = in_view(queue, keys, |mut keys| {
        found_values = in_view(queue, &values, |mut values| match direction {
            Direction::Ascending => keys.sort_with_values(queue, &mut values).unwrap(),
            Direction::Descending => keys.sort_with_values_descending(queue, &mut values).unwrap(),
        });
    });

    let mut pairs: Vec<_> = keys.iter().copied().zip(values).collect();
    pairs.sort_by(|a, b| direction.apply(a.0.order(&b.0)));
    let (keys, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    assert_bits(queue, &found_keys, &keys, &format!("{direction:?} keys of pairs"));
    assert_bits(queue, &found_values, &values, &format!("{direction:?} values"));
}
