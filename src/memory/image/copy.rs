//! Copies between images, and between images and buffers.

#![allow(unsafe_code)]

use super::{Image, ImageKind, Pixel};
use crate::{
    error::{Error, Result},
    ffi::{Region, sys},
    memory::{
        Buffer, Extent, Relocated, Sink, Source, View, ViewMut, Window, check_lengths,
        sealed::Source as _,
    },
    queue::Queue,
    runtime::{Command, Span},
};

impl<P: Pixel, K: ImageKind> Image<P, K> {
    /// Enqueues a copy from `source`, which has the same size.
    #[doc(alias = "clEnqueueCopyImage")]
    pub fn copy_from(&mut self, queue: &Queue, source: &Self) -> Result<()> {
        if source.shape != self.shape {
            return Err(Error::invalid_input(format_args!(
                "cannot copy an image of size {:?} into one of size {:?}; use `copy_rect_from`",
                source.size(),
                self.size()
            )));
        }
        self.copy_region(queue, self.whole(), source, source.whole())
    }

    /// Enqueues a copy of the rectangle of `size` at `from` in `source` to the pixels at `to`.
    /// The kinds may differ, as when a picture becomes one layer of an array.
    pub fn copy_rect_from<S: ImageKind>(
        &mut self,
        queue: &Queue,
        to: K::Size,
        source: &Image<P, S>,
        from: S::Size,
        size: impl Extent,
    ) -> Result<()> {
        let from = source.region("source", from, size)?;
        self.copy_region(queue, self.region("destination", to, size)?, source, from)
    }

    /// Enqueues a copy of the rectangle of `size` at `from` to the pixels at `to`. The two may
    /// overlap.
    pub fn copy_rect_within(
        &mut self,
        queue: &Queue,
        from: K::Size,
        to: K::Size,
        size: K::Size,
    ) -> Result<()> {
        let to = self.region("destination", to, size)?;
        let pixels = self.region_to_buffer(queue, self.region("source", from, size)?)?;
        self.region_from_span(queue, to, pixels.span())
    }

    /// A new buffer with a copy of the pixels, made on the device.
    pub fn to_buffer(&self, queue: &Queue) -> Result<Buffer<P::Value>> {
        self.region_to_buffer(queue, self.whole())
    }

    /// Enqueues a copy of the pixels to `target`, which has their number.
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub fn copy_to_buffer(
        &self,
        queue: &Queue,
        target: &mut (impl Sink<P::Value> + ?Sized),
    ) -> Result<()> {
        self.region_to_span(queue, self.whole(), target.span())
    }

    /// Enqueues a copy of the rectangle of `size` at `from` to `target`, which has as many pixels.
    pub fn copy_rect_to_buffer(
        &self,
        queue: &Queue,
        from: K::Size,
        target: &mut (impl Sink<P::Value> + ?Sized),
        size: K::Size,
    ) -> Result<()> {
        self.region_to_span(queue, self.region("source", from, size)?, target.span())
    }

    /// Enqueues a copy from `source`, which has as many pixels.
    #[doc(alias = "clEnqueueCopyBufferToImage")]
    pub fn copy_from_buffer(
        &mut self,
        queue: &Queue,
        source: &(impl Source<P::Value> + ?Sized),
    ) -> Result<()> {
        self.region_from_span(queue, self.whole(), source.span())
    }

    /// Enqueues a copy from `source` to the rectangle of `size` at `to`, which has as many pixels.
    pub fn copy_rect_from_buffer(
        &mut self,
        queue: &Queue,
        to: K::Size,
        source: &(impl Source<P::Value> + ?Sized),
        size: K::Size,
    ) -> Result<()> {
        self.region_from_span(queue, self.region("destination", to, size)?, source.span())
    }

    fn copy_region<S: ImageKind>(
        &mut self,
        queue: &Queue,
        to: Region,
        source: &Image<P, S>,
        from: Region,
    ) -> Result<()> {
        let accesses = [source.resource.read(), self.resource.write()];
        if to.pixels() == 0 {
            return queue.state.prepare_access(&accesses);
        }
        // OpenCL copies only some shapes between some kinds. A buffer takes them all.
        if S::CODE != K::CODE {
            return self.region_from_span(queue, to, source.region_to_buffer(queue, from)?.span());
        }
        let command =
            Command::new("copy image", &accesses).bytes(to.pixels() * size_of::<P::Value>());
        queue
            .state
            .submit(command, |args| {
                args.copy_image((&source.memory, from.origin), (&self.memory, to))
            })
            .map(drop)
    }

    fn region_to_buffer(&self, queue: &Queue, region: Region) -> Result<Buffer<P::Value>> {
        // SAFETY: it is written in full, or dropped.
        let buffer = unsafe { Buffer::uninit(queue, region.pixels())? };
        self.region_to_span(queue, region, buffer.span())?;
        Ok(buffer)
    }

    /// `span` must be borrowed exclusively.
    fn region_to_span(&self, queue: &Queue, region: Region, span: Span<'_>) -> Result<()> {
        check_lengths("copy", region.pixels(), span.bytes / size_of::<P::Value>())?;
        let accesses = [self.resource.read(), span.write()];
        if span.bytes == 0 {
            return queue.state.prepare_access(&accesses);
        }
        if offset_may_overflow(queue, span) {
            let moved = Relocated::new(queue, span)?;
            self.region_to_span(queue, region, moved.span())?;
            return moved.write_back(queue);
        }
        if Self::copies_through_host(queue, region) {
            return ViewMut::new(span).write(queue, &self.region_to_vec(queue, region)?);
        }
        let command = Command::new("copy image", &accesses).bytes(span.bytes);
        queue
            .state
            .submit(command, |args| args.copy_image_to_buffer((&self.memory, region), span.start()))
            .map(drop)
    }

    pub(super) fn region_from_span(
        &mut self,
        queue: &Queue,
        region: Region,
        span: Span<'_>,
    ) -> Result<()> {
        check_lengths("copy", span.bytes / size_of::<P::Value>(), region.pixels())?;
        let accesses = [span.read(), self.resource.write()];
        if span.bytes == 0 {
            return queue.state.prepare_access(&accesses);
        }
        if offset_may_overflow(queue, span) {
            return self.region_from_span(queue, region, Relocated::new(queue, span)?.span());
        }
        if Self::copies_through_host(queue, region) {
            let host = View::new(span).to_vec(queue)?;
            let (origin, size) = (K::narrow(region.origin), K::narrow(region.size));
            return self.write_rect(queue, origin, &host, Window::new(size), size);
        }
        let command = Command::new("copy image", &accesses).bytes(span.bytes);
        queue
            .state
            .submit(command, |args| args.copy_buffer_to_image(span.start(), (&self.memory, region)))
            .map(drop)
    }

    /// Whether the driver would refuse to copy this region to or from a buffer.
    fn copies_through_host(queue: &Queue, region: Region) -> bool {
        K::CODE == sys::CL_MEM_OBJECT_IMAGE1D_ARRAY
            && region.origin[1] + region.size[1] > 1
            && queue.device().bugs().cannot_copy_1d_array_layers
    }
}

/// Whether the driver might cut the span's offset short.
fn offset_may_overflow(queue: &Queue, span: Span<'_>) -> bool {
    queue.device().bugs().narrow_offsets
        && span.offset > 0
        && i32::try_from(span.offset + span.bytes).is_err()
}
