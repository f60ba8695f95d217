//! What the host can pass for a kernel's output.

use crate::{
    compute::grid::{GridViewMut, Placement},
    element::Element,
    memory::{Buffer, Source, ViewMut},
};

mod sealed {
    pub trait Output<T> {
        fn placement(&self) -> super::Placement<'_>;
    }
}

/// What a kernel can write: a [`Buffer`], a [`ViewMut`] or a [`GridViewMut`].
pub trait Output<T>: sealed::Output<T> {}

impl<T, O: sealed::Output<T>> Output<T> for O {}

impl<T, const D: usize> sealed::Output<T> for GridViewMut<'_, T, D> {
    fn placement(&self) -> Placement<'_> {
        self.0
    }
}

impl<T: Element> sealed::Output<T> for Buffer<T> {
    fn placement(&self) -> Placement<'_> {
        Placement::flat(self.as_view())
    }
}

impl<T: Element> sealed::Output<T> for ViewMut<'_, T> {
    fn placement(&self) -> Placement<'_> {
        Placement::flat(self.as_view())
    }
}
