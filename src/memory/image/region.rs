//! Rectangles that lie within an image. They may be empty.

use super::{Image, ImageKind, Pixel, kind::padded};
use crate::{
    error::Result,
    ffi::Region,
    memory::{Extent, check_rectangle},
};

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
