//! Dropping the items that repeat the one before.

use super::{
    access::{Side, neighbour},
    chain::{Chain, IndexedChain, Step},
    equatable::Equatable,
    iterator::Iter,
};
use crate::{
    compute::{
        engine::Bindings,
        trace::{Expr, IntoTraced, call, only_if},
    },
    error::Result,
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
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[10, 12, 25, 11])?;
    /// assert_eq!(x.iter().dedup_by_key(|x| x / 10).collect(&queue)?.to_vec(&queue)?, [10, 25, 11]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn dedup_by_key<K, F>(self, key: F) -> Iter<Dedup<C, F>>
    where
        K: IntoTraced<Traced: Equatable>,
        F: Fn(C::Item) -> K,
    {
        Iter(Dedup(self.0, key))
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
