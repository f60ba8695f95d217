//! The item with the least or the greatest key.

use super::launch::{Order, reduce};
use crate::{
    compute::{
        engine::words,
        iter::{Chain, Iter, computed, item_at},
        trace::{Expr, IntoTraced, Nothing, Traced, beats, call, kinds},
    },
    error::Result,
    queue::Queue,
};

/// One more than an item's index, or 0 for no item; its key; and what is kept of the item.
type Candidate<K, V> = (Expr<u64>, K, V);

/// A larger item is fetched afterwards, so that the search reads only what the key needs.
const MAX_CARRIED_WORDS: usize = 4;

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
        if words(&kinds::<C::Item>()) <= MAX_CARRIED_WORDS {
            return Ok(best(queue, &self.0, key, greatest, |item| item)?.map(|(_, item)| item));
        }
        let Some((index, _)) = best(queue, &self.0, key, greatest, |_| Nothing)? else {
            return Ok(None);
        };
        let found = computed(1, self.0, |chain, _, bindings| {
            item_at(chain, Expr::captured(index), bindings)
        });
        found.reduce(queue, |only, _| only)
    }
}

/// The index of the item with the best key, and what `carry` takes from it.
fn best<C: Chain, K: IntoTraced, V: Traced>(
    queue: &Queue,
    chain: &C,
    key: impl Fn(C::Item) -> K,
    greatest: bool,
    carry: fn(C::Item) -> V,
) -> Result<Option<(u64, V::Host)>> {
    let lift = |index: Expr<u64>, item| {
        (index + Expr::literal(1), call(&key, |f| f(item).into_traced()), carry(item))
    };
    // Indices break ties, which leaves the order of the operands free.
    let better = |a: Candidate<K::Traced, V>, b: Candidate<K::Traced, V>| {
        let wins_tie = if greatest { a.0.gt(b.0) } else { a.0.lt(b.0) };
        let [has_a, has_b] = [a.0, b.0].map(|number| number.ne(Expr::literal(0)));
        (has_a & (!has_b | beats(a.1, b.1, greatest, wins_tie))).select(a, b)
    };
    let none = Candidate::<K::Traced, V>::host_from_words(&mut |_| 0);
    let (number, _, carried) = reduce(queue, chain, Order::Free, none, lift, better)?;
    Ok(number.checked_sub(1).map(|index| (index, carried)))
}
