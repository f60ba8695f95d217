//! Writing values by their indices, with the result of doing so one by one.
//!
//! No element is written by two work-items. On a CPU, and for few items anywhere, each group owns a
//! part of the target. Otherwise the last item for each index is picked first: by atomics on an
//! array as long as the target, or by a sort if that array outgrows the cache or the items.

#![allow(unsafe_code)]

use super::gather::{is_outside, out_of_bounds};
use crate::{
    compute::{
        engine::{Bindings, Define, Plan, Scalar, Scratch, Strategy, Template},
        ir::Kind,
        iter::{
            Chain, Distribution, ForEachKernel, IntoIter, Iter, checked_extent, computed,
            for_each_template, item_at,
        },
        trace::{Expr, ExprOf, Integer, IntoTraced, Stored, Traceable},
    },
    error::Result,
    kernel::Arg,
    memory::{Buffer, Sink, Source, ViewMut},
    queue::Queue,
};

static SCATTER: Template = for_each_template!("scatter", "scatter.cl");
static PARTS: Template = for_each_template!("scatter_parts", "scatter_parts.cl");
static LAST_WRITERS: Template = for_each_template!("last_writers", "last_writers.cl");

/// The most elements of the target for each item at which atomics are used.
const MAX_SPREAD: u64 = 16;
/// Every core that takes part reads all the items, so more would gain nothing.
const MAX_CORES: u64 = 8;
/// This many elements apart, two cores do not share a cache line.
const DISCARD_STRIDE: u64 = 128;
/// Past this many elements, atomics miss a GPU's cache so often that a sort is quicker.
const MAX_ATOMIC_TARGET: u64 = 12 << 20;
/// On a GPU, going through more tiles in one group takes longer than further launches do.
const MAX_REPEATED_TILES: u64 = 8;
/// The most elements that a group of a GPU owns.
const MAX_PART: u64 = 1 << 12;

/// How a scatter ended.
enum Outcome {
    Written,
    /// An index is out of bounds, and the target is as it was.
    OutOfBounds,
}

impl Outcome {
    fn reported(scratch: Scratch<'_>) -> Result<Self> {
        Ok(if scratch.total::<Expr<bool>>()? { Self::OutOfBounds } else { Self::Written })
    }
}

fn scatter<T: Traceable, I: Integer>(
    queue: &Queue,
    mut target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, ExprOf<T>)>,
) -> Result<()> {
    queue.state.prepare_access(&[target.span.read()])?;
    let (len, places) = (checked_extent(&items)?, target.len());
    let indices = Iter(&items).map(|(index, _)| index).0;
    let is_dense = (1..=MAX_ATOMIC_TARGET.min(len * MAX_SPREAD)).contains(&(places as u64));
    let outcome = if let Some(outcome) = by_parts(queue, target.as_view_mut(), &items)? {
        outcome
    } else if is_dense && len < u32::MAX.into() {
        by_atomics(queue, target, &items)?
    } else if size_of::<I>() > 4 && u32::try_from(places).is_ok() {
        // A sort makes a pass for each byte of its keys.
        let narrow = Iter(&items).map(|(index, value)| {
            (is_outside(index, places).select(Expr::literal(u32::MAX), index.cast::<u32>()), value)
        });
        by_sorting(queue, target, narrow.0)?
    } else {
        by_sorting(queue, target, &items)?
    };
    match outcome {
        Outcome::Written => Ok(()),
        Outcome::OutOfBounds => Err(out_of_bounds(queue, "scatter", indices, places)),
    }
}

/// Gives `None` where this method does not suit.
fn by_parts<T: Traceable, I: Integer>(
    queue: &Queue,
    mut target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, ExprOf<T>)>,
) -> Result<Option<Outcome>> {
    let places = target.len() as u64;
    let tested = |(index, value): (Expr<I>, ExprOf<T>)| {
        ((index.cast::<u64>(), is_outside(index, places as usize)), value)
    };
    let items = Iter(items).map(tested);
    let mut outputs = Bindings::default();
    outputs.output(&mut target);
    let kernel = ForEachKernel::trace_writes(queue, &items.0, outputs)?;
    if kernel.len == 0 || places == 0 {
        return Ok(None);
    }
    Plan::fit(queue, |plan| {
        let units = plan.compute_units as u64;
        let max_part = MAX_PART.min(plan.local_bytes as u64 / 8);
        let is_small = kernel.len
            <= MAX_REPEATED_TILES * kernel.shape(plan, Distribution::Replicate(1)).tile()
            && places <= 2 * units * max_part;
        let cores = (kernel.len >> 14).clamp(1, units.min(MAX_CORES));
        let (part, mut discard) = match plan.strategy {
            Strategy::Cpu => {
                // SAFETY: nothing reads it.
                let discard =
                    unsafe { Buffer::<T>::uninit(queue, (cores * DISCARD_STRIDE) as usize)? };
                (places.div_ceil(cores), Some(discard))
            }
            _ if is_small && !plan.limits_loops => (max_part, None),
            _ => return Ok(None),
        };
        let discard =
            discard.as_mut().map_or(Arg::NULL, |w| Arg::allocation(w.as_view_mut().span, true));
        let scratch = Scratch::take(queue, plan, 0, &[Kind::Bool])?;
        let [_, epoch, result] = scratch.args(true);
        let args = [places.arg(), part.arg(), discard, epoch, result];
        let defines = [
            ("MAX_PART", Define::Number(max_part)),
            ("DISCARD_STRIDE", Define::Number(DISCARD_STRIDE)),
        ];
        // SAFETY: each group writes only to its own part, one work-item to an element, and to its
        // own element of `discard`.
        unsafe {
            kernel.launch(
                plan,
                &PARTS,
                &defines,
                Distribution::Replicate(places.div_ceil(part)),
                &args,
            )?
        };
        Outcome::reported(scratch).map(Some)
    })
}

/// There are items, and the target is not empty.
fn by_atomics<T: Traceable, I: Integer>(
    queue: &Queue,
    target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, ExprOf<T>)>,
) -> Result<Outcome> {
    let places = target.len() as u64;
    let indices = Iter(&items).map(|(index, _)| index.cast::<u64>());
    let kernel = ForEachKernel::trace(queue, &indices.0)?;
    let mut winners = Buffer::<u32>::zeroed(queue, target.len() + 1)?;
    let args = [Arg::allocation(winners.as_view_mut().span, true), places.arg()];
    // SAFETY: the kernel clamps each index to `places`, and writes with atomics only.
    Plan::fit(queue, |plan| unsafe {
        kernel.launch(plan, &LAST_WRITERS, &[], Distribution::FINEST, &args)
    })?;

    let won = computed(places, (winners.iter().0, &items), |(winners, items), place, bindings| {
        let (winner, _) = winners.trace(place, bindings);
        (place, item_at(items, winner.cast::<u64>() - 1, bindings).1, winner.ne(0))
    });
    let won = won.filter(|(_, _, is_won)| is_won).map(|(place, value, _)| (place, value));
    let scratch = Scratch::take(queue, &Plan::of(queue), 0, &[Kind::Bool])?;
    let [_, epoch, result] = scratch.args(true);
    let winners = Arg::allocation(winners.as_view().span, false);
    // SAFETY: each item's place is its own index, and `winners` is one longer than the target.
    unsafe { write_distinct(queue, target, won.0, [winners, epoch, result])? };
    Outcome::reported(scratch)
}

fn by_sorting<T: Traceable, I: Integer>(
    queue: &Queue,
    target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, ExprOf<T>)>,
) -> Result<Outcome> {
    let (mut indices, mut values) = Iter(items).collect(queue)?;
    if indices.iter().any(queue, |index| is_outside(index, target.len()))? {
        return Ok(Outcome::OutOfBounds);
    }
    indices.sort_with_values(queue, &mut values)?;
    let winners = indices.iter().zip(&values).rev().dedup_by_key(|(index, _)| index);
    let winners = winners.map(|(index, value)| (index.cast::<u64>(), value));
    // SAFETY: the stored indices are sorted, so `dedup_by_key` leaves each at most once.
    unsafe { write_distinct(queue, target, winners.0, [Arg::NULL, 0u32.arg(), Arg::NULL])? };
    Ok(Outcome::Written)
}

/// # Safety
///
/// No two items have the same place, and `report_args` is the last three parameters of
/// `scatter.cl`.
unsafe fn write_distinct<T: Traceable>(
    queue: &Queue,
    mut target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<u64>, ExprOf<T>)>,
    report_args: [Arg<'_>; 3],
) -> Result<()> {
    let (len, mut outputs) = (target.len() as u64, Bindings::default());
    outputs.output(&mut target);
    let kernel = ForEachKernel::trace_writes(queue, &items, outputs)?;
    let [winners, epoch, result] = report_args;
    let args = [len.arg(), winners, epoch, result];
    // SAFETY: the kernel compares each place with `len`, and the caller vouches for the rest.
    Plan::fit(queue, |plan| unsafe {
        kernel.launch(plan, &SCATTER, &[], Distribution::FINEST, &args)
    })
}

for_sinks! {
    T: Traceable;

    /// Writes the `value` of each `(index, value)` to the element at `index`. Where an index is
    /// repeated, the last value stays, on every device. Filter the items to write only some.
    ///
    /// It waits for the device to check the indices. If one is out of bounds, nothing is written.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let indices = Buffer::from_slice(&queue, &[3u32, 0, 3])?;
    /// let values = Buffer::from_slice(&queue, &[7, 8, 9])?;
    /// let mut x = Buffer::<i32>::zeroed(&queue, 4)?;
    /// x.scatter(&queue, indices.iter().zip(&values))?;
    /// assert_eq!(x.to_vec(&queue)?, [8, 0, 0, 9]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "scatter_if")]
    pub fn scatter<I: Integer, V: Stored<Host = T>>(
        &mut self,
        queue: &Queue,
        items: impl IntoIter<Chain: Chain<Item = (Expr<I>, V)>>,
    ) -> Result<()>
    where
        T: IntoTraced<Traced = V>,
    {
        scatter(queue, self.as_view_mut(), items.into_iter().0)
    }
}
