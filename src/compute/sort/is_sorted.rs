//! Whether items are in order.

use crate::{
    compute::{
        iter::{IndexedChain, Iter},
        trace::{Expr, Number, Primitive, call},
    },
    error::Result,
    queue::Queue,
};

impl<C: IndexedChain> Iter<C> {
    /// Whether `in_order(item, next)` holds for all neighbours.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 1, 3, 4])?;
    /// assert!(!x.iter().is_sorted_by(&queue, |item, next| item.lt(next))?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn is_sorted_by(
        self,
        queue: &Queue,
        in_order: impl Fn(C::Item, C::Item) -> Expr<bool>,
    ) -> Result<bool> {
        self.tuple_windows().all(queue, |(item, next)| call(&in_order, |f| f(item, next)))
    }

    /// Whether the keys of the items [are sorted](Self::is_sorted).
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, -2, 3])?;
    /// assert!(x.iter().is_sorted_by_key(&queue, |x| x.abs())?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn is_sorted_by_key<K: Primitive>(
        self,
        queue: &Queue,
        key: impl Fn(C::Item) -> Expr<K>,
    ) -> Result<bool> {
        self.map(key).is_sorted(queue)
    }
}

impl<T: Primitive, C: IndexedChain<Item = Expr<T>>> Iter<C> {
    /// Whether each item is `<=` the next. As in `std`, a NaN with a neighbour is out of order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 1, 3, 4])?;
    /// assert!(x.iter().is_sorted(&queue)?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn is_sorted(self, queue: &Queue) -> Result<bool> {
        self.is_sorted_by(queue, |item, next| item.le(next))
    }
}

for_sources! {
    /// Whether each element is `<=` the next. See [`Iter::is_sorted`] and the methods beside it.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 1, 3, 4])?;
    /// assert!(x.is_sorted(&queue)?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn is_sorted(&self, queue: &Queue) -> Result<bool> {
        self.iter().is_sorted(queue)
    }
}
