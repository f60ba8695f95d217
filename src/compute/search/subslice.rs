//! Finding one sequence in another, in linear time.
//!
//! A few items of the needle are compared with every window, and the first window that passes is
//! compared in full. If it differs, the text is too repetitive for that, and windows are picked by
//! a fingerprint of all their items instead (the method of Karp and Rabin).

#![allow(unsafe_code)]

use std::hash::{BuildHasher, RandomState};

use crate::{
    compute::{
        iter::{IndexedChain, Iter, computed, existing_item},
        trace::{Expr, Number},
    },
    error::Result,
    memory::{Buffer, Source},
    queue::Queue,
};

const PROBES: u64 = 4;
const PRIME: u64 = (1 << 31) - 1;

fn find<T: Number, C>(queue: &Queue, text: C, needle: C) -> Result<Option<usize>>
where
    C: IndexedChain<Item = Expr<T>>,
{
    let len = needle.extent()?;
    let Some(last) = len.checked_sub(1) else { return Ok(Some(0)) };
    let windows = text.extent()?.saturating_sub(last);
    let is_at = |start| Iter(&text).skip(start).take(len as usize).eq(queue, Iter(&needle));

    let probe = |number: u64| {
        let offset = (last * number / (PROBES - 1)) as usize;
        let wanted = computed(windows, &needle, move |needle, _, bindings| {
            // SAFETY: the offset is at most `last`.
            unsafe { existing_item(needle, Expr::captured(offset as u64), bindings) }
        });
        Iter(&text).skip(offset).take(windows as usize).zip(wanted).map(|(a, b)| a.eq(b))
    };
    let probed = probe(0).zip(probe(1)).zip(probe(2).zip(probe(3)));
    let passing = probed.position(queue, |((a, b), (c, d))| a & b & c & d)?;
    let Some(mut start) = passing else { return Ok(None) };
    if len <= PROBES || is_at(start)? {
        return Ok(Some(start));
    }
    // With a NaN, any number of windows could have the needle's fingerprint without being equal.
    if T::KIND.is_float() && !Iter(&needle).eq(queue, Iter(&needle))? {
        return Ok(None);
    }

    // Random factors keep false candidates rare, whatever the text. The result is the same.
    let seed = RandomState::new().hash_one(len);
    let (powers, wanted) = fingerprints(queue, &needle, seed)?;
    let (_, prefixes) = fingerprints(queue, &text, seed)?;
    let tables = (powers.as_view(), wanted.as_view(), prefixes.as_view());
    let alike = computed(windows, tables, |&(powers, wanted, prefixes), start, bindings| {
        let last = Expr::captured(last);
        let mut get = |view, index| bindings.table(view).get_or(index, 0);
        let expected = append(get(prefixes, start - 1), get(powers, last), get(wanted, last));
        get(prefixes, start + last).eq(expected)
    });
    while let Some(further) = Iter(&alike.0).skip(start + 1).position(queue, |alike| alike)? {
        start += 1 + further;
        if is_at(start)? {
            return Ok(Some(start));
        }
    }
    Ok(None)
}

/// The fingerprint of two sequences in a row, given the base to the power of the second's length.
fn append(first: Expr<u32>, power: Expr<u32>, second: Expr<u32>) -> Expr<u32> {
    let sum = first.cast::<u64>() * power.cast::<u64>() + second.cast::<u64>();
    let folded = ((sum & PRIME) + (sum >> 31)).cast::<u32>();
    folded.min(folded - PRIME as u32)
}

/// For each prefix, the base to the power of its length, and its fingerprint.
fn fingerprints<T: Number>(
    queue: &Queue,
    items: impl IndexedChain<Item = Expr<T>>,
    seed: u64,
) -> Result<(Buffer<u32>, Buffer<u32>)> {
    let digits = Iter(items).map(move |item| {
        // Adding zero makes `-0.0` into `0.0`, which it equals.
        let bits = (item + T::default()).bit_pattern().cast::<u64>();
        ((seed % PRIME) as u32, ((bits * (seed | 1)) >> 34).cast::<u32>())
    });
    digits.scan(queue, |a, b| (append(a.0, b.0, 0.into()), append(a.1, b.0, b.1)))
}

for_sources! {
    /// The first index at which the elements of `needle` appear in a row. An empty needle is found
    /// at 0. The time is linear in the two lengths, however repetitive the elements are.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let text = Buffer::from_slice(&queue, b"to be or not to be")?;
    /// let word = Buffer::from_slice(&queue, b"be")?;
    /// assert_eq!(text.find_subslice(&queue, &word)?, Some(3));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("search", "search_n", "memmem"))]
    pub fn find_subslice(
        &self,
        queue: &Queue,
        needle: &(impl Source<T> + ?Sized),
    ) -> Result<Option<usize>> {
        find(queue, self.iter().0, needle.as_view().iter().0)
    }

    /// The last index at which the elements of `needle` appear in a row. An empty needle is found
    /// at the end.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let text = Buffer::from_slice(&queue, b"to be or not to be")?;
    /// let word = Buffer::from_slice(&queue, b"be")?;
    /// assert_eq!(text.rfind_subslice(&queue, &word)?, Some(16));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "find_end")]
    pub fn rfind_subslice(
        &self,
        queue: &Queue,
        needle: &(impl Source<T> + ?Sized),
    ) -> Result<Option<usize>> {
        let needle = needle.as_view();
        let from_end = find(queue, self.iter().rev().0, needle.iter().rev().0)?;
        Ok(from_end.map(|after| self.len() - needle.len() - after))
    }
}
