//! Groups whose keys are their indices.

use std::fmt;

use super::sorted::word_totals;
use crate::{
    compute::{
        histogram::{combine_bins, has_tables_for},
        iter::{Chain, Collect, Iter, checked_extent, collect_all, computed},
        trace::{Expr, Integer, IntoTraced, Lanewise, Number, call, captured},
    },
    error::Result,
    memory::Buffer,
    queue::Queue,
};

/// Values grouped by an index, from [`Iter::group_by_index`].
///
/// Each method gives a total for every group, also for the empty ones.
#[derive(Clone, Copy)]
#[must_use = "groups are lazy and do nothing until a method that takes a queue runs them"]
pub struct IndexGroups<C> {
    pairs: C,
    groups: usize,
}

impl<I: Integer, V: Copy, C: Chain<Item = (Expr<I>, V)>> Iter<C> {
    /// Takes the items as `(index, value)` pairs in any order, and puts each value in the group with
    /// that index. As in a [`histogram`](Self::histogram), an index outside `0..groups` is in none.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let days = Buffer::from_slice(&queue, &[2u8, 0, 2, 3])?;
    /// let rain = Buffer::from_slice(&queue, &[5.0f32, 1.0, 2.5, 3.0])?;
    /// let by_day = days.iter().zip(&rain).group_by_index(4);
    /// assert_eq!(by_day.sum(&queue)?.to_vec(&queue)?, [1.0, 0.0, 7.5, 3.0]);
    /// assert_eq!(by_day.count(&queue)?.to_vec(&queue)?, [1, 0, 2, 1]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("index_add", "scatter_add", "scatter_reduce", "segment_sum"))]
    pub fn group_by_index(self, groups: usize) -> IndexGroups<C> {
        IndexGroups { pairs: self.0, groups }
    }
}

impl<I: Integer, V: Copy, C: Chain<Item = (Expr<I>, V)>> IndexGroups<C> {
    /// How many values each group has.
    pub fn count(self, queue: &Queue) -> Result<Buffer<u64>> {
        Iter(self.pairs).map(|(index, _)| index).histogram(queue, self.groups)
    }
}

impl<I: Integer, V: Collect, C: Chain<Item = (Expr<I>, V)>> IndexGroups<C> {
    /// Each group's values, combined with `f`. It should be associative, and need not be
    /// commutative: the earlier operand always comes first. `identity` is the total of an empty
    /// group, and should change nothing on either side of `f`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 8, 5, 2, 7])?;
    /// let by_parity = x.iter().map(|x| (x % 2, (x, 1u32))).group_by_index(2);
    /// let (sums, counts) = by_parity.reduce(&queue, (0, 0), |a, b| (a.0 + b.0, a.1 + b.1))?;
    /// assert_eq!((sums.to_vec(&queue)?, counts.to_vec(&queue)?), (vec![10, 15], vec![2, 3]));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn reduce<R: IntoTraced<Traced = V>>(
        self,
        queue: &Queue,
        identity: V::Host,
        f: impl Fn(V, V) -> R,
    ) -> Result<V::Buffers> {
        let combine = |a, b| call(&f, |f| f(a, b).into_traced());
        let pairs = Iter(self.pairs).map(|(index, value)| (index.cast::<u64>(), value)).0;
        let groups = self.groups as u64;
        if groups == 0 || has_tables_for::<V>(queue, self.groups) {
            return collect_all::<V>(queue, groups, |outputs| {
                combine_bins(queue, &pairs, outputs, identity, combine)
            });
        }
        // With one more pair for each group, every group has a run. Pairs that are in no group
        // become identities too, which needs no pass to filter them.
        let members = computed(checked_extent(&pairs)?, pairs, |pairs, index, bindings| {
            let ((group, value), kept) = pairs.trace(index, bindings);
            let is_member = group.lt(Expr::captured(groups)) & kept.unwrap_or(Expr::literal(true));
            is_member.select((group, value), (Expr::literal(0), captured(identity)))
        });
        let all = members.chain(computed(groups, (), |_, group, _| (group, captured(identity))));
        Ok(word_totals(queue, &all.0, groups.ilog2() + 1, &combine)?.1)
    }
}

impl<I: Integer, V: Collect + Lanewise, C: Chain<Item = (Expr<I>, V)>> IndexGroups<C> {
    /// The sum of each group's values. Integers wrap.
    pub fn sum(self, queue: &Queue) -> Result<V::Buffers> {
        self.reduce(queue, V::host_splat(V::Lane::default()), |a, b| a.lanewise(b, |a, b| a + b))
    }

    /// The smallest of each group's values. For floats, it is NaN only if all of them are, or there
    /// are none. An empty group of integers gives the type's `MAX`.
    pub fn min(self, queue: &Queue) -> Result<V::Buffers> {
        self.reduce(queue, V::host_splat(V::Lane::MIN_IDENTITY), |a, b| a.lanewise(b, Expr::min))
    }

    /// The largest of each group's values. For floats, it is NaN only if all of them are, or there
    /// are none. An empty group of integers gives the type's `MIN`.
    pub fn max(self, queue: &Queue) -> Result<V::Buffers> {
        self.reduce(queue, V::host_splat(V::Lane::MAX_IDENTITY), |a, b| a.lanewise(b, Expr::max))
    }
}

impl<C> fmt::Debug for IndexGroups<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexGroups").field("groups", &self.groups).finish_non_exhaustive()
    }
}
