//! Buffers seen as arrays with several axes.

use std::marker::PhantomData;

use crate::{
    element::Element,
    error::{Error, Result},
    memory::{Buffer, Source, View, ViewMut},
    runtime::Span,
};

/// Where the elements of an argument lie in their buffer.
#[derive(Clone, Copy)]
#[allow(missing_debug_implementations, unnameable_types, reason = "a sealed trait names it")]
pub struct Placement<'a> {
    pub(crate) span: Span<'a>,
    /// The index in `span` of the first element.
    pub(crate) start: usize,
    /// `None` for a plain buffer or view, whose length is the first of `shape`.
    #[cfg_attr(not(feature = "kernels"), allow(dead_code, reason = "only safe kernels ask"))]
    pub(crate) axes: Option<usize>,
    pub(crate) shape: [usize; 3],
    pub(crate) pitches: [usize; 3],
}

impl<'a> Placement<'a> {
    #[inline]
    pub(crate) fn flat<T: Element>(view: View<'a, T>) -> Self {
        Self {
            span: view.span,
            start: 0,
            axes: None,
            shape: [view.len(), 1, 1],
            pitches: [1, 0, 0],
        }
    }

    /// The same elements with this shape, if it has as many.
    #[inline]
    pub(crate) fn reshaped(self, axes: &[usize]) -> Option<Self> {
        let (mut shape, mut pitches, mut len) = ([1; 3], [0; 3], 1usize);
        for (axis, &along) in axes.iter().enumerate() {
            (shape[axis], pitches[axis], len) = (along, len, len.checked_mul(along)?);
        }
        (len == self.shape[0]).then_some(Self { axes: Some(axes.len()), shape, pitches, ..self })
    }

    fn grid<const D: usize>(self, shape: [usize; D]) -> Result<Self> {
        const { assert!(1 <= D && D <= 3, "a grid has one to three axes") };
        self.reshaped(&shape).ok_or_else(|| {
            Error::invalid_input(format_args!(
                "{} elements do not make a grid of {shape:?}",
                self.shape[0]
            ))
        })
    }

    fn part<const D: usize>(mut self, origin: [usize; D], shape: [usize; D]) -> Result<Self> {
        let whole = &self.shape[..D];
        if (0..D)
            .any(|axis| origin[axis].checked_add(shape[axis]).is_none_or(|end| end > whole[axis]))
        {
            return Err(Error::invalid_input(format_args!(
                "a part of {shape:?} at {origin:?} does not fit a grid of {whole:?}"
            )));
        }
        if !shape.contains(&0) {
            self.start += (0..D).map(|axis| origin[axis] * self.pitches[axis]).sum::<usize>();
        }
        self.shape[..D].copy_from_slice(&shape);
        Ok(self)
    }

    /// The elements from a matrix's first to its last, with those between its rows.
    pub(crate) fn covered<T>(self) -> Span<'a> {
        let len = match self.shape {
            [0, ..] | [_, 0, _] => 0,
            [width, height, _] => (height - 1) * self.pitches[1] + width,
        };
        self.span.part(self.start * size_of::<T>(), len * size_of::<T>())
    }
}

/// A shared borrow of a buffer as an array with `D` axes, of which the first runs fastest. With
/// two axes it has [`rows`](Self::rows) and [`columns`](Self::columns). It is also the argument for
/// a safe kernel's `Grid`.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let pixels = safecl::Buffer::<u8>::zeroed(&queue, 640 * 480)?;
/// let corner = pixels.grid([640, 480])?.part([600, 0], [40, 30])?;
/// assert_eq!(corner.shape(), [40, 30]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct GridView<'a, T, const D: usize = 2>(pub(crate) Placement<'a>, PhantomData<&'a T>);

/// The same as a [`GridView`], borrowed exclusively. It can be sorted, and a safe kernel can
/// write it.
pub struct GridViewMut<'a, T, const D: usize = 2>(pub(crate) Placement<'a>, PhantomData<&'a mut T>);

macro_rules! grid_views {
    ($($view:ident),+) => {$(
        impl<T, const D: usize> $view<'_, T, D> {
            /// The length of each axis.
            pub fn shape(&self) -> [usize; D] {
                std::array::from_fn(|axis| self.0.shape[axis])
            }

            /// The elements from `origin` on, with this shape.
            pub fn part(self, origin: [usize; D], shape: [usize; D]) -> Result<Self> {
                Ok(Self(self.0.part(origin, shape)?, PhantomData))
            }
        }

        impl<T: Element, const D: usize> std::fmt::Debug for $view<'_, T, D> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}<{}>({:?})", stringify!($view), T::TYPE, self.shape())
            }
        }
    )+};
}

grid_views!(GridView, GridViewMut);

impl<T, const D: usize> GridViewMut<'_, T, D> {
    /// The same elements, to be read.
    pub fn as_view(&self) -> GridView<'_, T, D> {
        GridView(self.0, PhantomData)
    }
}

macro_rules! grids {
    ($sink:ty) => {
        impl<T: Element> $sink {
            /// The elements as a grid. Its shape must account for all of them.
            pub fn grid<const D: usize>(&self, shape: [usize; D]) -> Result<GridView<'_, T, D>> {
                self.as_view().grid(shape)
            }

            /// The elements as a grid that can be written.
            pub fn grid_mut<const D: usize>(
                &mut self,
                shape: [usize; D],
            ) -> Result<GridViewMut<'_, T, D>> {
                Ok(GridViewMut(Placement::flat((*self).as_view()).grid(shape)?, PhantomData))
            }
        }
    };
}

grids!(Buffer<T>);
grids!(ViewMut<'_, T>);

impl<'a, T: Element> View<'a, T> {
    /// The elements as a grid. Its shape must account for all of them.
    pub fn grid<const D: usize>(self, shape: [usize; D]) -> Result<GridView<'a, T, D>> {
        Ok(GridView(Placement::flat(self).grid(shape)?, PhantomData))
    }
}
