//! The largest or smallest items, with their indices.
//!
//! A small sample gives a bound that a few more than `k` items are likely to reach. One pass keeps
//! those, and they are sorted. The bound includes an index, so ties keep no more items than
//! distinct values would. If too few reach it, a looser one is tried.

use crate::{
    compute::{
        iter::{IndexedChain, Iter, checked_extent, collect_some, computed, item_at},
        scan::compact,
        sort::rank,
        trace::{Expr, Integer, Nothing, Number, Primitive},
    },
    error::Result,
    memory::Buffer,
    queue::Queue,
};

/// Up to this length, one sort is quicker than waiting for a sample and for a count.
const MAX_SORTED: u64 = 1 << 13;
const SAMPLES: u64 = 2048;

impl<T: Number, C: IndexedChain<Item = Expr<T>>> Iter<C> {
    /// The `k` largest items from greatest to least, and their indices; all items if there are
    /// fewer. These are the first `k` that [`sort_descending`](Buffer::sort_descending) would give:
    /// of equal items the earlier comes first, and floats are in the order of [`f32::total_cmp`].
    ///
    /// It may wait for the device. For a small `k` it costs little more than reading the items.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let scores = Buffer::from_slice(&queue, &[0.3f32, 0.9, 0.1, 0.9, 0.5])?;
    /// let (best, indices) = scores.iter().k_largest(&queue, 3)?;
    /// assert_eq!(best.to_vec(&queue)?, [0.9, 0.9, 0.5]);
    /// assert_eq!(indices.to_vec(&queue)?, [1, 3, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("topk", "top_k", "nlargest"))]
    pub fn k_largest(self, queue: &Queue, k: usize) -> Result<(Buffer<T>, Buffer<u64>)> {
        Selection { queue, len: checked_extent(&self.0)?, items: self.0, descending: true }.take(k)
    }

    /// The `k` smallest items from least to greatest, and their indices: the first `k` that
    /// [`sort`](Buffer::sort) would give. See [`k_largest`](Self::k_largest).
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[14, 3, 9, 11])?;
    /// let (_, nearest) = x.iter().map(|x| x.abs_diff(10)).k_smallest(&queue, 2)?;
    /// assert_eq!(nearest.to_vec(&queue)?, [2, 3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("partial_sort", "nsmallest"))]
    pub fn k_smallest(self, queue: &Queue, k: usize) -> Result<(Buffer<T>, Buffer<u64>)> {
        Selection { queue, len: checked_extent(&self.0)?, items: self.0, descending: false }.take(k)
    }
}

struct Selection<'q, C> {
    queue: &'q Queue,
    items: C,
    len: u64,
    descending: bool,
}

/// Above all but a negligible share of the draws of a count with this mean.
fn generous(mean: f64) -> u64 {
    (mean + 4.0 * mean.sqrt()) as u64 + 2
}

impl<T: Number, C: IndexedChain<Item = Expr<T>>> Selection<'_, C> {
    fn take(&self, k: usize) -> Result<(Buffer<T>, Buffer<u64>)> {
        let depth = generous(self.len.min(k as u64) as f64 / self.stride().max(1) as f64);
        match u32::try_from(self.len) {
            Ok(_) => self.take_from_depth::<u32>(k, depth),
            Err(_) => self.take_from_depth::<u64>(k, depth),
        }
    }

    /// The first bound is the best sample but `depth - 1`. Indices have the type `I` while sorted.
    fn take_from_depth<I: Integer>(
        &self,
        k: usize,
        depth: u64,
    ) -> Result<(Buffer<T>, Buffer<u64>)> {
        let queue = self.queue;
        let (mut values, mut indices) = self.candidates::<I>(k, depth)?;
        match self.descending {
            true => values.sort_with_values_descending(queue, &mut indices)?,
            false => values.sort_with_values(queue, &mut indices)?,
        }
        values.iter().zip(indices.iter().map(|index| index.cast::<u64>())).take(k).collect(queue)
    }

    /// The items for each sample.
    fn stride(&self) -> u64 {
        self.len / SAMPLES
    }

    /// The lower an item's key is, the better it is.
    fn key(&self, item: Expr<T>) -> Expr<T::Unsigned> {
        rank(item) ^ Expr::captured(T::Unsigned::from_word(if self.descending { !0 } else { 0 }))
    }

    /// In their own order, some items among which are the best `k`, and their indices.
    fn candidates<I: Integer>(&self, k: usize, mut depth: u64) -> Result<(Buffer<T>, Buffer<I>)> {
        let is_selective = |depth| self.len > MAX_SORTED && depth <= SAMPLES * 3 / 4;
        let mut sample = if is_selective(depth) { self.sample()? } else { Vec::new() };
        while is_selective(depth) {
            let bound = *sample.select_nth_unstable(depth as usize - 1).1;
            let candidates = self.up_to::<I>(bound, generous(depth as f64) * self.stride())?;
            if candidates.0.len() >= k {
                return Ok(candidates);
            }
            depth *= 4;
        }
        let all = Iter(&self.items).enumerate().map(|(index, item)| (item, index.cast::<I>()));
        all.collect(self.queue)
    }

    /// From each stride, one item's key and the index at which the stride ends.
    fn sample(&self) -> Result<Vec<(u64, u64)>> {
        let stride = self.stride();
        let keys = computed(SAMPLES, &self.items, |items, number, bindings| {
            // Multiples of the golden ratio keep in step with no period of the input.
            let fraction = (number * Expr::literal(0x9e37_79b9)).cast::<u32>().cast::<u64>();
            let stride = Expr::captured(stride);
            let index = number * stride + ((fraction * stride) >> Expr::literal(32u32));
            self.key(item_at(items, index, bindings))
        });
        let keys = keys.collect(self.queue)?.to_vec(self.queue)?;
        Ok(keys.into_iter().zip(1..).map(|(key, count)| (key.to_word(), count * stride)).collect())
    }

    /// The items whose key and index come before `bound`. More than `likely` take a second pass.
    fn up_to<I: Integer>(&self, bound: (u64, u64), likely: u64) -> Result<(Buffer<T>, Buffer<I>)> {
        let tested = computed(self.len, &self.items, |items, index, bindings| {
            let item = items.trace(index, bindings).0;
            let (key, last_key) = (self.key(item), Expr::captured(T::Unsigned::from_word(bound.0)));
            let is_early = index.cast::<I>().lt(Expr::captured(I::from_word(bound.1)));
            (item, key.lt(last_key) | (key.eq(last_key) & is_early))
        });
        collect_some::<(Expr<T>, Expr<I>)>(self.queue, likely.min(self.len), |outputs| {
            let lift = |(_, passes), _| (passes, Nothing);
            compact(
                self.queue,
                &tested.0,
                outputs,
                lift,
                |_, _| Nothing,
                |at| (at.item.0, at.index.cast::<I>()),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Selection;
    use crate::{Context, Device, Queue, range};

    #[test]
    fn a_bound_that_keeps_too_few_items_is_loosened() {
        let queue = &Queue::new(&Context::new(&Device::best().unwrap()).unwrap()).unwrap();
        let selection =
            Selection { queue, items: range(0..9000u32).0, len: 9000, descending: true };
        // The second is more than the loosest bound keeps.
        for k in [50, 8000] {
            let (_, indices) = selection.take_from_depth::<u32>(k, 1).unwrap();
            assert!(indices.to_vec(queue).unwrap().into_iter().eq((0..9000).rev().take(k)));
        }
    }
}
