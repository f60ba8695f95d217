//! Lending an image to the host.

#![allow(unsafe_code)]

use std::{fmt, slice};

use super::{Image, ImageKind, Pixel};
use crate::{
    error::{Error, Result, Status},
    ffi::{EnqueueArgs, Raw, Region, sys},
    queue::Queue,
    runtime::ByteRange,
};

/// An image's pixels, lent to the host row by row, since drivers leave gaps between rows. The
/// device sees the changes once this is dropped.
///
/// ```
/// use safecl::{Image2d, pixel::R};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let mut image = Image2d::<R<u8>>::zeroed(&queue, [2, 2])?;
/// for (y, row) in image.map_host(&queue)?.rows_mut().enumerate() {
///     row[y] = 9;
/// }
/// assert_eq!(image.to_vec(&queue)?, [9, 0, 0, 9]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// A row cannot outlive the mapping:
///
/// ```compile_fail,E0505
/// # use safecl::{*, pixel::R};
/// # fn f(queue: &Queue, mut image: Image2d<R<u8>>) -> Result<u8> {
/// let mapped = image.map_host(queue)?;
/// let row = mapped.rows().next().unwrap();
/// mapped.unmap()?;
/// Ok(row[0])
/// # }
/// ```
pub struct MappedImage<'a, P, K> {
    image: &'a mut Image<P, K>,
    start: Raw,
    size: [usize; 3],
    /// The bytes from one pixel to the next in the second and third dimensions.
    pitches: [usize; 2],
}

assert_send_sync!(MappedImage<'_, super::pixel::R<f32>, super::Dim2>);

impl<P: Pixel, K: ImageKind> Image<P, K> {
    /// Waits for earlier commands, and lends the pixels to the host.
    #[doc(alias = "clEnqueueMapImage")]
    pub fn map_host(&mut self, queue: &Queue) -> Result<MappedImage<'_, P, K>> {
        self.map_region(queue, self.whole())
    }

    /// Like [`map_host`](Self::map_host), for the rectangle of `size` at `origin`.
    pub fn map_rect(
        &mut self,
        queue: &Queue,
        origin: K::Size,
        size: K::Size,
    ) -> Result<MappedImage<'_, P, K>> {
        self.map_region(queue, self.region("image", origin, size)?)
    }

    fn map_region(&mut self, queue: &Queue, region: Region) -> Result<MappedImage<'_, P, K>> {
        let mut pitches = [0; 2];
        if region.pixels() == 0 {
            queue.state.prepare_access(&[self.resource.write()])?;
            return Ok(MappedImage { image: self, start: Raw::NULL, size: [0; 3], pitches });
        }
        let enqueue = |args: EnqueueArgs| args.map_image(&self.memory, region, &mut pitches);
        // SAFETY: the result keeps the borrow, and an image unmaps when it is dropped.
        let start =
            unsafe { self.resource.map(&queue.state, "map image", ByteRange::ALL, enqueue)? };
        // Each row of a 1D array is a slice.
        let pitches =
            if K::CODE == sys::CL_MEM_OBJECT_IMAGE1D_ARRAY { [pitches[1], 0] } else { pitches };
        let mapped = MappedImage { image: self, start, size: region.size, pitches };
        if mapped.is_well_formed() {
            Ok(mapped)
        } else {
            Err(Error::from_call("clEnqueueMapImage", Status::MAP_FAILURE.code()))
        }
    }
}

impl<P: Pixel, K: ImageKind> MappedImage<'_, P, K> {
    /// The rows from top to bottom, and layer after layer.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[P::Value]> + DoubleEndedIterator {
        // SAFETY: the aligned mapping lasts while we borrow the image, and no command uses it.
        self.row_starts()
            .map(|start| unsafe { slice::from_raw_parts(start.0.cast(), self.size[0]) })
    }

    /// Like [`rows`](Self::rows), but mutable.
    pub fn rows_mut(
        &mut self,
    ) -> impl ExactSizeIterator<Item = &mut [P::Value]> + DoubleEndedIterator {
        let width = self.size[0];
        // SAFETY: as in `rows`. The borrow is exclusive, and the rows do not overlap.
        self.row_starts()
            .map(move |start| unsafe { slice::from_raw_parts_mut(start.0.cast(), width) })
    }

    /// Gives the pixels back to the device, as dropping does, but reports a failure at once.
    pub fn unmap(self) -> Result<()> {
        self.image.resource.unmap()
    }

    fn row_starts(&self) -> impl ExactSizeIterator<Item = Raw> + DoubleEndedIterator {
        let ([_, height, depth], [row, slice], start) = (self.size, self.pitches, self.start);
        (0..height * depth).map(move |index| {
            Raw({ start }.0.wrapping_byte_add(index % height * row + index / height * slice))
        })
    }

    /// Whether the driver's rows are aligned and apart, as slices must be.
    fn is_well_formed(&self) -> bool {
        let ([width, height, depth], [row, slice]) = (self.size, self.pitches);
        let row_bytes = width * size_of::<P::Value>();
        (self.start.0.addr() | row | slice).is_multiple_of(align_of::<P::Value>())
            && (height == 1 || row >= row_bytes)
            && (depth == 1 || slice >= (height - 1) * row + row_bytes)
    }
}

impl<P, K> Drop for MappedImage<'_, P, K> {
    fn drop(&mut self) {
        // After a failure, the image's next use tries again or reports it.
        let _ = self.image.resource.unmap();
    }
}

impl<P: Pixel, K: ImageKind> fmt::Debug for MappedImage<'_, P, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MappedImage").field(&self.image).finish()
    }
}
