//! Set operations on sorted sequences: a merge that marks the items to keep, and then a filter.

use super::merge_path::{Merge, Origin};
use crate::{
    compute::{
        iter::{Collect, IndexedChain, IntoIter, Iter},
        trace::{Expr, Number},
    },
    error::Result,
    memory::Buffer,
    queue::Queue,
};

// The kinds of item that an operation can keep. Of a matched pair, it keeps at most the left.
const ONLY_LEFT: u32 = 1 << 0;
const ONLY_RIGHT: u32 = 1 << 1;
const BOTH: u32 = 1 << 2;

/// `finish(item, whether it is of a wanted kind)` for all items. The operations share one kernel.
fn mark<T: Number, O: Collect>(
    queue: &Queue,
    (operation, wanted): (&'static str, u32),
    left: impl IndexedChain<Item = Expr<T>>,
    right: impl IndexedChain<Item = Expr<T>>,
    finish: impl FnOnce(Expr<T>, Expr<bool>) -> O,
) -> Result<O::Buffers> {
    let merge = Merge { operation, left, right, key: |item| item };
    merge.collect(queue, true, |item, Origin { from_right, matched }| {
        let kind = matched.cast::<u32>() * 2 + from_right.cast::<u32>();
        finish(item, ((Expr::captured(wanted) >> kind) & 1).ne(0))
    })
}

macro_rules! set_operations {
    ($($(#[$attribute:meta])* $name:ident: $wanted:expr;)*) => {$(
        $(#[$attribute])*
        pub fn $name<O>(self, queue: &Queue, other: O) -> Result<Buffer<T>>
        where
            O: IntoIter<Chain: IndexedChain<Item = Expr<T>>>,
        {
            let (operation, other) = ((stringify!($name), $wanted), other.into_iter().0);
            let (items, kept) = mark(queue, operation, self.0, other, |item, kept| (item, kept))?;
            items.iter().zip(&kept).filter(|(_, kept)| kept.ne(0)).map(|(item, _)| item).collect(queue)
        }
    )*};
}

macro_rules! set_relations {
    ($($(#[$attribute:meta])* $name:ident: $forbidden:expr;)*) => {$(
        $(#[$attribute])*
        pub fn $name<O>(self, queue: &Queue, other: O) -> Result<bool>
        where
            O: IntoIter<Chain: IndexedChain<Item = Expr<T>>>,
        {
            let (operation, other) = ((stringify!($name), $forbidden), other.into_iter().0);
            let found = mark(queue, operation, self.0, other, |_, is_forbidden| is_forbidden)?;
            Ok(found.iter().max(queue)? != Some(1))
        }
    )*};
}

impl<T: Number, C: IndexedChain<Item = Expr<T>>> Iter<C> {
    set_operations! {
        /// The items that are in either of two sorted sequences, in order. An item that they hold
        /// `m` and `n` times appears `max(m, n)` times.
        ///
        /// As for [`merge`](Self::merge), it waits for the device, and unsorted input is an error.
        ///
        /// ```
        /// # use safecl::{Buffer, Context, Device, Queue};
        /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
        /// let a = Buffer::from_slice(&queue, &[1, 2, 2, 5])?;
        /// let b = Buffer::from_slice(&queue, &[2, 3, 5])?;
        /// assert_eq!(a.iter().union(&queue, &b)?.to_vec(&queue)?, [1, 2, 2, 3, 5]);
        /// # Ok::<(), safecl::Error>(())
        /// ```
        #[doc(alias = "set_union")]
        union: ONLY_LEFT | ONLY_RIGHT | BOTH;

        /// The items that are in both, `min(m, n)` times each. See [`union`](Self::union).
        ///
        /// ```
        /// # use safecl::{Buffer, Context, Device, Queue};
        /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
        /// let a = Buffer::from_slice(&queue, &[1, 2, 2, 5])?;
        /// let b = Buffer::from_slice(&queue, &[2, 3, 5])?;
        /// assert_eq!(a.iter().intersection(&queue, &b)?.to_vec(&queue)?, [2, 5]);
        /// # Ok::<(), safecl::Error>(())
        /// ```
        #[doc(alias = "set_intersection")]
        intersection: BOTH;

        /// The items that are not in `other`, `m - n` times each. See [`union`](Self::union).
        ///
        /// ```
        /// # use safecl::{Buffer, Context, Device, Queue};
        /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
        /// let a = Buffer::from_slice(&queue, &[1, 2, 2, 5])?;
        /// let b = Buffer::from_slice(&queue, &[2, 3, 5])?;
        /// assert_eq!(a.iter().difference(&queue, &b)?.to_vec(&queue)?, [1, 2]);
        /// # Ok::<(), safecl::Error>(())
        /// ```
        #[doc(alias = "set_difference")]
        difference: ONLY_LEFT;

        /// The items that are in only one, `|m - n|` times each. See [`union`](Self::union).
        ///
        /// ```
        /// # use safecl::{Buffer, Context, Device, Queue};
        /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
        /// let a = Buffer::from_slice(&queue, &[1, 2, 2, 5])?;
        /// let b = Buffer::from_slice(&queue, &[2, 3, 5])?;
        /// assert_eq!(a.iter().symmetric_difference(&queue, &b)?.to_vec(&queue)?, [1, 2, 3]);
        /// # Ok::<(), safecl::Error>(())
        /// ```
        #[doc(alias = "set_symmetric_difference")]
        symmetric_difference: ONLY_LEFT | ONLY_RIGHT;
    }

    set_relations! {
        /// Whether `other` has each of these items at least as often. Both must be sorted.
        ///
        /// ```
        /// # use safecl::{Buffer, Context, Device, Queue};
        /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
        /// let a = Buffer::from_slice(&queue, &[2, 5])?;
        /// let b = Buffer::from_slice(&queue, &[2, 3, 5])?;
        /// assert!(a.iter().is_subset(&queue, &b)?);
        /// # Ok::<(), safecl::Error>(())
        /// ```
        is_subset: ONLY_LEFT;

        /// Whether this has each item of `other` at least as often. Both must be sorted.
        ///
        /// ```
        /// # use safecl::{Buffer, Context, Device, Queue};
        /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
        /// let a = Buffer::from_slice(&queue, &[2, 3, 5])?;
        /// let b = Buffer::from_slice(&queue, &[2, 5])?;
        /// assert!(a.iter().is_superset(&queue, &b)?);
        /// # Ok::<(), safecl::Error>(())
        /// ```
        #[doc(alias = "includes")]
        is_superset: ONLY_RIGHT;

        /// Whether the two have no item in common. Both must be sorted.
        ///
        /// ```
        /// # use safecl::{Buffer, Context, Device, Queue};
        /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
        /// let a = Buffer::from_slice(&queue, &[1, 4])?;
        /// let b = Buffer::from_slice(&queue, &[2, 3, 5])?;
        /// assert!(a.iter().is_disjoint(&queue, &b)?);
        /// # Ok::<(), safecl::Error>(())
        /// ```
        is_disjoint: BOTH;
    }
}
