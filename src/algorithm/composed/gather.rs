//! Reading elements by their indices.

use crate::{
    algorithm::iter::{Chain, IntoIter, Iter},
    error::{AlgorithmError, Result},
    expr::{Expr, Integer, Number},
    memory::{Buffer, Source, View},
    queue::Queue,
};

/// Waits for the device, and refuses the first index that is not in `0..len`.
pub(super) fn check_indices<I: Integer>(
    queue: &Queue,
    operation: &'static str,
    indices: impl Chain<Item = Expr<I>>,
    len: usize,
) -> Result<()> {
    let len = len as u64;
    let indices = Iter(&indices).map(|index| index.cast::<u64>());
    let is_outside = move |index: Expr<u64>| index.ge(len);
    if !indices.any(queue, is_outside)? {
        return Ok(());
    }
    indices.find(queue, is_outside)?.map_or(Ok(()), |bits| {
        let index = if I::KIND.is_signed() { (bits as i64).into() } else { bits.into() };
        Err(AlgorithmError::IndexOutOfBounds { operation, index, len }.into())
    })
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
