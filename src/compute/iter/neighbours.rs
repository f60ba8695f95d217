//! Lazy adaptors that see each item beside its neighbour.

#![allow(unsafe_code)]

use super::{
    access::{Side, existing_item, neighbour},
    chain::{Chain, IndexedChain, Step},
    iterator::Iter,
};
use crate::{
    compute::{
        engine::Bindings,
        trace::{Expr, Lanewise},
    },
    error::Result,
};

impl<C: IndexedChain> Iter<C> {
    /// Each item but the last, paired with the next: what `windows(2)` gives for a slice.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 5, 5, 2])?;
    /// let repeat = x.iter().tuple_windows().position(&queue, |(a, b)| a.eq(b))?;
    /// assert_eq!(repeat, Some(1));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("windows", "pairwise", "adjacent_find"))]
    pub fn tuple_windows(self) -> Iter<Windows<C>> {
        Iter(Windows(self.0))
    }
}

impl<C: IndexedChain<Item: Lanewise>> Iter<C> {
    /// The first item, and then each item minus the one before. This undoes a running sum.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().differences().collect(&queue)?.to_vec(&queue)?, [3, -2, 3, -3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("adjacent_difference", "diff"))]
    pub fn differences(self) -> Iter<Differences<C>> {
        Iter(Differences(self.0))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Windows<C>(C);

impl<C: IndexedChain> IndexedChain for Windows<C> {}
impl<C: IndexedChain> Chain for Windows<C> {
    type Item = (C::Item, C::Item);
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        Ok(self.0.extent()?.saturating_sub(1))
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        let (item, _) = self.0.trace(index, bindings);
        // SAFETY: this chain is one shorter than the inner one.
        ((item, unsafe { existing_item(&self.0, index + 1, bindings) }), None)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Differences<C>(C);

impl<C> IndexedChain for Differences<C> where Self: Chain {}
impl<C: IndexedChain<Item: Lanewise>> Chain for Differences<C> {
    type Item = C::Item;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        let (item, _) = self.0.trace(index, bindings);
        let (follows, previous) = neighbour(&self.0, index, Side::Before, bindings);
        (follows.select(item.lanewise(previous, |a, b| a - b), item), None)
    }
}
