//! The inputs of `benches/peers/boost_algorithms.cpp`, and the ways to time and check a cell.

use std::fmt::Debug;

use safecl::{Buffer, Element, Result, View, ViewMut};

use crate::{
    case::{Case, Measured},
    support::random_values,
};

pub type Cell = fn(&Case) -> Result<Measured>;

/// The offset of a view, in elements.
pub const VIEW: usize = 3;

/// Any values.
pub fn bits(case: &Case) -> Vec<u32> {
    case.random(1, |bits| bits as u32)
}

/// Odd values, so that 0 is not among them.
pub fn odd(case: &Case, seed: u64) -> Vec<u32> {
    case.random(seed, |bits| bits as u32 | 1)
}

pub fn indices(case: &Case) -> Vec<u32> {
    case.random(3, |bits| bits as u32 % case.len as u32)
}

pub fn running_sums(steps: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut sum = 0u32;
    let add = |step| {
        sum = sum.wrapping_add(step);
        sum
    };
    steps.into_iter().map(add).collect()
}

/// Sorted values, an eighth of which are repeats.
pub fn sorted(len: usize, seed: u64) -> Vec<u32> {
    running_sums(random_values(len, seed, |bits| bits as u32 % 8))
}

/// Runs of equal values, five long on average.
pub fn runs(case: &Case) -> Vec<u32> {
    running_sums(case.random(4, |bits| (bits as u32).is_multiple_of(5).into()))
}

/// Values on the host, and on the device after `offset` others.
pub struct Input {
    pub host: Vec<u32>,
    buffer: Buffer<u32>,
    offset: usize,
}

impl Input {
    pub fn new(case: &Case, host: Vec<u32>) -> Result<Self> {
        Self::at(case, 0, host)
    }

    pub fn at(case: &Case, offset: usize, host: Vec<u32>) -> Result<Self> {
        let mut buffer = Buffer::zeroed(&case.queue, offset + host.len())?;
        buffer.slice_mut(offset..)?.write(&case.queue, &host)?;
        Ok(Self { host, buffer, offset })
    }

    pub fn view(&self) -> View<'_, u32> {
        self.buffer.slice(self.offset..).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, u32> {
        self.buffer.slice_mut(self.offset..).unwrap()
    }

    /// Times `run` on fresh copies of the values, and returns what it leaves of the last.
    pub fn change(
        &self,
        case: &Case,
        traffic: usize,
        run: &dyn Fn(&mut Self) -> Result<()>,
    ) -> Result<(Measured, Vec<u32>)> {
        let fresh = || {
            let buffer = self.buffer.to_buffer(&case.queue)?;
            Ok(Self { host: Vec::new(), buffer, offset: self.offset })
        };
        let (measured, copy) =
            case.time_with(traffic, fresh, |mut copy| run(&mut copy).map(|()| copy))?;
        Ok((measured, copy.view().to_vec(&case.queue)?))
    }

    /// Times `run`, which must change the values as `on_host` does, and reads and writes them all.
    pub fn changes(
        mut self,
        case: &Case,
        on_host: impl FnOnce(&mut Vec<u32>),
        run: &dyn Fn(&mut Self) -> Result<()>,
    ) -> Result<Measured> {
        on_host(&mut self.host);
        let (measured, found) = self.change(case, 4 * (case.len + self.host.len()), run)?;
        assert!(found == self.host);
        Ok(measured)
    }

    pub fn buffer_mut(&mut self) -> &mut Buffer<u32> {
        &mut self.buffer
    }
}

/// Times `run`, which reads `words` 4-byte words for each element and must return `expected`.
pub fn gives<R: PartialEq + Debug>(
    case: &Case,
    words: usize,
    expected: R,
    run: &dyn Fn() -> Result<R>,
) -> Result<Measured> {
    let (measured, found) = case.time(4 * words * case.len, run)?;
    assert_eq!(found, expected);
    Ok(measured)
}

/// Times `run`, which must return a buffer of `expected`, and moves `bytes` besides writing those.
pub fn writes<T: Element + PartialEq>(
    case: &Case,
    bytes: usize,
    expected: Vec<T>,
    run: &dyn Fn() -> Result<Buffer<T>>,
) -> Result<Measured> {
    let (measured, found) = case.time(bytes + size_of_val(&expected[..]), run)?;
    assert!(found.to_vec(&case.queue)? == expected);
    Ok(measured)
}
