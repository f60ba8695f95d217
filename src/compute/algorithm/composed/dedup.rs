//! Dropping the items that repeat the one before.

use super::{
    access::{Side, neighbour},
    order::Equatable,
};
use crate::{
    compute::{
        algorithm::{
            bindings::Bindings,
            iter::{Chain, IndexedChain, Iter, Step},
        },
        trace::{Expr, IntoTraced, Number, call, only_if},
    },
    error::Result,
    memory::Buffer,
    queue::Queue,
};

impl<C: IndexedChain> Iter<C> {
    /// Keeps the first of each run of equal items. After a sort, that leaves the distinct ones.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[7, 7, 2, 2, 2, 7])?;
    /// assert_eq!(x.iter().dedup().collect(&queue)?.to_vec(&queue)?, [7, 2, 7]);
    /// assert_eq!(x.iter().dedup().count(&queue)?, 3);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("unique", "unique_copy"))]
    pub fn dedup(self) -> Iter<Dedup<C, impl Fn(C::Item) -> C::Item + Copy>>
    where
        C::Item: Equatable,
    {
        self.dedup_by_key(|item| item)
    }

    /// Keeps the first of each run of items with equal keys.
    pub fn dedup_by_key<K, F>(self, key: F) -> Iter<Dedup<C, F>>
    where
        K: IntoTraced<Traced: Equatable>,
        F: Fn(C::Item) -> K,
    {
        Iter(Dedup(self.0, key))
    }
}

impl<T: Number> Buffer<T> {
    /// Removes the elements that equal the one before, and shortens the buffer. Waits for the
    /// device. For a view, see [`Iter::dedup`].
    #[doc(alias = "unique")]
    pub fn dedup(&mut self, queue: &Queue) -> Result<()> {
        self.dedup_by_key(queue, |element| element)
    }

    /// Removes the elements whose key equals that of the one before.
    pub fn dedup_by_key<K: IntoTraced<Traced: Equatable>>(
        &mut self,
        queue: &Queue,
        key: impl Fn(Expr<T>) -> K,
    ) -> Result<()> {
        let kept = self.iter().dedup_by_key(key).collect(queue)?;
        self.shorten_to(queue, &kept)
    }

    /// Removes the elements for which `predicate` does not hold, and shortens the buffer. Waits
    /// for the device. For a view, see [`Iter::filter`].
    #[doc(alias("remove", "remove_if"))]
    pub fn retain(
        &mut self,
        queue: &Queue,
        predicate: impl Fn(Expr<T>) -> Expr<bool>,
    ) -> Result<()> {
        let kept = self.iter().filter(predicate).collect(queue)?;
        self.shorten_to(queue, &kept)
    }

    /// Copies, since a raw handle to this buffer's memory stays valid for as long as it lives.
    fn shorten_to(&mut self, queue: &Queue, kept: &Self) -> Result<()> {
        if kept.len() < self.len() {
            self.slice_mut(..kept.len())?.copy_from(queue, kept)?;
            self.truncate(kept.len());
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Dedup<C, F>(C, F);

impl<C: IndexedChain, K: IntoTraced<Traced: Equatable>, F: Fn(C::Item) -> K> Chain for Dedup<C, F> {
    type Item = C::Item;
    const FILTERED: bool = true;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        let key = |item| call(&self.1, |f| f(item).into_traced());
        let (item, _) = self.0.trace(index, bindings);
        let (follows, previous) = neighbour(&self.0, index, Side::Before, bindings);
        let previous = only_if(Some(follows), || key(previous));
        (item, Some(!(follows & key(item).equals(previous))))
    }
}
