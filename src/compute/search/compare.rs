//! Comparing two sequences, and looking for one value.

use std::cmp::Ordering;

use crate::{
    compute::{
        iter::{Chain, Equatable, IndexedChain, IntoIter, Iter},
        reduce::{Order, reduce},
        trace::{Expr, Integer, Number, Traceable},
    },
    error::{AlgorithmError, Result},
    memory::Source,
    queue::Queue,
};

/// The pairs of items, as far as both sequences go.
fn common<A: IndexedChain, B: IndexedChain>(
    a: A,
    b: B,
) -> Result<Iter<impl IndexedChain<Item = (A::Item, B::Item)>>> {
    let len = AlgorithmError::fit_usize(a.extent()?.min(b.extent()?))?;
    Ok(Iter(a).take(len).zip(Iter(b).take(len)))
}

impl<C: IndexedChain> Iter<C> {
    /// The index of the last item for which `predicate` holds.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().rposition(&queue, |x| x.gt(1))?, Some(2));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn rposition(
        self,
        queue: &Queue,
        predicate: impl Fn(C::Item) -> Expr<bool>,
    ) -> Result<Option<usize>> {
        let matches = self.filter(predicate).0;
        let end = reduce(queue, &matches, Order::Free, 0, |index, _| index + 1, |a, b| a.max(b))?;
        end.checked_sub(1).map(AlgorithmError::fit_usize).transpose()
    }
}

impl<C: IndexedChain<Item: Equatable>> Iter<C> {
    /// Whether another iterator, buffer or view has as many items, and equal ones.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 2, 1])?;
    /// assert!(x.iter().eq(&queue, x.iter().rev())?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "equal")]
    pub fn eq<O>(self, queue: &Queue, other: O) -> Result<bool>
    where
        O: IntoIter<Chain: IndexedChain<Item = C::Item>>,
    {
        let other = other.into_iter();
        Ok(self.0.extent()? == other.0.extent()?
            && self.zip(other).all(queue, |(a, b)| a.equals(b))?)
    }

    /// The first index at which the two differ, or at which only one of them has an item. It is
    /// `None` if they are [equal](Self::eq).
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let y = Buffer::from_slice(&queue, &[3, 1, 5])?;
    /// assert_eq!(x.iter().mismatch(&queue, &y)?, Some(2));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn mismatch<O>(self, queue: &Queue, other: O) -> Result<Option<usize>>
    where
        O: IntoIter<Chain: IndexedChain<Item = C::Item>>,
    {
        let other = other.into_iter().0;
        let (own_len, other_len) = (self.0.extent()?, other.extent()?);
        let unequal = common(self.0, other)?.position(queue, |(a, b)| !a.equals(b))?;
        Ok(unequal.or((own_len != other_len).then_some(own_len.min(other_len) as usize)))
    }
}

impl<T: Number, C: IndexedChain<Item = Expr<T>>> Iter<C> {
    /// Compares with another iterator, buffer or view, as a dictionary orders words. It is `None`
    /// if the first pair that differs has a NaN.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1.0, f32::NAN])?;
    /// assert_eq!(x.iter().partial_cmp(&queue, &x)?, None);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn partial_cmp<O>(self, queue: &Queue, other: O) -> Result<Option<Ordering>>
    where
        O: IntoIter<Chain: IndexedChain<Item = Expr<T>>>,
    {
        const ALL_EQUAL: u64 = u64::MAX;
        let other = other.into_iter().0;
        let by_length = self.0.extent()?.cmp(&other.extent()?);
        let unequal = common(self.0, other)?.filter(|(a, b)| a.ne(b)).0;
        // The pair's order goes in the low bits of its position.
        let with_order = |index: Expr<u64>, (a, b): (Expr<T>, Expr<T>)| {
            index * 4 + a.gt(b).cast::<u64>() * 2 + a.lt(b).cast::<u64>()
        };
        Ok(
            match reduce(queue, &unequal, Order::Free, ALL_EQUAL, with_order, |a, b| a.min(b))? % 4
            {
                0 => None,
                1 => Some(Ordering::Less),
                2 => Some(Ordering::Greater),
                _ => Some(by_length),
            },
        )
    }

    /// [`partial_cmp`](Self::partial_cmp) for integers, which always have an order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let y = Buffer::from_slice(&queue, &[3, 1, 5])?;
    /// assert!(x.iter().cmp(&queue, &y)?.is_lt());
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "lexicographical_compare")]
    pub fn cmp<O>(self, queue: &Queue, other: O) -> Result<Ordering>
    where
        T: Integer,
        O: IntoIter<Chain: IndexedChain<Item = Expr<T>>>,
    {
        Ok(self.partial_cmp(queue, other)?.expect("integers are never NaN"))
    }
}

for_sources! {
    T: Traceable;

    /// Whether some element equals `value`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert!(x.contains(&queue, 4)?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn contains(&self, queue: &Queue, value: T) -> Result<bool> {
        self.iter().any(queue, move |element| element.equals(value.into_traced()))
    }

    /// Whether the first elements equal those of `prefix`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert!(x.starts_with(&queue, &Buffer::from_slice(&queue, &[3, 1])?)?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn starts_with(&self, queue: &Queue, prefix: &(impl Source<T> + ?Sized)) -> Result<bool> {
        let prefix = prefix.as_view();
        self.iter().take(prefix.len()).eq(queue, prefix)
    }

    /// Whether the last elements equal those of `suffix`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert!(x.ends_with(&queue, &Buffer::from_slice(&queue, &[4, 1])?)?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn ends_with(&self, queue: &Queue, suffix: &(impl Source<T> + ?Sized)) -> Result<bool> {
        let suffix = suffix.as_view();
        self.slice(self.len().saturating_sub(suffix.len())..)?.iter().eq(queue, suffix)
    }
}
