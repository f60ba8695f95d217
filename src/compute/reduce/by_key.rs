//! The item with the least or the greatest key.

use super::launch::{Order, reduce};
use crate::{
    compute::{
        iter::{Chain, Iter},
        trace::{Expr, IntoTraced, Traced, beats, call},
    },
    error::Result,
    queue::Queue,
};

/// One more than an item's index, or 0 for no item; its key; and the item.
type Candidate<K, V> = (Expr<u64>, K, V);

impl<C: Chain<Item: Traced>> Iter<C> {
    /// The item with the least `key(item)`; the first, if several have it. The first number of a
    /// tuple or array counts most, and NaN loses to any number.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let points = [[3.0, 4.0], [-1.0, 2.0], [0.0, 9.0]].map(safecl::Float2::new);
    /// let on_device = Buffer::from_slice(&queue, &points)?;
    /// assert_eq!(on_device.iter().min_by_key(&queue, |p| p.length())?, Some(points[1]));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn min_by_key<K: IntoTraced>(
        self,
        queue: &Queue,
        key: impl Fn(C::Item) -> K,
    ) -> Result<Option<<C::Item as Traced>::Host>> {
        self.best_by_key(queue, key, false)
    }

    /// The item with the greatest `key(item)`; the last, if several have it. Keys are as for
    /// [`min_by_key`](Self::min_by_key).
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[4, -1, -4, 2])?;
    /// assert_eq!(x.iter().max_by_key(&queue, |x| x.abs())?, Some(-4));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn max_by_key<K: IntoTraced>(
        self,
        queue: &Queue,
        key: impl Fn(C::Item) -> K,
    ) -> Result<Option<<C::Item as Traced>::Host>> {
        self.best_by_key(queue, key, true)
    }

    fn best_by_key<K: IntoTraced>(
        self,
        queue: &Queue,
        key: impl Fn(C::Item) -> K,
        greatest: bool,
    ) -> Result<Option<<C::Item as Traced>::Host>> {
        let lift = |index: Expr<u64>, item| {
            (index + Expr::literal(1), call(&key, |f| f(item).into_traced()), item)
        };
        // Indices break ties, which leaves the order of the operands free.
        let better = |a: Candidate<K::Traced, C::Item>, b: Candidate<K::Traced, C::Item>| {
            let wins_tie = if greatest { a.0.gt(b.0) } else { a.0.lt(b.0) };
            let [has_a, has_b] = [a.0, b.0].map(|number| number.ne(Expr::literal(0)));
            (has_a & (!has_b | beats(a.1, b.1, greatest, wins_tie))).select(a, b)
        };
        let none = Candidate::<K::Traced, C::Item>::host_from_words(&mut |_| 0);
        let (number, _, item) = reduce(queue, &self.0, Order::Free, none, lift, better)?;
        Ok((number > 0).then_some(item))
    }
}
