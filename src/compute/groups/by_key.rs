//! Groups whose keys can be anything.

use std::fmt;

use super::{
    sorted::{wide_totals, word_counts, word_totals},
    words::{key_of_word, key_words, width},
};
use crate::{
    compute::{
        iter::{Chain, Collect, Iter},
        trace::{Expr, IntoTraced, Lanewise, call},
    },
    error::Result,
    memory::Buffer,
    queue::Queue,
};

/// Values grouped by any key, from [`Iter::group_by_key`].
///
/// Each method gives the distinct keys in ascending order, and a total for each. It sorts a copy of
/// the pairs, and waits for the device to learn the number of keys.
#[derive(Clone, Copy)]
#[must_use = "groups are lazy and do nothing until a method that takes a queue runs them"]
pub struct KeyGroups<C>(C);

impl<K: Collect, V: Copy, C: Chain<Item = (K, V)>> Iter<C> {
    /// Takes the items as `(key, value)` pairs in any order, and groups the values that have equal
    /// keys. A key is a number, a `bool`, or a tuple or struct of those. All NaNs are one key,
    /// which comes last.
    ///
    /// Where the keys are small integers, [`group_by_index`](Self::group_by_index) is quicker.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let shops = Buffer::from_slice(&queue, &[7040, -3, 7040, 12])?;
    /// let sales = Buffer::from_slice(&queue, &[5.0f32, 1.0, 2.5, 3.0])?;
    /// let (shops, totals) = shops.iter().zip(&sales).group_by_key().sum(&queue)?;
    /// assert_eq!(shops.to_vec(&queue)?, [-3, 12, 7040]);
    /// assert_eq!(totals.to_vec(&queue)?, [1.0, 3.0, 7.5]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("group_by", "into_grouping_map", "value_counts"))]
    pub fn group_by_key(self) -> KeyGroups<C> {
        KeyGroups(self.0)
    }
}

fn keys_of_words<K: Collect>(queue: &Queue, words: &Buffer<u64>) -> Result<K::Buffers> {
    words.iter().map(key_of_word::<K>).collect(queue)
}

impl<K: Collect, V: Copy, C: Chain<Item = (K, V)>> KeyGroups<C> {
    /// How many values each key has.
    pub fn count(self, queue: &Queue) -> Result<(K::Buffers, Buffer<u64>)> {
        let keys = Iter(self.0).map(|(key, _)| key);
        let first_word = |key| key_words(key)[0];
        let (words, counts) = match width::<K>() {
            ..=32 => word_counts::<u32>(queue, keys.map(first_word))?,
            33..=64 => word_counts::<u64>(queue, keys.map(first_word))?,
            _ => return wide_totals(queue, &keys.map(|key| (key, 1u64)).0, &|a, b| a + b),
        };
        Ok((keys_of_words::<K>(queue, &words)?, counts))
    }
}

impl<K: Collect, V: Collect, C: Chain<Item = (K, V)>> KeyGroups<C> {
    /// Each key's values, combined with `f`. It should be associative, and need not be commutative:
    /// the earlier operand always comes first.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let words = Buffer::from_slice(&queue, &[40u64, 9, 40, 9, 9])?;
    /// let places = words.iter().zip(safecl::range(0..5u32)).group_by_key();
    /// let (_, last_seen) = places.reduce(&queue, |_, later| later)?;
    /// assert_eq!(last_seen.to_vec(&queue)?, [4, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn reduce<R: IntoTraced<Traced = V>>(
        self,
        queue: &Queue,
        f: impl Fn(V, V) -> R,
    ) -> Result<(K::Buffers, V::Buffers)> {
        let combine = |a, b| call(&f, |f| f(a, b).into_traced());
        if width::<K>() > 64 {
            return wide_totals(queue, &self.0, &combine);
        }
        let pairs = Iter(self.0).map(|(key, value)| (key_words(key)[0], value)).0;
        let (words, totals) = word_totals(queue, &pairs, width::<K>(), &combine)?;
        Ok((keys_of_words::<K>(queue, &words)?, totals))
    }
}

impl<K: Collect, V: Collect + Lanewise, C: Chain<Item = (K, V)>> KeyGroups<C> {
    /// The sum of each key's values. Integers wrap.
    pub fn sum(self, queue: &Queue) -> Result<(K::Buffers, V::Buffers)> {
        self.reduce(queue, |a, b| a.lanewise(b, |a, b| a + b))
    }

    /// The smallest of each key's values. It is NaN only if all of them are.
    pub fn min(self, queue: &Queue) -> Result<(K::Buffers, V::Buffers)> {
        self.reduce(queue, |a, b| a.lanewise(b, Expr::min))
    }

    /// The largest of each key's values. It is NaN only if all of them are.
    pub fn max(self, queue: &Queue) -> Result<(K::Buffers, V::Buffers)> {
        self.reduce(queue, |a, b| a.lanewise(b, Expr::max))
    }
}

impl<C> fmt::Debug for KeyGroups<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyGroups").finish_non_exhaustive()
    }
}
