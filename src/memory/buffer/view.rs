//! Borrowed parts of buffers.

use std::{
    fmt,
    marker::PhantomData,
    ops::{Bound, RangeBounds},
};

use crate::{
    context::Context,
    element::{Element, type_of},
    error::{MemoryError, Result},
    runtime::Span,
};

pub(crate) mod sealed {
    use super::Span;

    pub trait Source<T>: Sync {
        /// The bytes of the elements. Only the holder of `&mut` to a `Sink` may write them.
        fn span(&self) -> Span<'_>;
    }
}

/// Elements on a device that can be read: a [`Buffer`](crate::Buffer), a [`View`] or a [`ViewMut`].
pub trait Source<T: Element>: sealed::Source<T> {
    /// A view of all the elements.
    #[inline]
    fn as_view(&self) -> View<'_, T> {
        View::new(self.span())
    }

    /// The number of elements.
    #[inline]
    fn len(&self) -> usize {
        self.span().bytes / size_of::<T>()
    }

    /// Whether there are no elements.
    #[inline]
    fn is_empty(&self) -> bool {
        self.span().bytes == 0
    }

    /// The context that the elements live in.
    fn context(&self) -> Context {
        Context(self.span().allocation.resource.context.clone())
    }
}

/// Elements on a device that can be written through `&mut`: a [`Buffer`](crate::Buffer) or a [`ViewMut`].
pub trait Sink<T: Element>: Source<T> {
    /// A mutable view of all the elements.
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(self.span())
    }
}

/// A shared borrow of part of a [`Buffer`](crate::Buffer), at any offset.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let buffer = safecl::Buffer::from_slice(&queue, &[1u32, 2, 3, 4])?;
/// assert_eq!(buffer.slice(1..3)?.to_vec(&queue)?, [2, 3]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// The buffer cannot change while it is borrowed:
///
/// ```compile_fail,E0502
/// # fn f(queue: &safecl::Queue, mut buffer: safecl::Buffer<u32>) -> safecl::Result<()> {
/// let view = buffer.slice(1..)?;
/// buffer.fill(queue, 0)?;
/// view.to_vec(queue)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(crate) span: Span<'a>,
    element: PhantomData<&'a T>,
}

/// An exclusive borrow of part of a [`Buffer`](crate::Buffer), at any offset.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut buffer = safecl::Buffer::<u32>::zeroed(&queue, 4)?;
/// buffer.slice_mut(2..)?.write(&queue, &[7, 8])?;
/// assert_eq!(buffer.to_vec(&queue)?, [0, 0, 7, 8]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// Two at a time come only from a [split](Self::split_at_mut):
///
/// ```compile_fail,E0499
/// # fn f(queue: &safecl::Queue, mut buffer: safecl::Buffer<u32>) -> safecl::Result<()> {
/// let mut first = buffer.slice_mut(..2)?;
/// let second = buffer.slice_mut(1..)?;
/// first.copy_from(queue, &second)?;
/// # Ok(()) }
/// ```
pub struct ViewMut<'a, T> {
    pub(crate) span: Span<'a>,
    element: PhantomData<&'a mut T>,
}

assert_send_sync!(View<'_, f32>, ViewMut<'_, f32>);

macro_rules! views {
    ($($view:ident),+) => {$(
        impl<'a, T: Element> $view<'a, T> {
            /// `span` must hold whole elements, and be borrowed as this kind of view demands.
            #[inline]
            pub(crate) fn new(span: Span<'a>) -> Self {
                // Refuses zero-sized elements at compile time.
                type_of::<T>();
                Self { span, element: PhantomData }
            }
        }

        impl<T: Element> sealed::Source<T> for $view<'_, T> {
            #[inline]
            fn span(&self) -> Span<'_> {
                self.span
            }
        }

        impl<T: Element> Source<T> for $view<'_, T> {}

        impl<T: Element> fmt::Debug for $view<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let start = self.span.offset / size_of::<T>();
                write!(f, "{}<{}>({start}..{})", stringify!($view), T::TYPE, start + self.len())
            }
        }
    )+};
}

views!(View, ViewMut);

impl<T: Element> Sink<T> for ViewMut<'_, T> {}

/// The part of `span` that holds the elements in `range`.
pub(super) fn slice<T>(span: Span<'_>, range: impl RangeBounds<usize>) -> Result<Span<'_>> {
    let len = span.bytes / size_of::<T>();
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(MemoryError::OutOfBounds { start, end, len }.into());
    }
    Ok(span.part(start as usize * size_of::<T>(), (end - start) as usize * size_of::<T>()))
}
