//! The histogram of integers. See `histogram.cl`.

#![allow(unsafe_code)]

use crate::{
    compute::{
        engine::{Define, Plan, Scalar, Strategy, Template},
        iter::{Chain, Distribution, ForEachKernel, Iter, for_each_template},
        trace::{Expr, Integer},
    },
    error::Result,
    kernel::Arg,
    memory::{Buffer, Sink},
    queue::Queue,
};

static HISTOGRAM: Template = for_each_template!("histogram", "histogram.cl");

/// Smaller histograms share the kernel of this one.
const FEWEST_LOCAL_BINS: usize = 2048;

/// Adds each of `items` to the element of `counts` that it names, if there is one.
pub(super) fn count<I: Integer>(
    queue: &Queue,
    items: Iter<impl Chain<Item = Expr<I>>>,
    counts: Buffer<u64>,
) -> Result<Buffer<u64>> {
    let items = items.map(|bin| bin.cast::<u64>());
    launch(queue, &ForEachKernel::trace(queue, &items.0)?, counts)
}

fn launch(
    queue: &Queue,
    kernel: &ForEachKernel<'_>,
    mut counts: Buffer<u64>,
) -> Result<Buffer<u64>> {
    let bins = counts.len();
    if bins == 0 {
        return Ok(counts);
    }
    let bin_count = bins as u64;
    let args = [Arg::allocation(counts.as_view_mut().span, true), bin_count.arg()];
    Plan::fit(queue, |plan| {
        let room = bins.max(FEWEST_LOCAL_BINS).next_power_of_two();
        let local_bins = if room * size_of::<u32>() < plan.local_bytes { room } else { 0 };
        let (each_unit, least_share) =
            if plan.strategy == Strategy::Cpu { (4, 8192) } else { (8, 1) };
        // Each group clears its bins and adds them up, which must not outweigh its items.
        let worthwhile = kernel.len / least_share.max(2 * bins.min(local_bins) as u64);
        let groups = worthwhile.min(each_unit * plan.compute_units as u64);
        let defines = [
            ("LOCAL_BINS", Define::Number(local_bins as u64)),
            ("CARRIES", Define::flag(kernel.len > u32::MAX.into())),
        ];
        // SAFETY: the kernel compares each bin with `bins`, and writes `counts` with atomics only.
        unsafe { kernel.launch(plan, &HISTOGRAM, &defines, Distribution::Split(groups), &args) }
    })?;
    Ok(counts)
}

impl<I: Integer, C: Chain<Item = Expr<I>>> Iter<C> {
    /// For each number in `0..bins`, how many items equal it. Other items are not counted.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let ages = Buffer::from_slice(&queue, &[4u8, 25, 17, 29, 64])?;
    /// let decades = ages.iter().map(|age| age / 10).histogram(&queue, 3)?;
    /// assert_eq!(decades.to_vec(&queue)?, [1, 1, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("bincount", "counts"))]
    pub fn histogram(self, queue: &Queue, bins: usize) -> Result<Buffer<u64>> {
        count(queue, self, Buffer::zeroed(queue, bins)?)
    }
}
