//! [`Segments`], the ways to make it, and its lazy adaptors.

#![allow(unsafe_code)]

use std::fmt;

use super::{layout::Layout, offsets::Offsets};
use crate::{
    compute::{
        engine::Bindings,
        grid::{GridView, height_of},
        iter::{
            Chain, Collect, Filter, IndexedChain, IntoIter, Iter, Map, Step, Zip, existing_item,
        },
        trace::{Expr, IntoTraced, Traceable},
    },
    error::{AlgorithmError, Result},
    queue::Queue,
};

/// A lazy sequence that is divided into rows, columns or segments of unequal length.
///
/// Its adaptors work on single items, as those of an [`Iter`] do. Its reductions give a buffer with
/// a value for each segment, and its scans start again with each. None waits for the device.
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let x = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
/// let matrix = x.grid([3, 2])?;
/// assert_eq!(matrix.rows().map(|x| x * x).sum(&queue)?.to_vec(&queue)?, [14, 77]);
/// assert_eq!(matrix.columns().max(&queue)?.to_vec(&queue)?, [4, 5, 6]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "segments are lazy and do nothing until a method that takes a queue runs them"]
pub struct Segments<'o, C> {
    pub(super) chain: C,
    pub(super) layout: Layout<'o>,
}

impl<'a, T: Traceable> GridView<'a, T> {
    /// The elements, divided into rows. See [`Segments`].
    #[doc(alias = "axis")]
    pub fn rows(&self) -> Segments<'static, <Self as IntoIter>::Chain> {
        Segments { chain: self.iter().0, layout: Layout::Rows(self.shape().map(|len| len as u64)) }
    }

    /// The elements, divided into columns. See [`Segments`].
    pub fn columns(&self) -> Segments<'static, <Self as IntoIter>::Chain> {
        let layout = Layout::Columns(self.shape().map(|len| len as u64));
        Segments { chain: self.iter().0, layout }
    }
}

impl<C: IndexedChain> Iter<C> {
    /// Divides the items into rows of `width`. If some are left over, running the chain gives an
    /// error.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// assert_eq!(safecl::range(0..6).rows(3).sum(&queue)?.to_vec(&queue)?, [3, 12]);
    /// assert_eq!(safecl::range(0..6).columns(3).sum(&queue)?.to_vec(&queue)?, [3, 5, 7]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("chunks", "chunks_exact"))]
    pub fn rows(self, width: usize) -> Segments<'static, C> {
        Segments { layout: Layout::Rows([width as u64, height_of(&self.0, width)]), chain: self.0 }
    }

    /// Takes the items as [rows](Self::rows) of `width`, and divides them into that many columns.
    pub fn columns(self, width: usize) -> Segments<'static, C> {
        let layout = Layout::Columns([width as u64, height_of(&self.0, width)]);
        Segments { layout, chain: self.0 }
    }

    /// Divides the items at these [`Offsets`]. Unless the last is the number of items, running the
    /// chain gives an error.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue, compute::Offsets};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// // The sparse matrix [[2, 0, 1], [0, 3, 0]], times a vector.
    /// let rows = Offsets::new(&queue, &Buffer::from_slice(&queue, &[0, 2, 3])?)?;
    /// let columns = Buffer::from_slice(&queue, &[0u32, 2, 1])?;
    /// let values = Buffer::from_slice(&queue, &[2.0f32, 1.0, 3.0])?;
    /// let x = Buffer::from_slice(&queue, &[1.0f32, 10.0, 100.0])?;
    ///
    /// let terms = values.iter().zip(&columns).with(&x).map(|((a, k), x)| a * x.get_or(k, 0.0));
    /// assert_eq!(terms.segments(&rows).sum(&queue)?.to_vec(&queue)?, [102.0, 30.0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("segmented_reduce", "spmv", "ragged"))]
    pub fn segments(self, offsets: &Offsets) -> Segments<'_, C> {
        Segments { chain: self.0, layout: Layout::Offsets(offsets) }
    }
}

impl<'o, C: Chain> Segments<'o, C> {
    fn adapt<D>(self, adaptor: impl FnOnce(Iter<C>) -> Iter<D>) -> Segments<'o, D> {
        Segments { chain: adaptor(Iter(self.chain)).0, layout: self.layout }
    }

    /// Replaces each item with `f(item)`.
    pub fn map<U: IntoTraced, F: Fn(C::Item) -> U>(self, f: F) -> Segments<'o, Map<C, F>> {
        self.adapt(|items| items.map(f))
    }

    /// Leaves the items for which `predicate` fails out of a reduction.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, -2, 3, -4, -5, -6])?;
    /// let positive = x.grid([3, 2])?.rows().filter(|x| x.gt(0)).count(&queue)?;
    /// assert_eq!(positive.to_vec(&queue)?, [2, 0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn filter<F: Fn(C::Item) -> Expr<bool>>(self, predicate: F) -> Segments<'o, Filter<C, F>> {
        self.adapt(|items| items.filter(predicate))
    }

    /// Pairs each item with its segment's value. `values` has one for each segment.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 20, 3, 10])?;
    /// let columns = x.grid([2, 2])?.columns();
    /// let least = columns.min(&queue)?;
    /// let excess = columns.broadcast(&least).map(|(x, least)| x - least).collect(&queue)?;
    /// assert_eq!(excess.to_vec(&queue)?, [0, 10, 2, 0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn broadcast<V: IntoIter<Chain: IndexedChain>>(
        self,
        values: V,
    ) -> Segments<'o, Broadcast<'o, C, V::Chain>> {
        let layout = self.layout;
        Segments { chain: Broadcast(self, values.into_iter().0), layout }
    }

    /// The items without their segments, in the order that they came in.
    pub fn items(self) -> Iter<C> {
        Iter(self.chain)
    }

    /// Stores the [`items`](Self::items) in a new buffer, as [`Iter::collect`] does.
    pub fn collect(self, queue: &Queue) -> Result<<C::Item as Collect>::Buffers>
    where
        C::Item: Collect,
    {
        self.layout.check(&self.chain)?;
        self.items().collect(queue)
    }
}

impl<'o, C: IndexedChain> Segments<'o, C> {
    /// Pairs the items with those of an iterator, buffer, view or grid of the same length, in the
    /// order of [`items`](Self::items).
    pub fn zip<O: IntoIter<Chain: IndexedChain>>(self, other: O) -> Segments<'o, Zip<C, O::Chain>> {
        self.adapt(|items| items.zip(other))
    }

    /// Pairs each item with its index within its segment, an `Expr<u64>`, which comes first.
    ///
    /// ```
    /// # use safecl::{Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let (indices, _) = safecl::range(0..6).rows(3).enumerate().collect(&queue)?;
    /// assert_eq!(indices.to_vec(&queue)?, [0, 1, 2, 0, 1, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn enumerate(self) -> Segments<'o, Positions<'o, C>> {
        Segments { layout: self.layout, chain: Positions(self) }
    }
}

impl<C> fmt::Debug for Segments<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Segments").field(&self.layout).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Broadcast<'o, C, V>(Segments<'o, C>, V);

impl<C: IndexedChain, V: IndexedChain> IndexedChain for Broadcast<'_, C, V> {}
impl<C: Chain, V: IndexedChain> Chain for Broadcast<'_, C, V> {
    type Item = (C::Item, V::Item);
    const FILTERED: bool = C::FILTERED;

    fn extent(&self) -> Result<u64> {
        let Segments { chain, layout } = &self.0;
        let len = layout.prepare(chain)?;
        AlgorithmError::equal_lengths("broadcast", layout.segment_count(), self.1.extent()?)?;
        Ok(len)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        let (item, kept) = self.0.chain.trace(index, bindings);
        let segment = self.0.layout.segment_of(index, bindings);
        // SAFETY: `extent` has found a value for each segment.
        ((item, unsafe { existing_item(&self.1, segment, bindings) }), kept)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Positions<'o, C>(Segments<'o, C>);

impl<C: IndexedChain> IndexedChain for Positions<'_, C> {}
impl<C: IndexedChain> Chain for Positions<'_, C> {
    type Item = (Expr<u64>, C::Item);
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        self.0.layout.prepare(&self.0.chain)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        let Segments { chain, layout } = &self.0;
        let segment = layout.segment_of(index, bindings);
        ((layout.position_of(index, segment, bindings), chain.trace(index, bindings).0), None)
    }
}
