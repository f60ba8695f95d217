//! The terminal operations that give one value to the host.

use super::{
    early_exit::search,
    launch::{Order, reduce},
    reduction::{Max, Min, Product, Reduction, Sum},
};
use crate::{
    compute::{
        iter::{Chain, IndexedChain, Iter},
        trace::{Expr, Integer, IntoTraced, Lanewise, Number, Traced, call, only_if},
    },
    error::{AlgorithmError, Result},
    queue::Queue,
};

/// A traced `Option`: the value means something only if the flag is set.
pub(crate) type Maybe<V> = (Expr<bool>, V);

/// Makes an operation on values into one on [`Maybe`]s, for which "none" is an identity.
pub(crate) fn combine_present<V: Traced>(
    (has_a, a): Maybe<V>,
    (has_b, b): Maybe<V>,
    combine: impl FnOnce(V, V) -> V,
) -> Maybe<V> {
    let both = only_if(Some(has_a & has_b), || combine(a, b));
    (has_a | has_b, has_a.select(has_b.select(both, a), b))
}

impl<C: Chain> Iter<C> {
    /// How many items there are.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().filter(|x| x.eq(1)).count(&queue)?, 2);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn count(self, queue: &Queue) -> Result<usize> {
        AlgorithmError::fit_usize(match self.0.extent()? {
            len if !C::FILTERED => len,
            // A vector holds twice as many narrow counts.
            len if u32::try_from(len).is_ok() => self.map(|_| 1u32).sum(queue)?.into(),
            _ => self.map(|_| 1u64).sum(queue)?,
        })
    }

    /// Whether `predicate` holds for some item.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert!(x.iter().any(&queue, |x| x.gt(3))?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn any(self, queue: &Queue, predicate: impl Fn(C::Item) -> Expr<bool>) -> Result<bool> {
        let test = |_, item| call(&predicate, |f| f(item));
        let found = search(queue, &self.0, |part| {
            Ok(reduce(queue, part, Order::Free, false, test, |a, b| a | b)?.then_some(()))
        })?;
        Ok(found.is_some())
    }

    /// Whether `predicate` holds for every item, as it does if there are none.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert!(x.iter().all(&queue, |x| x.gt(0))?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn all(self, queue: &Queue, predicate: impl Fn(C::Item) -> Expr<bool>) -> Result<bool> {
        Ok(!self.any(queue, move |item| !predicate(item))?)
    }
}

impl<C: Chain<Item: Traced>> Iter<C> {
    /// Combines all items with `f`, or gives `None` if there are none.
    ///
    /// `f` should be associative, since items are grouped in an unspecified way. It need not be
    /// commutative: the earlier operand always comes first.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 9, -4, 1])?;
    /// let bounds = x
    ///     .iter()
    ///     .map(|x| (x, x))
    ///     .reduce(&queue, |a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    /// assert_eq!(bounds, Some((-4, 9)));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn reduce<R: IntoTraced<Traced = C::Item>>(
        self,
        queue: &Queue,
        f: impl Fn(C::Item, C::Item) -> R,
    ) -> Result<Option<<C::Item as Traced>::Host>> {
        let none = (false, C::Item::host_from_words(&mut |_| 0));
        let some = |_, item| (Expr::literal(true), item);
        let combine = |a, b| combine_present(a, b, |a, b| call(&f, |f| f(a, b).into_traced()));
        let (exists, total) = reduce(queue, &self.0, Order::Kept, none, some, combine)?;
        Ok(exists.then_some(total))
    }

    /// The first item for which `predicate` holds.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().find(&queue, |x| x.gt(3))?, Some(4));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn find(
        self,
        queue: &Queue,
        predicate: impl Fn(C::Item) -> Expr<bool>,
    ) -> Result<Option<<C::Item as Traced>::Host>> {
        let matches = self.filter(predicate).0;
        search(queue, &matches, |part| Iter(part).reduce(queue, |first, _| first))
    }
}

impl<V: Lanewise, C: Chain<Item = V>> Iter<C> {
    /// The sum of the items, which for vectors and arrays is taken lane by lane, as are the product,
    /// the minimum and the maximum. Integers wrap; [`cast`](Expr::cast) them first for a wider total.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().sum(&queue)?, 9);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn sum(self, queue: &Queue) -> Result<V::Host> {
        self.aggregate(queue, Sum)
    }

    /// The product of the items. Integers wrap.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().product(&queue)?, 12);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn product(self, queue: &Queue) -> Result<V::Host> {
        self.aggregate(queue, Product)
    }

    /// The smallest item. As with [`f32::min`], it is NaN only if all items are.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().min(&queue)?, Some(1));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn min(self, queue: &Queue) -> Result<Option<V::Host>> {
        self.extreme(queue, Min, Number::MIN_IDENTITY, |a, b| a.min(b))
    }

    /// The largest item. As with [`f32::max`], it is NaN only if all items are.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().max(&queue)?, Some(4));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn max(self, queue: &Queue) -> Result<Option<V::Host>> {
        self.extreme(queue, Max, Number::MAX_IDENTITY, |a, b| a.max(b))
    }

    /// Without a filter the length tells whether there is an extreme, which saves a flag.
    fn extreme(
        self,
        queue: &Queue,
        with_flag: impl Reduction<V, Output = Option<V::Host>>,
        identity: V::Lane,
        pick: impl Fn(Expr<V::Lane>, Expr<V::Lane>) -> Expr<V::Lane>,
    ) -> Result<Option<V::Host>> {
        if C::FILTERED {
            return self.aggregate(queue, with_flag);
        }
        let (identity, pick) = (V::host_splat(identity), |a: V, b| a.lanewise(b, pick));
        let extreme = reduce(queue, &self.0, Order::Free, identity, |_, item| item, pick)?;
        Ok((self.0.extent()? > 0).then_some(extreme))
    }
}

impl<C: IndexedChain> Iter<C> {
    /// The index of the first item for which `predicate` holds.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().position(&queue, |x| x.eq(1))?, Some(1));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn position(
        self,
        queue: &Queue,
        predicate: impl Fn(C::Item) -> Expr<bool>,
    ) -> Result<Option<usize>> {
        let matches = self.filter(predicate).0;
        let offset = |index: Expr<u64>, _| index.cast::<u32>();
        let found = search(queue, &matches, |part| {
            let first = reduce(queue, part, Order::Free, u32::MAX, offset, |a, b| a.min(b))?;
            Ok((first != u32::MAX).then(|| part.start + u64::from(first)))
        })?;
        found.map(AlgorithmError::fit_usize).transpose()
    }
}

impl<T: Number, C: IndexedChain<Item = Expr<T>>> Iter<C> {
    /// The index of the [smallest](Self::min) item; of the first, if several are equal.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().position_min(&queue)?, Some(1));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn position_min(self, queue: &Queue) -> Result<Option<usize>> {
        self.position_of_best(queue, T::MIN_IDENTITY, |a, b| a.lt(b), End::First)
    }

    /// The index of the [largest](Self::max) item; of the last, if several are equal.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.iter().position_max(&queue)?, Some(2));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn position_max(self, queue: &Queue) -> Result<Option<usize>> {
        self.position_of_best(queue, T::MAX_IDENTITY, |a, b| a.gt(b), End::Last)
    }

    /// Of the items that no other `beats`, the one nearest to `end`. Any number beats NaN.
    fn position_of_best(
        self,
        queue: &Queue,
        worst: T,
        beats: fn(Expr<T>, Expr<T>) -> Expr<bool>,
        end: End,
    ) -> Result<Option<usize>> {
        let len = self.0.extent()?;
        let distance = match u32::try_from(len) {
            Ok(_) => self.distance_of_best::<u32>(queue, worst, beats, end)?,
            Err(_) => self.distance_of_best::<u64>(queue, worst, beats, end)?,
        };
        let index =
            (len > 0).then(|| if end == End::First { distance } else { len - 1 - distance });
        index.map(AlgorithmError::fit_usize).transpose()
    }

    fn distance_of_best<N: Integer>(
        self,
        queue: &Queue,
        worst: T,
        beats: fn(Expr<T>, Expr<T>) -> Expr<bool>,
        end: End,
    ) -> Result<u64> {
        let last = self.0.extent()?.saturating_sub(1);
        let placed = |index: Expr<u64>, item| {
            (item, if end == End::First { index } else { Expr::captured(last) - index }.cast::<N>())
        };
        let beats = |a: Expr<T>, b: Expr<T>| b.is_nan_or(beats(a, b)) & a.eq(a);
        let better = |a: (Expr<T>, Expr<N>), b: (Expr<T>, Expr<N>)| {
            (beats(a.0, b.0) | (!beats(b.0, a.0) & a.1.lt(b.1))).select(a, b)
        };
        let none = (worst, N::MIN_IDENTITY);
        Ok(reduce(queue, &self.0, Order::Free, none, placed, better)?.1.to_word())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    First,
    Last,
}
