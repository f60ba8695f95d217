//! [`Iter`], and the ways to make one.

use std::{fmt, ops::Range};

use super::{
    adaptors::{Counting, Elements, Enumerate, Filter, Map, RangeIndex, With, Zip},
    chain::{Chain, IndexedChain, trace_load},
};
use crate::{
    compute::{
        engine::Bindings,
        trace::{Expr, IntoTraced, Trace, Traceable, Traced},
    },
    error::Result,
    memory::{Buffer, Source, View, ViewMut},
};

/// A lazy sequence of values on the device.
///
/// Adaptors such as [`map`](Self::map) do no work. A terminal operation, such as
/// [`sum`](Self::sum), takes the queue and runs the whole chain as one kernel without intermediate
/// buffers. That kernel is compiled on first use and kept with the context.
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let x = Buffer::from_slice(&queue, &[1.0f32, -2.0, 3.0])?;
/// let y = Buffer::from_slice(&queue, &[4.0f32, 5.0, 6.0])?;
///
/// let products = x.iter().zip(y.iter()).map(|(x, y)| x * y);
/// assert_eq!(products.filter(|p| p.gt(0.0)).sum(&queue)?, 22.0);
/// assert_eq!(products.collect(&queue)?.to_vec(&queue)?, [4.0, -10.0, 18.0]);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// Closures are given [`Expr`] values and run on the host, once or a few times, for each
/// terminal operation.
#[derive(Clone, Copy)]
#[must_use = "iterators are lazy and do nothing until a method that takes a queue runs them"]
pub struct Iter<C>(pub(crate) C);

/// The integers in `range`, which take no memory. Like Rust's, the range is empty if it runs
/// backward.
///
/// ```
/// # use safecl::{Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// assert_eq!(safecl::range(1..11u32).map(|n| n * n).sum(&queue)?, 385);
/// # Ok::<(), safecl::Error>(())
/// ```
pub fn range<I: RangeIndex>(range: Range<I>) -> Iter<Counting<I::Item>> {
    Iter(Counting::new(range))
}

impl<C: Chain> Iter<C> {
    /// Replaces each item with `f(item)`, which may be a tuple, a vector, an array or a struct.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().map(|x| x * 10).collect(&queue)?.to_vec(&queue)?, [30, 10, 40, 10]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn map<U: IntoTraced, F: Fn(C::Item) -> U>(self, f: F) -> Iter<Map<C, F>> {
        Iter(Map(self.0, f))
    }

    /// Keeps the items for which `predicate` holds, in order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().filter(|x| x.gt(1)).collect(&queue)?.to_vec(&queue)?, [3, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn filter<F: Fn(C::Item) -> Expr<bool>>(self, predicate: F) -> Iter<Filter<C, F>> {
        Iter(Filter(self.0, predicate))
    }

    /// Pairs each item with a [`Table`](crate::compute::Table), through which a closure can read
    /// `source` at any index.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 2, 4, 8])?;
    /// let neighbours = safecl::range(0..x.len())
    ///     .with(&x)
    ///     .map(|(i, x)| x.get_or(i - 1, 0) + x.get_or(i + 1, 0));
    /// assert_eq!(neighbours.collect(&queue)?.to_vec(&queue)?, [2, 5, 10, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn with<T: Traceable>(self, source: &(impl Source<T> + ?Sized)) -> Iter<With<'_, C, T>> {
        Iter(With(self.0, source.as_view()))
    }

    /// The OpenCL C that the chain's closures become: a function that returns the fields of an
    /// item, and last whether it passes the filters. The programs that are built around it are
    /// logged at [`LogLevel::Trace`](crate::LogLevel::Trace).
    ///
    /// ```
    /// let roots = safecl::range(0..9).map(|n| n.cast::<f32>().sqrt());
    /// assert!(roots.source()?.contains("sqrt("));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn source(&self) -> Result<String>
    where
        C::Item: Traced,
    {
        let mut bindings = Bindings::default();
        let trace = Trace::begin();
        trace_load(&trace, &self.0, &mut bindings);
        Ok(trace.finish()?.source(&bindings.row().collect::<Vec<_>>(), false))
    }
}

impl<C: IndexedChain> Iter<C> {
    /// Pairs the items with those of another iterator, buffer or view. If the lengths differ,
    /// running the chain gives an error.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let y = Buffer::from_slice(&queue, &[1, 0, 2, 0])?;
    /// assert_eq!(x.iter().zip(&y).map(|(x, y)| x * y).sum(&queue)?, 11);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn zip<O: IntoIter<Chain: IndexedChain>>(self, other: O) -> Iter<Zip<C, O::Chain>> {
        Iter(Zip(self.0, other.into_iter().0))
    }

    /// Pairs each item with its index, an `Expr<u64>`, which comes first.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// let (indices, _) = x.iter().enumerate().collect(&queue)?;
    /// assert_eq!(indices.to_vec(&queue)?, [0, 1, 2, 3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn enumerate(self) -> Iter<Enumerate<C>> {
        Iter(Enumerate(self.0))
    }
}

impl<C> fmt::Debug for Iter<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}

/// An [`Iter`], or a `&Buffer` or [`View`] that stands for the iterator over its elements.
pub trait IntoIter {
    /// The steps of the iterator.
    type Chain: Chain;

    /// Gives the iterator.
    fn into_iter(self) -> Iter<Self::Chain>;
}

impl<C: Chain> IntoIter for Iter<C> {
    type Chain = C;

    fn into_iter(self) -> Self {
        self
    }
}

impl<'a, T: Traceable> IntoIter for &'a Buffer<T> {
    type Chain = Elements<'a, T>;

    fn into_iter(self) -> Iter<Self::Chain> {
        self.iter()
    }
}

impl<'a, T: Traceable> IntoIter for View<'a, T> {
    type Chain = Elements<'a, T>;

    fn into_iter(self) -> Iter<Self::Chain> {
        self.iter()
    }
}

impl<T: Traceable> Buffer<T> {
    /// A lazy iterator over the elements, on the device.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().sum(&queue)?, 9);
    /// assert_eq!(x.slice(2..)?.iter().sum(&queue)?, 5);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn iter(&self) -> Iter<Elements<'_, T>> {
        self.as_view().iter()
    }
}

impl<'a, T: Traceable> View<'a, T> {
    /// A lazy iterator over the elements, on the device.
    pub fn iter(&self) -> Iter<Elements<'a, T>> {
        Iter(Elements(*self))
    }
}

impl<T: Traceable> ViewMut<'_, T> {
    /// A lazy iterator over the elements, on the device.
    pub fn iter(&self) -> Iter<Elements<'_, T>> {
        self.as_view().iter()
    }
}
