//! The methods that buffers and views share.

use std::ops::RangeBounds;

use super::{
    Buffer, Mapped, MappedRead, Preview, Sink, Source, View, ViewMut, fill, rect,
    sealed::Source as _, split, transfer, view,
};
use crate::{
    context::Context,
    element::Element,
    error::{Refused, Result},
    ffi::MapAccess,
    memory::{Extent, HostMemory, HostMemoryMut, Pending, Window, check_lengths},
    queue::Queue,
    runtime::{Allocation, Span},
};

/// `$borrow` is how long the views that these return may live, and `$span` gives a span that does.
macro_rules! reading_methods {
    ($borrow:lifetime, |$this:ident| $span:expr) => {
        /// The number of elements.
        #[inline]
        pub fn len(&self) -> usize {
            Source::len(self)
        }

        /// Whether there are no elements.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// The context that the elements live in.
        pub fn context(&self) -> Context {
            Source::context(self)
        }

        /// A view of the elements in `range`, or an error if it is out of bounds.
        #[doc(alias = "clCreateSubBuffer")]
        pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<$borrow, T>> {
            let $this = self;
            view::slice::<T>($span, range).map(View::new)
        }

        /// Views of the first `mid` elements and of the rest, or an error if there are fewer.
        pub fn split_at(&self, mid: usize) -> Result<(View<$borrow, T>, View<$borrow, T>)> {
            Ok((self.slice(..mid)?, self.slice(mid..)?))
        }

        /// Views of `size` elements each, of which the last may be shorter. A size of 0 is an error.
        pub fn chunks(
            &self,
            size: usize,
        ) -> Result<
            impl ExactSizeIterator<Item = View<$borrow, T>> + DoubleEndedIterator + use<$borrow, T>,
        > {
            let $this = self;
            Ok(split::chunks::<T>($span, size)?.map(View::new))
        }

        /// A view of the same bytes as another type, such as `f32` as [`Float4`](crate::Float4).
        /// They must start and end on a multiple of its size, and the host's memory must be aligned
        /// for it.
        pub fn reinterpret<U: Element>(&self) -> Result<View<$borrow, U>> {
            let $this = self;
            transfer::reinterpreted_len::<U>($span).map(|_| View::new($span))
        }

        /// Waits for earlier writes, and copies the elements into a new vector.
        pub fn to_vec(&self, queue: &Queue) -> Result<Vec<T>> {
            transfer::to_vec(queue, self.span())
        }

        /// Waits for earlier writes, and reads the first and last few elements, to print.
        pub fn preview(&self, queue: &Queue) -> Result<Preview<T>> {
            Preview::new(queue, self.as_view())
        }

        /// Waits for earlier writes, and copies the elements into `host`, which has their number.
        #[doc(alias = "clEnqueueReadBuffer")]
        pub fn read(&self, queue: &Queue, host: &mut [T]) -> Result<()> {
            transfer::read(queue, self.span(), host)
        }

        /// Starts a [`read`](Self::read) into memory that the result owns until it is done. An
        /// error hands back `host`.
        pub fn start_read<H: HostMemoryMut<Element = T>>(
            &self,
            queue: &Queue,
            host: H,
        ) -> Result<Pending<H>, Refused<H>> {
            Pending::read(queue, self.span(), host)
        }

        /// Copies a rectangle of `size` from the window `from` of these elements to the window
        /// `to` of `host`, and waits for that.
        #[doc(alias = "clEnqueueReadBufferRect")]
        pub fn read_rect(
            &self,
            queue: &Queue,
            from: Window,
            host: &mut [T],
            to: Window,
            size: impl Extent,
        ) -> Result<()> {
            rect::read(queue, self.span(), from, host, to, size.padded(1))
        }

        /// Starts a [`read_rect`](Self::read_rect) into memory that the result owns until it is
        /// done. An error hands back `host`.
        pub fn start_read_rect<H: HostMemoryMut<Element = T>>(
            &self,
            queue: &Queue,
            from: Window,
            host: H,
            to: Window,
            size: impl Extent,
        ) -> Result<Pending<H>, Refused<H>> {
            rect::start_read(queue, self.span(), from, host, to, size.padded(1))
        }

        /// A new buffer with a copy of the elements, made on the device.
        pub fn to_buffer(&self, queue: &Queue) -> Result<Buffer<T>> {
            Buffer::copy_of(queue, self.as_view())
        }
    };
}

macro_rules! writing_methods {
    () => {
        /// A mutable view of the elements in `range`, or an error if it is out of bounds.
        pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
            view::slice::<T>(self.span(), range).map(ViewMut::new)
        }

        /// Mutable views of the first `mid` elements and of the rest, or an error if there are
        /// fewer. They can be arguments of one launch, or be used at once by different threads,
        /// queues and devices.
        #[doc(alias = "clCreateSubBuffer")]
        pub fn split_at_mut(&mut self, mid: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
            self.as_view_mut().into_split_at(mid)
        }

        /// Like [`split_at_mut`](Self::split_at_mut), into parts of `size` elements each, of which
        /// the last may be shorter. A size of 0 is an error.
        pub fn chunks_mut(
            &mut self,
            size: usize,
        ) -> Result<impl ExactSizeIterator<Item = ViewMut<'_, T>> + DoubleEndedIterator + use<'_, T>> {
            self.as_view_mut().into_chunks(size)
        }

        /// Like [`reinterpret`](Self::reinterpret), but mutable.
        pub fn reinterpret_mut<U: Element>(&mut self) -> Result<ViewMut<'_, U>> {
            transfer::reinterpreted_len::<U>(self.span()).map(|_| ViewMut::new(self.span()))
        }

        /// Overwrites the elements with `host`, which has their number. It returns once `host` is
        /// no longer needed: up to 16 KiB are copied, so such a write waits for no command.
        #[doc(alias = "clEnqueueWriteBuffer")]
        pub fn write(&mut self, queue: &Queue, host: &[T]) -> Result<()> {
            transfer::write(queue, self.span(), host)
        }

        /// Starts a [`write`](Self::write) from memory that the result owns until it is done. An
        /// error hands back `host`.
        pub fn start_write<H: HostMemory<Element = T>>(
            &mut self,
            queue: &Queue,
            host: H,
        ) -> Result<Pending<H>, Refused<H>> {
            Pending::write(queue, self.span(), host)
        }

        /// Copies a rectangle of `size` from the window `from` of `host` to the window `to` of
        /// these elements.
        #[doc(alias = "clEnqueueWriteBufferRect")]
        pub fn write_rect(
            &mut self,
            queue: &Queue,
            to: Window,
            host: &[T],
            from: Window,
            size: impl Extent,
        ) -> Result<()> {
            rect::write(queue, self.span(), to, host, from, size.padded(1))
        }

        /// Starts a [`write_rect`](Self::write_rect) from memory that the result owns until it is
        /// done. An error hands back `host`.
        pub fn start_write_rect<H: HostMemory<Element = T>>(
            &mut self,
            queue: &Queue,
            to: Window,
            host: H,
            from: Window,
            size: impl Extent,
        ) -> Result<Pending<H>, Refused<H>> {
            rect::start_write(queue, self.span(), to, host, from, size.padded(1))
        }

        /// Enqueues the setting of every element to `value`.
        #[doc(alias = "clEnqueueFillBuffer")]
        pub fn fill(&mut self, queue: &Queue, value: T) -> Result<()> {
            fill::fill(queue, self.span(), bytemuck::bytes_of(&value))
        }

        /// Enqueues a copy from `source`, which has as many elements.
        #[doc(alias = "clEnqueueCopyBuffer")]
        pub fn copy_from(
            &mut self,
            queue: &Queue,
            source: &(impl Source<T> + ?Sized),
        ) -> Result<()> {
            check_lengths("copy", source.len(), self.len())?;
            transfer::copy(queue, source.span(), self.span())
        }

        /// Enqueues a copy of the elements in `from` to those that start at `to`. The two may
        /// overlap.
        pub fn copy_within(
            &mut self,
            queue: &Queue,
            from: impl RangeBounds<usize>,
            to: usize,
        ) -> Result<()> {
            let from = self.slice(from)?;
            let to = self.slice(to..to.saturating_add(from.len()))?;
            if from.span.offset.abs_diff(to.span.offset) >= from.span.bytes {
                transfer::copy(queue, from.span, to.span)
            } else {
                transfer::copy(queue, from.to_buffer(queue)?.span(), to.span)
            }
        }

        /// Enqueues a copy of a rectangle of `size` from the window `from` of `source` to the
        /// window `to` of these elements.
        #[doc(alias = "clEnqueueCopyBufferRect")]
        pub fn copy_rect_from(
            &mut self,
            queue: &Queue,
            to: Window,
            source: &(impl Source<T> + ?Sized),
            from: Window,
            size: impl Extent,
        ) -> Result<()> {
            copy_rect::<T>(queue, (source.span(), from), (self.span(), to), size.padded(1))
        }

        /// Enqueues a copy of a rectangle of `size` from the window `from` of these elements to
        /// their window `to`. The two may overlap.
        pub fn copy_rect_within(
            &mut self,
            queue: &Queue,
            from: Window,
            to: Window,
            size: impl Extent,
        ) -> Result<()> {
            copy_rect::<T>(queue, (self.span(), from), (self.span(), to), size.padded(1))
        }

        /// Waits for earlier commands, and lends the elements to the host as a slice. On a device
        /// with unified memory, nothing is copied.
        #[doc(alias = "clEnqueueMapBuffer")]
        pub fn map_host(&mut self, queue: &Queue) -> Result<Mapped<'_, T>> {
            Mapped::new(queue, self.span(), MapAccess::ReadWrite)
        }

        /// Like [`map_host`](Self::map_host), only to read, so that nothing is copied back.
        #[doc(alias = "CL_MAP_READ")]
        pub fn map_read(&mut self, queue: &Queue) -> Result<MappedRead<'_, T>> {
            Mapped::new(queue, self.span(), MapAccess::Read).map(MappedRead)
        }

        /// Like [`map_host`](Self::map_host), with zeros in the place of the old elements, so that
        /// those need not be copied to the host.
        #[doc(alias = "CL_MAP_WRITE_INVALIDATE_REGION")]
        pub fn map_zeroed(&mut self, queue: &Queue) -> Result<Mapped<'_, T>> {
            Mapped::new(queue, self.span(), MapAccess::Overwrite)
        }
    };
}

impl<T: Element> Buffer<T> {
    reading_methods!('_, |buffer| buffer.span());
    writing_methods!();
}

impl<'a, T: Element> View<'a, T> {
    reading_methods!('a, |view| view.span);
}

impl<T: Element> ViewMut<'_, T> {
    reading_methods!('_, |view| view.span);
    writing_methods!();
}

/// Within one buffer, OpenCL wants equal pitches and no overlap. A temporary copy lifts both.
fn copy_rect<T: Element>(
    queue: &Queue,
    (source, from): (Span<'_>, Window),
    (target, to): (Span<'_>, Window),
    size: [usize; 3],
) -> Result<()> {
    if !std::ptr::eq(source.allocation, target.allocation)
        || from.layout::<T>("source", source.offset, source.bytes, size)?.is_none()
    {
        return rect::copy::<T>(queue, target, to, source, from, size);
    }
    let bytes = size.iter().product::<usize>() * size_of::<T>();
    let allocation = &Allocation::new(&queue.state, bytes as u128)?;
    let (packed, window) = (Span { allocation, offset: 0, bytes }, Window::new(size));
    rect::copy::<T>(queue, packed, window, source, from, size)?;
    rect::copy::<T>(queue, target, to, packed, window, size)
}
