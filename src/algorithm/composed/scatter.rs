//! Writing values by their indices, with the result of doing so one by one.
//!
//! No element is written by two work-items. On a CPU, each core owns a part of the target.
//! Elsewhere the last item for each index is picked first: by atomics on an array as long as the
//! target, or by a sort if the items are too few to pay for that array.

#![allow(unsafe_code)]

use super::{
    access::{computed, item_at},
    gather::{check_indices, is_outside, out_of_bounds},
    walk::{Walk, walking},
};
use crate::{
    algorithm::{
        iter::{Chain, IntoIter, Iter},
        module::{Define, Scalar, Template, start_of},
        plan::{Plan, Strategy},
    },
    error::Result,
    expr::{Expr, Integer, Number},
    kernel::Arg,
    memory::{Buffer, Sink, ViewMut},
    queue::Queue,
};

static SCATTER: Template = walking!("scatter", "scatter.cl");
static PARTS: Template = walking!("scatter_parts", "scatter_parts.cl");
static CLAIM: Template = walking!("claim", "claim.cl");

/// The most elements of the target for each item at which atomics are used.
const MAX_SPREAD: u64 = 16;
/// Every core that takes part reads all the items, so more would gain nothing.
const MAX_CORES: u64 = 8;
/// This far apart, two cores do not fight over a cache line.
const LINE_WORDS: u64 = 16;

fn scatter<T: Number, I: Integer>(
    queue: &Queue,
    target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, Expr<T>)>,
) -> Result<()> {
    queue.state.admit(&[target.span.read()])?;
    let (plan, len) = (Plan::of(queue), items.extent()?);
    if plan.strategy == Strategy::Cpu && len > 0 && !target.is_empty() {
        return by_parts(queue, &plan, target, items);
    }
    check_indices(queue, "scatter", Iter(&items).map(|(index, _)| index).0, target.len())?;
    if target.is_empty() {
        Ok(())
    } else if target.len() as u64 <= len * MAX_SPREAD && len < u32::MAX.into() {
        by_claims(queue, target, items)
    } else {
        by_sorting(queue, target, items)
    }
}

/// `plan` is the one for CPUs, and there are items.
fn by_parts<T: Number, I: Integer>(
    queue: &Queue,
    plan: &Plan,
    target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, Expr<T>)>,
) -> Result<()> {
    let (places, start, len) = (target.len(), start_of(&target), target.len() as u64);
    let items =
        Iter(items).map(|(index, value)| (index.cast::<u64>(), value, is_outside(index, places)));
    let mut walk = Walk::trace(queue, &items.0)?;
    // With no limit on a group's share, there are at most as many groups as cores.
    walk.max_share = u64::MAX;
    let cores = (walk.len >> 14).min(plan.compute_units as u64).clamp(1, MAX_CORES);
    // SAFETY: the kernel writes the two words that are read.
    let mut notes = unsafe { Buffer::<u64>::uninit(queue, ((1 + cores) * LINE_WORDS) as usize)? };
    let [target, written] =
        [target.span, notes.as_view_mut().span].map(|span| Arg::allocation(span, true));
    let defines = [("Value", Define::Type(T::KIND)), ("LINE_WORDS", Define::Number(LINE_WORDS))];
    // SAFETY: each group writes only to its own part of the target, and its own line of `notes`.
    unsafe {
        walk.launch(plan, &PARTS, &defines, cores, &[target, start.arg(), len.arg(), written])?
    };
    let mut verdict = [0; 2];
    notes.slice(..2)?.read(queue, &mut verdict)?;
    match verdict {
        [0, _] => Ok(()),
        [_, index] => Err(out_of_bounds::<I>("scatter", index, places)),
    }
}

fn by_claims<T: Number, I: Integer>(
    queue: &Queue,
    mut target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, Expr<T>)>,
) -> Result<()> {
    let places = target.len() as u64;
    let indices = Iter(&items).map(|(index, _)| index.cast::<u64>());
    let walk = Walk::trace(queue, &indices.0)?;
    let mut winners = Buffer::<u32>::zeroed(queue, target.len())?;
    let args = [Arg::allocation(winners.as_view_mut().span, true), places.arg()];
    // SAFETY: the kernel compares each index with `places`, and writes with atomics only.
    Plan::fit(queue, |plan| unsafe { walk.launch(plan, &CLAIM, &[], u64::MAX, &args) })?;
    let won = computed(places, (winners.iter().0, &items), |(winners, items), place, bindings| {
        let (winner, _) = winners.trace(place, bindings);
        (winner.ne(0), item_at(items, winner.cast::<u64>() - 1, bindings).1)
    });
    target.update(queue, won, |old, (is_written, value)| is_written.select(value, old))
}

fn by_sorting<T: Number, I: Integer>(
    queue: &Queue,
    target: ViewMut<'_, T>,
    items: impl Chain<Item = (Expr<I>, Expr<T>)>,
) -> Result<()> {
    let (mut indices, mut values) = Iter(items).collect(queue)?;
    indices.sort_with_values(queue, &mut values)?;
    let winners = indices.iter().zip(&values).rev().dedup_by_key(|(index, _)| index);
    let winners = winners.map(|(index, value)| (index.cast::<u64>(), value));
    let (walk, start, len) =
        (Walk::trace(queue, &winners.0)?, start_of(&target), target.len() as u64);
    let args = [Arg::allocation(target.span, true), start.arg(), len.arg()];
    let defines = [("Value", Define::Type(T::KIND))];
    // SAFETY: the kernel compares each index with `len`. The stored indices are sorted, so
    // `dedup_by_key` leaves each at most once.
    Plan::fit(queue, |plan| unsafe { walk.launch(plan, &SCATTER, &defines, u64::MAX, &args) })
}

for_sinks! {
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
    pub fn scatter<I: Integer>(
        &mut self,
        queue: &Queue,
        items: impl IntoIter<Chain: Chain<Item = (Expr<I>, Expr<T>)>>,
    ) -> Result<()> {
        scatter(queue, self.as_view_mut(), items.into_iter().0)
    }
}
