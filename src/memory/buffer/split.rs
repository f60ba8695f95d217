//! Dividing views into parts that are used at once.

use super::{ViewMut, view};
use crate::{
    element::Element,
    error::{Error, Result},
    runtime::Span,
};

impl<'a, T: Element> ViewMut<'a, T> {
    /// Like [`split_at_mut`](Self::split_at_mut), with parts that live as long as this view could.
    ///
    /// ```
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    /// let mut buffer = safecl::Buffer::from_slice(&queue, &[0u32, 1, 2, 3, 4])?;
    /// let (mut left, right) = buffer.slice_mut(1..)?.into_split_at(2)?;
    /// left.copy_from(&queue, &right)?;
    /// assert_eq!(buffer.to_vec(&queue)?, [0, 3, 4, 3, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn into_split_at(self, mid: usize) -> Result<(Self, Self)> {
        let (left, right) =
            (view::slice::<T>(self.span, ..mid)?, view::slice::<T>(self.span, mid..)?);
        self.span.allocation.resource.split();
        Ok((Self::new(left), Self::new(right)))
    }

    /// Like [`chunks_mut`](Self::chunks_mut), with parts that live as long as this view could.
    pub fn into_chunks(
        self,
        size: usize,
    ) -> Result<impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + use<'a, T>> {
        let parts = chunks::<T>(self.span, size)?;
        self.span.allocation.resource.split();
        Ok(parts.map(Self::new))
    }
}

/// The parts of `span` with `size` elements each, and then the rest.
pub(super) fn chunks<T>(
    span: Span<'_>,
    size: usize,
) -> Result<impl ExactSizeIterator<Item = Span<'_>> + DoubleEndedIterator + use<'_, T>> {
    if size == 0 {
        return Err(Error::invalid_input("cannot divide a buffer into chunks of 0 elements"));
    }
    let bytes = size.saturating_mul(size_of::<T>());
    Ok((0..span.bytes).step_by(bytes).map(move |at| span.part(at, bytes.min(span.bytes - at))))
}
