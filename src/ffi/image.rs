//! The calls on images and samplers, which need devices with images.

use std::ptr::null_mut;

use super::{Direction, EnqueueArgs, Handle, InfoValue, Mapping, Raw, enqueue, kind, query, sys};
use crate::error::Result;

type Memory = Handle<kind::Memory>;

/// A rectangle of pixels.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub(crate) origin: [usize; 3],
    pub(crate) size: [usize; 3],
}

impl Region {
    #[inline]
    pub(crate) fn pixels(&self) -> usize {
        self.size.iter().product()
    }
}

/// The host's side of a transfer. The pitches are in bytes, and 0 means no gaps.
#[derive(Clone, Copy)]
pub(crate) struct HostPixels {
    pub(crate) start: *mut u8,
    pub(crate) row_pitch: usize,
    pub(crate) slice_pitch: usize,
}

/// The bits of a `float4`, `int4` or `uint4`, aligned as one.
#[repr(C, align(16))]
pub(crate) struct Colour(pub(crate) [u32; 4]);

impl Handle<kind::Context> {
    /// The channel order and type of each format that images of this `kind` can have with `flags`.
    pub(crate) fn supported_image_formats(&self, flags: u64, kind: u32) -> Result<Vec<[u32; 2]>> {
        // SAFETY: the context is alive, and each call below passes room for `capacity` formats.
        let get = |capacity, formats: *mut [u32; 2], count: *mut u32| unsafe {
            let (api, context) = (self.api(), self.raw());
            api.clGetSupportedImageFormats(context, flags, kind, capacity, formats.cast(), count)
        };
        let mut count = 0;
        get(0, null_mut(), &mut count)?;
        let mut formats = vec![[0; 2]; count as usize];
        if count > 0 {
            get(count, formats.as_mut_ptr(), null_mut())?;
        }
        Ok(formats)
    }

    /// An image that is uninitialised, or made of a buffer with this row pitch. A size that its
    /// kind lacks is 0.
    pub(crate) fn create_image(
        &self,
        flags: u64,
        format: [u32; 2],
        kind: u32,
        size: [usize; 4],
        buffer: Option<(&Memory, usize)>,
    ) -> Result<Memory> {
        let (format, description) = describe(format, kind, size, buffer);
        let api = self.api();
        // SAFETY: the driver gets no host memory, and keeps the buffer. The new reference is ours.
        unsafe {
            Ok(Handle::own(
                api,
                api.clCreateImage(self.raw(), flags, &format, &description, null_mut())?,
            ))
        }
    }

    pub(crate) fn create_sampler(
        &self,
        normalized: bool,
        addressing: u32,
        filter: u32,
    ) -> Result<Handle<kind::Sampler>> {
        let api = self.api();
        // SAFETY: the context is alive, and the new reference is ours.
        unsafe {
            Ok(Handle::own(
                api,
                api.clCreateSampler(self.raw(), normalized.into(), addressing, filter)?,
            ))
        }
    }
}

impl Memory {
    pub(crate) fn image_info<T: InfoValue>(&self, name: u32) -> Result<T> {
        // SAFETY: we hold a reference, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api().clGetImageInfo(self.raw(), name, size, value, needed)
        })
    }
}

impl EnqueueArgs<'_> {
    /// Reads or writes a region of `image`.
    ///
    /// # Safety
    ///
    /// Until the command has ended, `host` must be readable for the region, and for a download also
    /// writable and left alone.
    #[inline]
    pub(crate) unsafe fn transfer_image(
        self,
        direction: Direction,
        image: &Memory,
        region: Region,
        host: HostPixels,
    ) -> Result<()> {
        let (image, origin, size) = (image.raw(), region.origin.as_ptr(), region.size.as_ptr());
        let (row, slice, host) = (host.row_pitch, host.slice_pitch, host.start.cast());
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                Direction::Upload => enqueue!(self.clEnqueueWriteImage(
                    image,
                    self.blocking,
                    origin,
                    size,
                    row,
                    slice,
                    host
                )),
                Direction::Download => enqueue!(self.clEnqueueReadImage(
                    image,
                    self.blocking,
                    origin,
                    size,
                    row,
                    slice,
                    host
                )),
            }
        }
    }

    pub(crate) fn fill_image(self, image: &Memory, region: Region, colour: Colour) -> Result<()> {
        let (origin, size) = (region.origin.as_ptr(), region.size.as_ptr());
        // SAFETY: the image is alive, and the driver copies the colour's 16 bytes.
        unsafe {
            enqueue!(self.clEnqueueFillImage(image.raw(), (&raw const colour).cast(), origin, size))
        }
    }

    /// Copies the pixels at `origin` of `from` to a region of `to`.
    pub(crate) fn copy_image(
        self,
        (from, origin): (&Memory, [usize; 3]),
        (to, region): (&Memory, Region),
    ) -> Result<()> {
        let (source, target, size) =
            (origin.as_ptr(), region.origin.as_ptr(), region.size.as_ptr());
        // SAFETY: both images are alive, and each array has three sizes.
        unsafe { enqueue!(self.clEnqueueCopyImage(from.raw(), to.raw(), source, target, size)) }
    }

    pub(crate) fn copy_image_to_buffer(
        self,
        (image, region): (&Memory, Region),
        (buffer, offset): (&Memory, usize),
    ) -> Result<()> {
        let (origin, size) = (region.origin.as_ptr(), region.size.as_ptr());
        // SAFETY: both objects are alive, and each array has three sizes.
        unsafe {
            enqueue!(self.clEnqueueCopyImageToBuffer(
                image.raw(),
                buffer.raw(),
                origin,
                size,
                offset
            ))
        }
    }

    pub(crate) fn copy_buffer_to_image(
        self,
        (buffer, offset): (&Memory, usize),
        (image, region): (&Memory, Region),
    ) -> Result<()> {
        let (origin, size) = (region.origin.as_ptr(), region.size.as_ptr());
        // SAFETY: both objects are alive, and each array has three sizes.
        unsafe {
            enqueue!(self.clEnqueueCopyBufferToImage(
                buffer.raw(),
                image.raw(),
                offset,
                origin,
                size
            ))
        }
    }

    /// Maps a region for reading and writing, and stores its row pitch and slice pitch.
    pub(crate) fn map_image(
        self,
        image: &Memory,
        region: Region,
        [row, slice]: &mut [usize; 2],
    ) -> Result<Mapping> {
        let (image, origin, size) = (image.raw(), region.origin.as_ptr(), region.size.as_ptr());
        let flags = sys::CL_MAP_READ | sys::CL_MAP_WRITE;
        // SAFETY: the image is alive, and the driver stores the pitches during the call.
        let start = unsafe {
            enqueue!(self.clEnqueueMapImage(image, self.blocking, flags, origin, size, row, slice))?
        };
        Ok(Mapping { object: Some(Raw(image)), start: Raw(start) })
    }
}

pub(super) fn describe(
    [image_channel_order, image_channel_data_type]: [u32; 2],
    kind: u32,
    [image_width, image_height, image_depth, image_array_size]: [usize; 4],
    buffer: Option<(&Memory, usize)>,
) -> (sys::cl_image_format, sys::_cl_image_desc) {
    let description = sys::_cl_image_desc {
        image_type: kind,
        image_width,
        image_height,
        image_depth,
        image_array_size,
        image_row_pitch: buffer.map_or(0, |(_, pitch)| pitch),
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: buffer.map_or(null_mut(), |(buffer, _)| buffer.raw()),
    };
    (sys::cl_image_format { image_channel_order, image_channel_data_type }, description)
}
