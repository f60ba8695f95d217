//! Reading elements by their indices.

use crate::{
    compute::{
        iter::{Chain, IntoIter, Iter, checked_extent, collect_all},
        reduce::map_and_test,
        trace::{Expr, ExprOf, Integer, Primitive, Traceable, zeroed},
    },
    error::{AlgorithmError, Error, Result},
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

/// The error for the first of `indices` that is not in `0..len`, once a kernel has seen one.
#[cold]
pub(super) fn out_of_bounds<I: Integer>(
    queue: &Queue,
    operation: &'static str,
    indices: impl Chain<Item = Expr<I>>,
    len: usize,
) -> Error {
    let tested = Iter(indices).map(|index| (index.cast::<u64>(), is_outside(index, len)));
    match tested.find(queue, |(_, outside)| outside) {
        Ok(Some((index, _))) => {
            let index = if I::KIND.is_signed() { (index as i64).into() } else { index.into() };
            AlgorithmError::IndexOutOfBounds { operation, index, len: len as u64 }.into()
        }
        Ok(None) => Error::invalid_input(format_args!(
            "`{operation}` was given an index out of bounds, by a closure that changes between calls"
        )),
        Err(error) => error,
    }
}

fn gather<T: Traceable, I: Integer, C: Chain<Item = Expr<I>>>(
    queue: &Queue,
    elements: View<'_, T>,
    indices: C,
) -> Result<Buffer<T>> {
    if C::FILTERED {
        return gather(queue, elements, Iter(indices).collect(queue)?.iter().0);
    }
    let len = elements.len();
    let fetched = Iter(&indices).with(&elements);
    let fetched =
        fetched.map(|(i, table)| (table.get_or(i, zeroed::<ExprOf<T>>()), is_outside(i, len)));
    collect_all::<ExprOf<T>>(queue, checked_extent(&indices)?, |outputs| {
        match map_and_test(queue, &fetched.0, outputs)? {
            true => Err(out_of_bounds(queue, "gather", &indices, len)),
            false => Ok(()),
        }
    })
}

for_sources! {
    T: Traceable;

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
