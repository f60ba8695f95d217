//! The terminal operations that give running totals.

use super::launch::{Scanned, compact, scan};
use crate::{
    compute::{
        engine::Bindings,
        iter::{
            Chain, Collect, IndexedChain, Iter, checked_extent, collect_all, collect_some,
            only_output,
        },
        reduce::{Maybe, combine_present},
        trace::{IntoTraced, Stored, Traced, call, captured, only_if},
    },
    error::Result,
    memory::Sink,
    queue::Queue,
};

/// An associative operation, and the start of an exclusive scan or `None` for an inclusive one.
struct Totals<V: Traced, F> {
    start: Option<V::Host>,
    operation: F,
}

impl<V: Traced, R: IntoTraced<Traced = V>, F: Fn(V, V) -> R> Totals<V, F> {
    fn new(start: Option<V::Host>, operation: F) -> Self {
        Self { start, operation }
    }

    fn combine(&self, a: V, b: V) -> V {
        call(&self.operation, |f| f(a, b).into_traced())
    }

    fn output(&self, (has_before, before): Maybe<V>, through: V) -> V {
        let Some(start) = self.start.map(captured) else {
            return through;
        };
        let total = only_if(Some(has_before), || self.combine(start, before));
        has_before.select(total, start)
    }

    fn write_all<'a, C>(&self, queue: &Queue, chain: &'a C, outputs: Bindings<'a>) -> Result<()>
    where
        C: Chain<Item = V>,
    {
        let finish = |at: Scanned<V, V>| self.output((at.index.ne(0), at.before), at.through);
        let combine = |a, b| self.combine(a, b);
        scan(queue, chain, outputs, |item, _| item, combine, finish)
    }

    fn write_kept<'a, C>(&self, queue: &Queue, chain: &'a C, outputs: Bindings<'a>) -> Result<u64>
    where
        C: Chain<Item = V>,
    {
        let lift = |item, kept| (kept, (kept, item));
        let combine = |a, b| combine_present(a, b, |a, b| self.combine(a, b));
        let finish = |at: Scanned<V, Maybe<V>>| self.output(at.before, at.through.1);
        compact(queue, chain, outputs, lift, combine, finish)
    }

    fn collect<C: Chain<Item = V>>(&self, queue: &Queue, chain: &C) -> Result<V::Buffers>
    where
        V: Collect,
    {
        let len = checked_extent(chain)?;
        if C::FILTERED {
            collect_some::<V>(queue, len, |outputs| self.write_kept(queue, chain, outputs))
        } else {
            collect_all::<V>(queue, len, |outputs| self.write_all(queue, chain, outputs))
        }
    }
}

impl<C: Chain<Item: Collect>> Iter<C> {
    /// The running totals: `x0`, `f(x0, x1)`, `f(f(x0, x1), x2)` and so on. `f` should be
    /// associative, as for [`reduce`](Self::reduce).
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let ends = x.iter().scan(&queue, |a, b| a + b)?;
    /// assert_eq!(ends.to_vec(&queue)?, [3, 4, 8, 9]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("inclusive_scan", "prefix_sum", "partial_sum"))]
    pub fn scan<R: IntoTraced<Traced = C::Item>>(
        self,
        queue: &Queue,
        f: impl Fn(C::Item, C::Item) -> R,
    ) -> Result<<C::Item as Collect>::Buffers> {
        Totals::new(None, f).collect(queue, &self.0)
    }

    /// The total before each item: `start`, `f(start, x0)`, `f(f(start, x0), x1)` and so on.
    /// `start` need not be an identity of `f`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let starts = x.iter().exclusive_scan(&queue, 0, |a, b| a + b)?;
    /// assert_eq!(starts.to_vec(&queue)?, [0, 3, 4, 8]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn exclusive_scan<R: IntoTraced<Traced = C::Item>>(
        self,
        queue: &Queue,
        start: <C::Item as Traced>::Host,
        f: impl Fn(C::Item, C::Item) -> R,
    ) -> Result<<C::Item as Collect>::Buffers> {
        Totals::new(Some(start), f).collect(queue, &self.0)
    }
}

impl<V: Stored, C: IndexedChain<Item = V>> Iter<C> {
    /// [`scan`](Self::scan) into a buffer or view of the same length.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let mut totals = Buffer::zeroed(&queue, 4)?;
    /// x.iter().scan_into(&queue, &mut totals, |a, b| a + b)?;
    /// assert_eq!(totals.to_vec(&queue)?, [3, 4, 8, 9]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn scan_into(
        self,
        queue: &Queue,
        target: &mut impl Sink<V::Host>,
        f: impl Fn(V, V) -> V,
    ) -> Result<()> {
        let output = only_output("scan_into", &self.0, target)?;
        Totals::new(None, f).write_all(queue, &self.0, output)
    }

    /// [`exclusive_scan`](Self::exclusive_scan) into a buffer or view of the same length.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let mut totals = Buffer::zeroed(&queue, 4)?;
    /// x.iter().exclusive_scan_into(&queue, &mut totals, 10, |a, b| a + b)?;
    /// assert_eq!(totals.to_vec(&queue)?, [10, 13, 14, 18]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn exclusive_scan_into(
        self,
        queue: &Queue,
        target: &mut impl Sink<V::Host>,
        start: V::Host,
        f: impl Fn(V, V) -> V,
    ) -> Result<()> {
        let output = only_output("exclusive_scan_into", &self.0, target)?;
        Totals::<V, _>::new(Some(start), f).write_all(queue, &self.0, output)
    }
}
