//! The histogram of integers, by one of three kernels, which depends on the number of bins.

#![allow(unsafe_code)]

use super::totals::{combine_bins, has_tables_for};
use crate::{
    compute::{
        engine::{Bindings, Define, Plan, STREAMS, Scalar, Strategy, Template},
        iter::{Chain, Distribution, FOR_EACH, ForEachKernel, Iter},
        trace::{Expr, Integer},
    },
    error::Result,
    kernel::Arg,
    memory::{Buffer, Sink},
    queue::Queue,
};

macro_rules! template {
    ($name:literal, $source:literal) => {
        Template {
            name: $name,
            sources: &[STREAMS, FOR_EACH, include_str!("counts.cl"), include_str!($source)],
        }
    };
}

static FEW_BINS: Template = template!("count_few_bins", "few_bins.cl");
static BANDS: Template = template!("count_bands", "bands.cl");
static MANY_BINS: Template = template!("count_many_bins", "many_bins.cl");

/// Smaller histograms share the kernel of this one.
const FEWEST_LOCAL_BINS: usize = 2048;
/// Each band reads all the items. With more, atomics in global memory are as quick.
const MAX_BANDS: usize = 8;
/// The words in which a group keeps the counts of popular bins.
const SLOT_WORDS: usize = 4096;

/// Counts each of `items` in the element of `counts` that it names, if there is one. They start
/// at zero.
pub(super) fn count<I: Integer>(
    queue: &Queue,
    items: Iter<impl Chain<Item = Expr<I>>>,
    mut counts: Buffer<u64>,
) -> Result<Buffer<u64>> {
    let (plan, bins) = (Plan::of(queue), counts.len());
    // A CPU's atomics are slow, so it pays for each core to have all the bins to itself.
    if plan.strategy == Strategy::Cpu
        && local_bins(&plan, bins).is_none()
        && items.0.extent()? >= bins as u64
        && has_tables_for::<Expr<u64>>(queue, bins)
    {
        let ones = items.map(|bin| (bin.cast::<u64>(), 1u64)).0;
        let mut outputs = Bindings::default();
        outputs.output(&mut counts);
        combine_bins(queue, &ones, outputs, 0u64, |a: Expr<u64>, b| a + b)?;
        return Ok(counts);
    }
    let items = items.map(|bin| bin.cast::<u64>());
    launch(queue, &ForEachKernel::trace(queue, &items.0)?, counts)
}

/// The words of local memory that a group can use. Only a CPU gains from more than a GPU has.
fn local_words(plan: &Plan) -> usize {
    let most = if plan.strategy == Strategy::Cpu { usize::MAX } else { 48 << 10 };
    (plan.local_bytes.min(most) / size_of::<u32>()).saturating_sub(64).max(2)
}

/// The size of the local array that holds all the bins, if one can.
fn local_bins(plan: &Plan, bins: usize) -> Option<usize> {
    let most = local_words(plan);
    (bins <= most).then(|| bins.max(FEWEST_LOCAL_BINS).next_power_of_two().min(most))
}

fn launch(
    queue: &Queue,
    kernel: &ForEachKernel<'_>,
    mut counts: Buffer<u64>,
) -> Result<Buffer<u64>> {
    let (bins, bin_count) = (counts.len(), counts.len() as u64);
    if bins == 0 {
        return Ok(counts);
    }
    let counts_arg = Arg::allocation(counts.as_view_mut().span, true);
    Plan::fit(queue, |plan| {
        let run = |template, words: usize, distribution, more: &[Arg<'_>]| {
            let defines = [
                ("LOCAL_WORDS", Define::Number(words as u64)),
                ("CARRIES", Define::flag(kernel.len > u32::MAX.into())),
            ];
            let args = [&[counts_arg, bin_count.arg()], more].concat();
            // SAFETY: the kernels compare each bin with `bins`, and write `counts` with atomics
            // only. The calls below give them local memory for all the bins, or for a band.
            unsafe { kernel.launch(plan, template, &defines, distribution, &args) }
        };
        let (units, is_cpu) = (plan.compute_units as u64, plan.strategy == Strategy::Cpu);
        // Each group clears its counts and adds them up, which must not outweigh its items.
        let split = |own_counts: usize| {
            let (each_unit, least_share) = if is_cpu { (4, 8192) } else { (8, 1) };
            let worthwhile = kernel.len / (2 * own_counts as u64).max(least_share);
            Distribution::Split(worthwhile.min(each_unit * units))
        };
        let words = local_words(plan);
        let bands = bins.div_ceil(2 * words);
        if let Some(room) = local_bins(plan, bins) {
            run(&FEW_BINS, room, split(bins), &[])
        } else if !is_cpu && bands <= MAX_BANDS && kernel.len >= 2 * bin_count {
            // As many groups as run at once, so that those that share items keep pace.
            let copies = bands as u64;
            let parts = (2 * units / copies).min(kernel.len / bin_count);
            let (bands, width) = (bands as u32, bins.div_ceil(bands) as u32);
            let distribution = Distribution::SplitAndReplicate { parts, copies };
            run(&BANDS, words, distribution, &[bands.arg(), width.arg()])
        } else {
            run(&MANY_BINS, words.min(SLOT_WORDS), split(SLOT_WORDS / 2), &[])
        }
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
