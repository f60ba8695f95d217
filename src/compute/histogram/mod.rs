//! Counting the items of each bin.

#![allow(unsafe_code)]

use std::ops::Range;

use crate::{
    compute::{
        engine::{Define, Plan, Scalar, Strategy, Template},
        iter::{Chain, Distribution, ForEachKernel, Iter, for_each_template},
        trace::{Expr, Float, Integer},
    },
    error::{Error, Result},
    kernel::Arg,
    memory::{Buffer, Sink},
    queue::Queue,
};

static HISTOGRAM: Template = for_each_template!("histogram", "histogram.cl");

/// Smaller histograms share the kernel of this one.
const FEWEST_LOCAL_BINS: usize = 2048;

fn count(queue: &Queue, kernel: &ForEachKernel<'_>, bins: usize) -> Result<Buffer<u64>> {
    let mut counts = Buffer::<u64>::zeroed(queue, bins)?;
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
        count(queue, &ForEachKernel::trace(queue, &self.map(|bin| bin.cast::<u64>()).0)?, bins)
    }
}

impl<T: Float + Into<f64>, C: Chain<Item = Expr<T>>> Iter<C> {
    /// How many items fall in each of `bins` equal parts of `range`. Items outside it, and NaNs,
    /// are not counted. An item within rounding of the edge between two bins may go to either.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[0.1f32, 0.6, 0.7, 1.0])?;
    /// assert_eq!(x.iter().histogram_in(&queue, 0.0..1.0, 2)?.to_vec(&queue)?, [1, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "histogram_even")]
    pub fn histogram_in(self, queue: &Queue, range: Range<T>, bins: usize) -> Result<Buffer<u64>> {
        let Range { start, end } = range;
        let width = T::from_f64(end.into() - start.into()).into();
        let scale = T::from_f64(bins.max(1) as f64 / width);
        if !(width > 0.0 && width.is_finite() && scale.into().is_finite()) {
            return Err(Error::invalid_input(format_args!(
                "cannot divide {range:?} into {bins} bins: their width must be finite and above zero"
            )));
        }
        let last = bins.saturating_sub(1) as i64;
        self.filter(move |x| x.ge(start) & x.lt(end))
            .map(move |x| ((x - start) * scale).cast::<i64>().min(last))
            .histogram(queue, bins)
    }
}
