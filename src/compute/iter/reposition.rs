//! Lazy adaptors that move items to other positions.

#![allow(unsafe_code)]

use super::{
    access::{existing_item, item_at, len_of},
    chain::{Chain, IndexedChain, Step, map},
    iterator::{IntoIter, Iter},
};
use crate::{
    compute::{
        engine::{Bindings, Strategy},
        trace::{Expr, Traced},
    },
    error::{AlgorithmError, Result},
    queue::Queue,
};

impl<C: IndexedChain> Iter<C> {
    /// The items from last to first.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 2, 3, 4])?;
    /// let last_three = x.iter().rev().take(3).collect(&queue)?;
    /// assert_eq!(last_three.to_vec(&queue)?, [4, 3, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "reverse_copy")]
    pub fn rev(self) -> Iter<Rev<C>> {
        Iter(Rev(self.0))
    }

    /// The first `count` items, or all of them if there are fewer.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().take(2).sum(&queue)?, 4);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn take(self, count: usize) -> Iter<Take<C>> {
        Iter(Take(self.0, count as u64))
    }

    /// The items after the first `count`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().skip(2).collect(&queue)?.to_vec(&queue)?, [4, 1]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn skip(self, count: usize) -> Iter<Skip<C>> {
        Iter(Skip(self.0, count as u64))
    }

    /// These items, and then those of another iterator, buffer or view.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let both = x.iter().chain(safecl::range(7..9)).collect(&queue)?;
    /// assert_eq!(both.to_vec(&queue)?, [3, 1, 4, 1, 7, 8]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("concat", "rotate_copy"))]
    pub fn chain<O>(self, other: O) -> Iter<Concat<C, O::Chain>>
    where
        C::Item: Traced,
        O: IntoIter<Chain: IndexedChain<Item = C::Item>>,
    {
        Iter(Concat(self.0, other.into_iter().0))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rev<C>(C);

impl<C: IndexedChain> IndexedChain for Rev<C> {}
impl<C: IndexedChain> Chain for Rev<C> {
    type Item = C::Item;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        // SAFETY: mirrored, an index below the length is still below it.
        (unsafe { existing_item(&self.0, len_of(self) - 1 - index, bindings) }, None)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Take<C>(C, u64);

impl<C: IndexedChain> IndexedChain for Take<C> {}
impl<C: IndexedChain> Chain for Take<C> {
    type Item = C::Item;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        Ok(self.0.extent()?.min(self.1))
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        self.0.trace(index, bindings)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Skip<C>(C, u64);

impl<C: IndexedChain> IndexedChain for Skip<C> {}
impl<C: IndexedChain> Chain for Skip<C> {
    type Item = C::Item;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        Ok(self.0.extent()?.saturating_sub(self.1))
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        // SAFETY: this chain is shorter than the inner one by the count, or empty.
        (unsafe { existing_item(&self.0, index + Expr::captured(self.1), bindings) }, None)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Concat<A, B>(A, B);

impl<A, B> IndexedChain for Concat<A, B> where Self: Chain {}
impl<A: IndexedChain<Item: Traced>, B: IndexedChain<Item = A::Item>> Chain for Concat<A, B> {
    type Item = A::Item;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        let (first, second) = (self.0.extent()?, self.1.extent()?);
        let too_long = || AlgorithmError::TooLong { len: first, limit: u64::MAX - second }.into();
        first.checked_add(second).ok_or_else(too_long)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<A::Item> {
        let first_len = len_of(&self.0);
        let first = item_at(&self.0, index, bindings);
        let second = item_at(&self.1, index - first_len, bindings);
        (index.lt(first_len).select(first, second), None)
    }

    /// A CPU reads both sides under masks, so a long chain is quicker in two launches.
    fn write<'a>(&'a self, queue: &Queue, outputs: Bindings<'a>) -> Result<()> {
        let len = self.extent()?;
        queue.state.context.check()?;
        if queue.strategy() != Strategy::Cpu || len < 1 << 16 {
            return map(queue, self, outputs);
        }
        // Whatever refuses one side does so before the other is written.
        map(queue, &Take(self, 0), outputs.part_of_outputs(0..0))?;
        let first_len = self.0.extent()?;
        self.0.write(queue, outputs.part_of_outputs(0..first_len))?;
        self.1.write(queue, outputs.part_of_outputs(first_len..len))
    }
}
