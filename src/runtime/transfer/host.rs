//! The host's side of a transfer, and the chunks into which it is cut.

#![allow(unsafe_code)]

use std::{ops::Range, ptr::copy_nonoverlapping};

use crate::ffi::{Direction, Raw, RectLayout};

/// A rectangle of host memory that is not empty. A plain run of bytes is one row.
#[derive(Clone, Copy)]
pub(crate) struct HostRect {
    start: Raw,
    /// Bytes in a row, rows in a slice, and slices.
    pub(crate) size: [usize; 3],
    pub(crate) row_pitch: usize,
    pub(crate) slice_pitch: usize,
}

impl HostRect {
    /// Rows that follow each other with no gaps.
    #[inline]
    pub(crate) fn packed(start: *const u8, size: [usize; 3]) -> Self {
        let start = Raw(start.cast_mut().cast());
        Self { start, size, row_pitch: size[0], slice_pitch: size[0] * size[1] }
    }

    /// The rectangle at `layout` of an array.
    pub(crate) fn within(array: *const u8, layout: RectLayout, size: [usize; 3]) -> Self {
        let RectLayout { row_pitch, slice_pitch, .. } = layout;
        let start = array.wrapping_add(layout.offset_of([0; 3]));
        Self { row_pitch, slice_pitch, ..Self::packed(start, size) }
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.start.0.cast()
    }

    /// Its layout, counted from its [start](Self::start).
    pub(crate) fn layout(&self) -> RectLayout {
        RectLayout { origin: [0; 3], row_pitch: self.row_pitch, slice_pitch: self.slice_pitch }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.size.iter().product()
    }

    pub(super) fn part(&self, corner: [usize; 3], size: [usize; 3]) -> Self {
        Self::within(self.start(), RectLayout { origin: corner, ..self.layout() }, size)
    }

    /// Copies the bytes in `range` of a packed rectangle of the same size: to that one for an
    /// upload, and from it for a download.
    ///
    /// # Safety
    ///
    /// Those bytes must be readable in the source, and writable and left alone in the destination.
    pub(super) unsafe fn copy(&self, direction: Direction, packed: Self, range: Range<usize>) {
        let ([width, height, _], mut offset) = (self.size, range.start);
        while offset < range.end {
            let (row, x) = (offset / width, offset % width);
            let bytes = (width - x).min(range.end - offset);
            // SAFETY: the run lies within both rectangles, and the caller vouches for it.
            unsafe {
                let own =
                    self.start().add(self.layout().offset_of([x, row % height, row / height]));
                match direction {
                    Direction::Upload => {
                        copy_nonoverlapping(own, packed.start().add(offset), bytes)
                    }
                    Direction::Download => {
                        copy_nonoverlapping(packed.start().add(offset), own, bytes)
                    }
                }
            }
            offset += bytes;
        }
    }
}

/// A rectangle cut into runs of whole slices, or else of whole rows, or else of whole elements.
#[derive(Clone, Copy)]
pub(super) struct Chunks {
    whole: [usize; 3],
    step: [usize; 3],
}

impl Chunks {
    /// No chunk has more than `limit` bytes, which must hold an element.
    pub(super) fn new(whole: [usize; 3], element: usize, limit: usize) -> Self {
        let (row, slice) = (whole[0], whole[0] * whole[1]);
        let most = [limit / element * element, limit / row, limit / slice];
        Self { whole, step: [0, 1, 2].map(|d| most[d].clamp(1, whole[d])) }
    }

    fn counts(&self) -> [usize; 3] {
        [0, 1, 2].map(|d| self.whole[d].div_ceil(self.step[d]))
    }

    pub(super) fn count(&self) -> usize {
        self.counts().iter().product()
    }

    /// The corner and size of one.
    pub(super) fn get(&self, index: usize) -> ([usize; 3], [usize; 3]) {
        let [across, down, _] = self.counts();
        let position = [index % across, index / across % down, index / across / down];
        let corner = [0, 1, 2].map(|d| position[d] * self.step[d]);
        (corner, [0, 1, 2].map(|d| self.step[d].min(self.whole[d] - corner[d])))
    }
}

#[cfg(test)]
mod tests {
    use super::Chunks;

    #[test]
    fn chunks_cover_each_byte_once_and_keep_elements_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let element = random.usize(1..5);
            let whole = [element * random.usize(1..7), random.usize(1..6), random.usize(1..6)];
            let limit = random.usize(element..200);
            let chunks = Chunks::new(whole, element, limit);
            // In order, the chunks are consecutive runs of the packed rectangle.
            let end = (0..chunks.count()).fold(0, |offset, index| {
                let ([x, y, z], size) = chunks.get(index);
                let bytes: usize = size.iter().product();
                assert_eq!(x + whole[0] * (y + whole[1] * z), offset);
                assert!((1..=limit).contains(&bytes) && size[0] % element == 0);
                assert!(size[1] == 1 || size[0] == whole[0]);
                assert!(size[2] == 1 || size[..2] == whole[..2]);
                offset + bytes
            });
            assert_eq!(end, whole.iter().product::<usize>());
        }
    }
}
