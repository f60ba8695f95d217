//! Transfers of rectangles between 2D and 3D arrays.

use crate::{
    element::Element,
    error::{MemoryError, Result},
    queue::Queue,
    runtime::{Command, Completion, Span, enqueue},
};

/// A size or position in one to three dimensions: a `usize`, or an array of them with x first.
pub trait Extent: Copy + sealed::Extent {}

mod sealed {
    pub trait Extent {
        const DIMENSIONS: usize;

        /// In three dimensions, with `missing` for those that it lacks.
        fn padded(self, missing: usize) -> [usize; 3];
    }
}

impl Extent for usize {}

impl sealed::Extent for usize {
    const DIMENSIONS: usize = 1;

    #[inline]
    fn padded(self, missing: usize) -> [usize; 3] {
        [self, missing, missing]
    }
}

macro_rules! arrays {
    ($($dimensions:literal),+) => {$(
        impl Extent for [usize; $dimensions] {}

        impl sealed::Extent for [usize; $dimensions] {
            const DIMENSIONS: usize = $dimensions;

            #[inline]
            fn padded(self, missing: usize) -> [usize; 3] {
                std::array::from_fn(|d| self.get(d).copied().unwrap_or(missing))
            }
        }
    )+};
}

arrays!(1, 2, 3);

/// A position in memory that is laid out as a 2D or 3D array, with x running fastest.
///
/// ```
/// use safecl::{Buffer, Window};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let grid = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6, 7, 8, 9u8])?;
/// let mut corner = [0; 4];
/// grid.read_rect(&queue, Window::new([3, 3]).at([1, 1]), &mut corner, Window::new([2, 2]), [2, 2])?;
/// assert_eq!(corner, [5, 6, 8, 9]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    shape: [usize; 3],
    origin: [usize; 3],
}

/// One side of a transfer, in bytes, as the driver takes it.
pub(crate) struct Side {
    pub(crate) origin: [usize; 3],
    pub(crate) row_pitch: usize,
    pub(crate) slice_pitch: usize,
}

impl Window {
    /// The first element of an array of this width, height and depth, in elements.
    pub fn new(shape: impl Extent) -> Self {
        Self { shape: shape.padded(1), origin: [0; 3] }
    }

    /// The element at `origin` of the same array.
    #[must_use]
    pub fn at(self, origin: impl Extent) -> Self {
        Self { origin: origin.padded(0), ..self }
    }

    /// Checks a rectangle in an array that takes up `bytes` from byte `offset`. `None` if empty.
    pub(crate) fn side<T>(
        self,
        side: &'static str,
        offset: usize,
        bytes: usize,
        size: [usize; 3],
    ) -> Result<Option<Side>> {
        let (Self { shape, origin }, len) = (self, bytes / size_of::<T>());
        let elements =
            shape.iter().try_fold(1usize, |product, &extent| product.checked_mul(extent));
        if elements.is_none_or(|elements| elements > len) {
            return Err(MemoryError::ShapeTooLarge { side, shape, len }.into());
        }
        if (0..3).any(|d| origin[d].checked_add(size[d]).is_none_or(|end| end > shape[d])) {
            return Err(MemoryError::RectOutOfBounds { side, origin, size, shape }.into());
        }
        Ok((!size.contains(&0)).then(|| {
            let row_pitch = shape[0] * size_of::<T>();
            let origin = [offset + origin[0] * size_of::<T>(), origin[1], origin[2]];
            Side { origin, row_pitch, slice_pitch: row_pitch * shape[1] }
        }))
    }
}

fn region<T>([width, height, depth]: [usize; 3]) -> [usize; 3] {
    [width * size_of::<T>(), height, depth]
}

pub(super) fn read<T: Element>(
    queue: &Queue,
    span: Span<'_>,
    from: Window,
    host: &mut [T],
    to: Window,
    size: [usize; 3],
) -> Result<()> {
    let from = from.side::<T>("source", span.offset, span.bytes, size)?;
    let to = to.side::<T>("destination", 0, size_of_val(host), size)?;
    let accesses = [span.read()];
    let Some((from, to)) = from.zip(to) else { return queue.state.admit(&accesses) };
    let command = Command::new("read", &accesses).completion(Completion::Blocking);
    // SAFETY: the rectangle lies within both arrays, and `host` is borrowed while the call blocks.
    let read = queue.state.submit(command, |s| unsafe {
        enqueue!(s.clEnqueueReadBufferRect(
            span.allocation.raw(),
            s.blocking,
            from.origin.as_ptr(),
            to.origin.as_ptr(),
            region::<T>(size).as_ptr(),
            from.row_pitch,
            from.slice_pitch,
            to.row_pitch,
            to.slice_pitch,
            host.as_mut_ptr().cast()
        ))
    });
    read.map(drop)
}

pub(super) fn write<T: Element>(
    queue: &Queue,
    span: Span<'_>,
    to: Window,
    host: &[T],
    from: Window,
    size: [usize; 3],
) -> Result<()> {
    let from = from.side::<T>("source", 0, size_of_val(host), size)?;
    let to = to.side::<T>("destination", span.offset, span.bytes, size)?;
    let accesses = [span.write()];
    let Some((from, to)) = from.zip(to) else { return queue.state.admit(&accesses) };
    let command = Command::new("write", &accesses).completion(Completion::Blocking);
    // SAFETY: the rectangle lies within both arrays, and `host` is borrowed while the call blocks.
    let write = queue.state.submit(command, |s| unsafe {
        enqueue!(s.clEnqueueWriteBufferRect(
            span.allocation.raw(),
            s.blocking,
            to.origin.as_ptr(),
            from.origin.as_ptr(),
            region::<T>(size).as_ptr(),
            to.row_pitch,
            to.slice_pitch,
            from.row_pitch,
            from.slice_pitch,
            host.as_ptr().cast()
        ))
    });
    write.map(drop)
}

pub(super) fn copy<T: Element>(
    queue: &Queue,
    target: Span<'_>,
    to: Window,
    source: Span<'_>,
    from: Window,
    size: [usize; 3],
) -> Result<()> {
    let from = from.side::<T>("source", source.offset, source.bytes, size)?;
    let to = to.side::<T>("destination", target.offset, target.bytes, size)?;
    let accesses = [source.read(), target.write()];
    let Some((from, to)) = from.zip(to) else { return queue.state.admit(&accesses) };
    // SAFETY: the rectangle lies within both arrays.
    let copy = queue.state.submit(Command::new("copy", &accesses), |s| unsafe {
        enqueue!(s.clEnqueueCopyBufferRect(
            source.allocation.raw(),
            target.allocation.raw(),
            from.origin.as_ptr(),
            to.origin.as_ptr(),
            region::<T>(size).as_ptr(),
            from.row_pitch,
            from.slice_pitch,
            to.row_pitch,
            to.slice_pitch
        ))
    });
    copy.map(drop)
}
