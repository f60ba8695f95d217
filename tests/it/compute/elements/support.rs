use std::fmt::Debug;

use fastrand::Rng;
use safecl::{Buffer, Element, Float3, Queue};

safecl::element_struct! {
    #[derive(Debug, PartialEq)]
    pub struct Label {
        pub rank: i16,
        pub kind: u8,
        pub charge: i8,
    }

    #[derive(Debug, PartialEq)]
    pub struct Particle {
        pub position: Float3,
        pub labels: [Label; 2],
        pub id: u32,
        pub mass: f32,
    }

    /// Its numbers straddle the words that hold them.
    #[derive(Debug, PartialEq)]
    #[repr(packed)]
    pub struct Packed {
        pub tag: u8,
        pub wide: i64,
        pub short: u16,
        pub last: i8,
    }
}

/// A whole number, so that sums are the same however they are grouped.
pub fn whole(rng: &mut Rng) -> f32 {
    rng.i8(-9..=9).into()
}

pub fn point(rng: &mut Rng) -> Float3 {
    Float3::new([(); 3].map(|()| whole(rng)))
}

pub fn particle(rng: &mut Rng) -> Particle {
    let labels =
        [(); 2].map(|()| Label { rank: rng.i16(..), kind: rng.u8(..4), charge: rng.i8(..) });
    Particle { position: point(rng), labels, id: rng.u32(..), mass: whole(rng) }
}

pub fn packed(rng: &mut Rng) -> Packed {
    Packed { tag: rng.u8(..), wide: rng.i64(..), short: rng.u16(..), last: rng.i8(..) }
}

/// `len` values between others, on the host and on the device.
pub struct Data<T> {
    all: Vec<T>,
    buffer: Buffer<T>,
    range: std::ops::Range<usize>,
}

impl<T: Element + PartialEq + Debug> Data<T> {
    pub fn new(queue: &Queue, rng: &mut Rng, len: usize, draw: impl Fn(&mut Rng) -> T) -> Self {
        let margin = rng.choice([0, 1, 3, 16]).unwrap();
        let all: Vec<T> = (0..len + 2 * margin).map(|_| draw(rng)).collect();
        Self { buffer: Buffer::from_slice(queue, &all).unwrap(), all, range: margin..margin + len }
    }

    pub fn host(&self) -> &[T] {
        &self.all[self.range.clone()]
    }

    pub fn view(&self) -> safecl::View<'_, T> {
        self.buffer.slice(self.range.clone()).unwrap()
    }

    /// Changes both copies, and compares them and the values around them.
    #[track_caller]
    pub fn change<R>(
        &mut self,
        queue: &Queue,
        on_device: impl FnOnce(&mut safecl::ViewMut<'_, T>) -> safecl::Result<R>,
        on_host: impl FnOnce(&mut [T]),
    ) {
        on_device(&mut self.buffer.slice_mut(self.range.clone()).unwrap()).unwrap();
        on_host(&mut self.all[self.range.clone()]);
        assert_holds(queue, &self.buffer, self.all.iter().copied());
    }
}

#[track_caller]
pub fn assert_holds<T: Element + PartialEq + Debug>(
    queue: &Queue,
    found: &Buffer<T>,
    expected: impl IntoIterator<Item = T>,
) {
    let (found, expected) = (found.to_vec(queue).unwrap(), Vec::from_iter(expected));
    let (strategy, len) = (queue.strategy(), expected.len());
    assert_eq!(found.len(), len, "{strategy:?}");
    if let Some(i) = (0..len).find(|&i| found[i] != expected[i]) {
        panic!("{strategy:?}, at {i} of {len}: {:?}, not {:?}", found[i], expected[i]);
    }
}
