use super::{Image, ImageKind, Pixel, kind::padded};
use crate::{
    error::Result,
    memory::{Extent, check_rectangle},
};

/// A rectangle that lies within an image. It may be empty.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) origin: [usize; 3],
    pub(super) size: [usize; 3],
}

impl Region {
    #[inline]
    pub(super) fn pixels(&self) -> usize {
        self.size.iter().product()
    }
}

impl<P: Pixel, K: ImageKind> Image<P, K> {
    #[inline]
    pub(super) fn whole(&self) -> Region {
        Region { origin: [0; 3], size: self.shape }
    }

    /// `side` is the image's part in the operation, for the error.
    pub(super) fn region(
        &self,
        side: &'static str,
        origin: K::Size,
        size: impl Extent,
    ) -> Result<Region> {
        let (origin, size) = (padded(origin, 0), size.padded(1));
        check_rectangle(side, origin, size, self.shape).map(|()| Region { origin, size })
    }
}
