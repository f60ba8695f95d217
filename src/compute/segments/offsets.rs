//! Where segments of unequal length start.

use std::{fmt, sync::OnceLock};

use crate::{
    compute::{
        iter::range,
        reduce::{Max, Min},
        trace::Integer,
    },
    error::{Error, Result},
    memory::{Buffer, Source, View},
    queue::Queue,
};

/// Checked offsets that divide a sequence into [segments](crate::Iter::segments): segment `k` has
/// the items `offsets[k]..offsets[k + 1]`.
///
/// They are checked once, and copied so that they cannot change. What uses them need not wait for
/// the device.
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// use safecl::compute::Offsets;
///
/// let offsets = Offsets::new(&queue, &Buffer::from_slice(&queue, &[0, 3, 3, 4])?)?;
/// let x = Buffer::from_slice(&queue, &[1, 2, 3, 4])?;
/// assert_eq!(x.iter().segments(&offsets).sum(&queue)?.to_vec(&queue)?, [6, 0, 4]);
///
/// assert!(Offsets::new(&queue, &Buffer::from_slice(&queue, &[0, 3, 2])?).is_err());
/// # Ok::<(), safecl::Error>(())
/// ```
#[doc(alias("csr", "row_pointers", "indptr"))]
pub struct Offsets {
    /// They start at 0, never fall, and end at `items`. Kernels rely on that.
    pub(super) starts: Buffer<u32>,
    items: u32,
    pub(super) longest: u32,
    /// Each item's segment. Reductions do without, so it is made when first needed, on `queue`.
    owners: OnceLock<Buffer<u32>>,
    queue: Queue,
}

assert_send_sync!(Offsets);

impl Offsets {
    /// Takes one offset more than there are segments, in any integer type. They must start at 0
    /// and never fall, and the last is the number of items. There may be up to `u32::MAX` items,
    /// and as many offsets. Waits for the device.
    pub fn new<I: Integer>(queue: &Queue, offsets: &(impl Source<I> + ?Sized)) -> Result<Self> {
        let offsets = offsets.as_view();
        if !(1..=u32::MAX as usize).contains(&offsets.len()) {
            return Err(Error::invalid_input(format_args!(
                "segments need 1 to {} offsets, one more than there are segments, but got {}",
                u32::MAX,
                offsets.len()
            )));
        }
        let checks = offsets.iter().enumerate().with(&offsets).map(|((index, end), offsets)| {
            // A negative offset becomes a huge one.
            let (start, end) =
                (offsets.get_or(index - 1, I::ZERO).cast::<u64>(), end.cast::<u64>());
            let is_bad = end.lt(start) | end.gt(index.eq(0).select(0, u64::from(u32::MAX)));
            (is_bad.select(index, u64::MAX), end.cast::<u32>(), (end - start).cast::<u32>())
        });
        let (first_bad, items, longest) = checks.aggregate(queue, (Min, Max, Max))?;
        if let Some(index) = first_bad.filter(|&index| index != u64::MAX) {
            return Err(explain(queue, offsets, index as usize)?);
        }
        Ok(Self {
            starts: offsets.iter().map(|offset| offset.cast::<u32>()).collect(queue)?,
            items: items.unwrap_or(0),
            longest: longest.unwrap_or(0),
            owners: OnceLock::new(),
            queue: queue.clone(),
        })
    }

    /// How many segments there are.
    pub fn segment_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// How many items the segments have together.
    pub fn item_count(&self) -> usize {
        self.items as usize
    }

    /// The number of each item's segment.
    pub(super) fn owners(&self) -> Result<View<'_, u32>> {
        if let Some(owners) = self.owners.get() {
            return Ok(owners.as_view());
        }
        // Of the segments that start at one place, the last stays, and only it can have items.
        let mut marks = Buffer::<u32>::zeroed(&self.queue, self.item_count().saturating_add(1))?;
        marks.scatter(&self.queue, self.starts.iter().zip(range(0..self.starts.len() as u32)))?;
        let owners = marks.iter().take(self.item_count()).scan(&self.queue, |a, b| a.max(b))?;
        Ok(self.owners.get_or_init(|| owners).as_view())
    }

    /// What [`owners`](Self::owners) gave, if it has succeeded.
    pub(super) fn known_owners(&self) -> Option<View<'_, u32>> {
        self.owners.get().map(Source::as_view)
    }
}

/// The error for the first bad offset.
#[cold]
fn explain<I: Integer>(queue: &Queue, offsets: View<'_, I>, index: usize) -> Result<Error> {
    let pair = offsets.slice(index.saturating_sub(1)..=index)?.to_vec(queue)?;
    let [before, found] = [pair[0], pair[pair.len() - 1]].map(|x| I::KIND.integer(x.to_word()));
    Ok(Error::invalid_input(if index == 0 {
        format!("the first offset must be 0, but it is {found}")
    } else if found < before {
        format!(
            "offsets must not fall, but offset {index} is {found} and the one before is {before}"
        )
    } else {
        format!("offset {index} is {found}, and the limit is {}", u32::MAX)
    }))
}

impl fmt::Debug for Offsets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Offsets({} segments, {} items)", self.segment_count(), self.items)
    }
}
