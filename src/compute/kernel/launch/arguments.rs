//! Collects a launch's arguments, and checks each against the range.

use smallvec::SmallVec;

use crate::compute::grid::Placement;
use crate::{
    compute::kernel::signature::{Arrangement, Places},
    error::LaunchProblem,
    kernel::Arg,
};

pub(super) type Bound = Result<(), LaunchProblem>;

#[allow(missing_debug_implementations, unnameable_types, reason = "a sealed trait names it")]
pub struct Arguments<'a> {
    pub(super) arrangement: Arrangement,
    pub(super) range: [usize; 3],
    pub(super) words: SmallVec<[u64; 128]>,
    pub(super) objects: SmallVec<[Arg<'a>; 32]>,
    /// The largest length, pitch or extent of a grid, and the largest `usize` value.
    pub(super) largest_length: u64,
    pub(super) largest_value: u64,
    /// How many parameters have their arguments, the range included.
    pub(super) count: usize,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub(super) fn new(arrangement: Arrangement, range: [usize; 3]) -> Self {
        let (words, objects) = (SmallVec::new(), SmallVec::new());
        Self { arrangement, range, words, objects, largest_length: 0, largest_value: 0, count: 1 }
    }

    #[inline]
    pub(super) fn range(&self) -> &[usize] {
        &self.range[..self.arrangement.axes]
    }

    #[inline]
    pub(super) fn lengths(&mut self, lengths: &[usize]) {
        for &len in lengths {
            self.words.push(len as u64);
            self.largest_length = self.largest_length.max(len as u64);
        }
    }

    #[inline]
    pub(super) fn buffer<T>(&mut self, placement: &Placement<'a>, axes: usize, writes: bool) {
        let Placement { span, start, shape, pitches, .. } = *placement;
        assert!(span.offset.is_multiple_of(size_of::<T>()), "a view starts at a whole element");
        self.objects.push(Arg::allocation(span, writes));
        self.words.push((span.offset + start * size_of::<T>()) as u64);
        self.lengths(&shape[..axes]);
        self.lengths(&pitches[1..axes]);
        let extent = (shape[axes - 1] as u64).saturating_mul(pitches[axes - 1] as u64);
        self.largest_length = self.largest_length.max(extent);
    }

    #[inline]
    pub(super) fn atomics<T>(&mut self, placement: Placement<'a>, axes: usize) -> Bound {
        if placement.axes.unwrap_or(1) != axes {
            return Err(mismatch(format!("a grid with {axes} axes, from `grid_mut`"), &placement));
        }
        self.buffer::<T>(&placement, axes, true);
        Ok(())
    }

    /// Refuses an output unless every element has an owner, and every owner an element.
    #[inline]
    pub(super) fn output<T>(&mut self, placement: Placement<'a>, places: Places) -> Bound {
        let axes = self.arrangement.axes;
        let groups = |axis: usize| self.range[axis].div_ceil(self.arrangement.stride(axis));
        let (owners, block) = match places {
            Places::Block(block) | Places::Strided(block) => (self.range, block),
            Places::PerRow => ([groups(0), self.range[1], self.range[2]], [1; 3]),
            Places::PerGroup => ([0, 1, 2].map(groups), [1; 3]),
        };
        let full = [0, 1, 2].map(|axis| owners[axis].saturating_mul(block[axis]));
        let shaped = match placement.axes {
            None if axes > 1 => placement.reshaped(&full[..axes]),
            own => Some(placement).filter(|_| own.unwrap_or(1) == axes),
        };
        match shaped {
            Some(shaped)
                if (0..axes)
                    .all(|axis| shaped.shape[axis].div_ceil(block[axis]) == owners[axis]) =>
            {
                self.buffer::<T>(&shaped, axes, true);
                Ok(())
            }
            _ => Err(mismatch(
                format!("{:?} elements for the range {:?}", &full[..axes], self.range()),
                &placement,
            )),
        }
    }

    /// Deals an output out in equal slices.
    #[inline]
    pub(super) fn chunks<T>(&mut self, mut placement: Placement<'a>) -> Bound {
        let items = self.range.iter().fold(1usize, |items, &len| items.saturating_mul(len));
        if placement.axes.is_some_and(|axes| axes > 1) || !placement.shape[0].is_multiple_of(items)
        {
            return Err(mismatch(
                format!("a buffer that divides evenly among {items} work-items"),
                &placement,
            ));
        }
        placement.shape[0] /= items.max(1);
        self.buffer::<T>(&placement, 1, true);
        Ok(())
    }
}

#[cold]
fn mismatch(expected: String, found: &Placement<'_>) -> LaunchProblem {
    let found = format!("{:?}", &found.shape[..found.axes.unwrap_or(1)]);
    LaunchProblem::Shape { expected, found }
}
