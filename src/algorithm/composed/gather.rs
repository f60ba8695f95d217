//! Reading elements by their indices.

use crate::{
    algorithm::iter::{Chain, IntoIter, Iter},
    error::{AlgorithmError, Error, Result},
    expr::{Expr, Integer, Number, Primitive},
    memory::{Buffer, Source, View},
    queue::Queue,
};

/// Whether `index` is not in `0..len`. It compares in the index's own width, which suits vectors.
pub(super) fn is_outside<I: Integer>(index: Expr<I>, len: usize) -> Expr<bool> {
    let Some(last) = (len as u64).checked_sub(1) else { return Expr::literal(true) };
    // As unsigned numbers, negative indices are above the largest one.
    let last = I::Unsigned::from_word(last.min(I::MIN_IDENTITY.to_word()));
    index.bit_pattern().gt(Expr::captured(last))
}

/// Waits for the device, and refuses the first index that is not in `0..len`.
pub(super) fn check_indices<I: Integer>(
    queue: &Queue,
    operation: &'static str,
    indices: impl Chain<Item = Expr<I>>,
    len: usize,
) -> Result<()> {
    let judged = Iter(&indices).map(|index| (index.cast::<u64>(), is_outside(index, len)));
    if judged.filter(|(_, outside)| outside).count(queue)? == 0 {
        return Ok(());
    }
    let first = judged.find(queue, |(_, outside)| outside)?;
    first.map_or(Ok(()), |(index, _)| Err(out_of_bounds::<I>(operation, index, len)))
}

/// The error for an index of type `I`, which was cast to `u64`.
pub(super) fn out_of_bounds<I: Integer>(operation: &'static str, index: u64, len: usize) -> Error {
    let index = if I::KIND.is_signed() { (index as i64).into() } else { index.into() };
    AlgorithmError::IndexOutOfBounds { operation, index, len: len as u64 }.into()
}

fn gather<T: Number, I: Integer>(
    queue: &Queue,
    elements: View<'_, T>,
    indices: impl Chain<Item = Expr<I>>,
) -> Result<Buffer<T>> {
    let fetched = Iter(&indices).with(&elements).map(|(i, table)| table.get_or(i, T::default()));
    let fetched = fetched.collect(queue)?;
    check_indices(queue, "gather", indices, elements.len())?;
    Ok(fetched)
}

for_sources! {
    /// The elements at `indices`, which are integers of any type.
    ///
    /// It waits for the device, since an index out of bounds is an error. [`Iter::with`] reads by
    /// index without waiting, with a default for such indices.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[10, 20, 30])?;
    /// let indices = Buffer::from_slice(&queue, &[2u32, 0, 2])?;
    /// assert_eq!(x.gather(&queue, &indices)?.to_vec(&queue)?, [30, 10, 30]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("permute", "index_select"))]
    pub fn gather<I: Integer>(
        &self,
        queue: &Queue,
        indices: impl IntoIter<Chain: Chain<Item = Expr<I>>>,
    ) -> Result<Buffer<T>> {
        gather(queue, self.as_view(), indices.into_iter().0)
    }
}
