//! Binary search, for one needle or many.

use crate::{
    compute::{
        iter::{Chain, IntoIter, range},
        sort::rank,
        trace::{Expr, ExprOf, Number, Table, Traceable, call, repeat, zeroed},
    },
    error::Result,
    memory::{Buffer, Source, View},
    queue::Queue,
};

fn element<T: Traceable>(table: Table<T>, index: Expr<u64>) -> ExprOf<T> {
    table.get_or(index, zeroed::<ExprOf<T>>())
}

/// How many leading elements pass the test. For any test and data, it is at most their number.
///
/// All searches of a table take equally many steps, so work-items do not diverge.
fn count_passing<T: Traceable>(
    table: Table<T>,
    passes: impl Fn(ExprOf<T>) -> Expr<bool>,
) -> Expr<u64> {
    let [zero, one] = [0u64, 1].map(Expr::literal);
    // The mask changes nothing, but shows that the loop is short.
    let steps = (Expr::literal(u64::BITS) - table.len().leading_zeros()) & Expr::literal(127);
    // The answer is one of `choices` numbers from `least` on.
    let search = repeat(steps, (zero, table.len() + one), |_, (least, choices)| {
        let half = choices >> one;
        let passed = passes(element(table, least + half - one));
        (passed.select(least + half, least), choices - half)
    });
    search.0
}

fn bounds<T: Number>(
    queue: &Queue,
    sorted: View<'_, T>,
    needles: impl IntoIter<Chain: Chain<Item = Expr<T>>>,
    goes_before: impl Fn(Expr<T::Unsigned>, Expr<T::Unsigned>) -> Expr<bool>,
) -> Result<Buffer<u64>> {
    let needles = needles.into_iter().map(rank).with(&sorted);
    let search = |(needle, table)| count_passing(table, |x| goes_before(rank(x), needle));
    needles.map(search).collect(queue)
}

fn binary_search<T: Number>(
    queue: &Queue,
    sorted: View<'_, T>,
    value: T,
) -> Result<Result<usize, usize>> {
    let search = range(0..1u32).with(&sorted).map(|(_, table)| {
        let needle = rank(Expr::captured(value));
        let place = count_passing(table, |x| rank(x).lt(needle));
        let found = place.lt(table.len()) & rank(element(table, place)).eq(needle);
        found.select(place, !place).cast::<i64>()
    });
    let place = search.sum(queue)?;
    Ok(if place >= 0 { Ok(place as usize) } else { Err(!place as usize) })
}

for_sources! {
    T: Traceable;

    /// The number of leading elements for which `predicate` holds, found by binary search. If
    /// those do not all come first, it is some number up to the length.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 1, 3, 4])?;
    /// assert_eq!(x.partition_point(&queue, |x| x.lt(4))?, 3);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("lower_bound", "upper_bound", "equal_range"))]
    pub fn partition_point(
        &self,
        queue: &Queue,
        predicate: impl Fn(ExprOf<T>) -> Expr<bool>,
    ) -> Result<usize> {
        let search = |(_, table)| count_passing(table, |x| call(&predicate, |f| f(x)));
        Ok(range(0..1u32).with(self).map(search).sum(queue)? as usize)
    }
}

for_sources! {
    /// Searches sorted elements for `value`: `Ok` with its first index, or `Err` with the index at
    /// which it would go. Floats are compared as by [`f32::total_cmp`], the order of `sort`.
    ///
    /// If the elements are not sorted, the index is some number up to the length.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 1, 3, 4])?;
    /// assert_eq!(x.binary_search(&queue, 3)?, Ok(2));
    /// assert_eq!(x.binary_search(&queue, 9)?, Err(4));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn binary_search(&self, queue: &Queue, value: T) -> Result<Result<usize, usize>> {
        binary_search(queue, self.as_view(), value)
    }

    /// For each of `needles`, how many of these sorted elements are less: the first index at which
    /// it could go. See [`binary_search`](Self::binary_search) for floats and unsorted elements.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let sorted = Buffer::from_slice(&queue, &[10, 20, 20, 30])?;
    /// let needles = Buffer::from_slice(&queue, &[20, 35, 5])?;
    /// assert_eq!(sorted.lower_bounds(&queue, &needles)?.to_vec(&queue)?, [1, 4, 0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "searchsorted")]
    pub fn lower_bounds(
        &self,
        queue: &Queue,
        needles: impl IntoIter<Chain: Chain<Item = Expr<T>>>,
    ) -> Result<Buffer<u64>> {
        bounds(queue, self.as_view(), needles, |element, needle| element.lt(needle))
    }

    /// For each of `needles`, how many of these sorted elements are less or equal: the last index
    /// at which it could go.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let sorted = Buffer::from_slice(&queue, &[10, 20, 20, 30])?;
    /// let needles = Buffer::from_slice(&queue, &[20, 35, 5])?;
    /// assert_eq!(sorted.upper_bounds(&queue, &needles)?.to_vec(&queue)?, [3, 4, 0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn upper_bounds(
        &self,
        queue: &Queue,
        needles: impl IntoIter<Chain: Chain<Item = Expr<T>>>,
    ) -> Result<Buffer<u64>> {
        bounds(queue, self.as_view(), needles, |element, needle| element.le(needle))
    }
}
