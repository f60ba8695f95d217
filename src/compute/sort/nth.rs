//! The item that a sort would put at some index.

use super::rank::{from_rank, rank};
use crate::{
    compute::{
        iter::{Chain, Iter},
        trace::{Expr, Number, Primitive},
    },
    error::{AlgorithmError, Result},
    memory::{Source, View},
    queue::Queue,
};

/// Up to this length, one sort is quicker than a round trip for each digit.
const MAX_SORTED: u64 = 1 << 12;
const DIGIT_BITS: u32 = 11;

fn element<T: Number>(queue: &Queue, elements: View<'_, T>, index: usize) -> Result<T> {
    let mut element = [T::default()];
    elements.slice(index..=index)?.read(queue, &mut element)?;
    Ok(element[0])
}

impl<T: Number, C: Chain<Item = Expr<T>>> Iter<C> {
    /// The item that `sort` would put at index `n`, or `None` if there are too few. It counts the
    /// items once for each 11 bits of their type, and stores none of a long sequence.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[9.0f32, -2.0, 4.5, 7.0, 1.0])?;
    /// assert_eq!(x.iter().nth_smallest(&queue, x.len() / 2)?, Some(4.5));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("median", "quantile", "percentile"))]
    pub fn nth_smallest(self, queue: &Queue, n: usize) -> Result<Option<T>> {
        if self.0.extent()? <= MAX_SORTED {
            let mut items = self.collect(queue)?;
            return (n < items.len()).then(|| items.select_nth_unstable(queue, n)).transpose();
        }
        // From the top, each digit of the answer's rank is the bin in which the count passes `n`.
        let (mut known, mut unknown_bits, mut smaller) = (0, T::KIND.bits(), 0);
        while unknown_bits > 0 {
            let bins = 1 << unknown_bits.min(DIGIT_BITS);
            unknown_bits = unknown_bits.saturating_sub(DIGIT_BITS);
            known *= bins as u64;
            let (shift, first_bin) = (unknown_bits, T::Unsigned::from_word(known));
            let digits = Iter(&self.0).map(move |item| (rank(item) >> shift) - first_bin);
            let counts = digits.histogram(queue, bins)?.to_vec(queue)?;
            let digit = counts.iter().position(|&count| {
                let reached = smaller + count > n as u64;
                smaller += if reached { 0 } else { count };
                reached
            });
            let Some(digit) = digit else { return Ok(None) };
            known += digit as u64;
        }
        Ok(Some(from_rank(known)))
    }
}

for_sinks! {
    /// Moves to `index` the element that `sort` would, with none greater before it and none less
    /// after it, and returns that element. It costs as much as a sort: for the element alone,
    /// [`Iter::nth_smallest`] is quicker.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.select_nth_unstable(&queue, 2)?, 3);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "nth_element")]
    pub fn select_nth_unstable(&mut self, queue: &Queue, index: usize) -> Result<T> {
        if index >= self.len() {
            let (operation, index, len) = ("select_nth_unstable", index as i128, self.len() as u64);
            return Err(AlgorithmError::IndexOutOfBounds { operation, index, len }.into());
        }
        self.sort(queue)?;
        element(queue, self.as_view(), index)
    }
}
