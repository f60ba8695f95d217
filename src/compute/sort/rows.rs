//! Sorting each row or segment by itself.

use super::{
    layout::Layout,
    radix::{Direction, is_one_word, sort, sort_words, widths},
};
use crate::{
    compute::{
        engine::{Plan, Strategy},
        iter::range,
        trace::Number,
    },
    element::Element,
    error::Result,
    memory::{Buffer, Sink, ViewMut},
    queue::Queue,
};

/// Sorts each row of `width` keys, and `values` of the same length with them. The rows are whole.
pub(crate) fn sort_rows<K: Number, V: Element>(
    queue: &Queue,
    mut keys: ViewMut<'_, K>,
    mut values: Option<ViewMut<'_, V>>,
    width: usize,
    direction: Direction,
) -> Result<()> {
    if width <= 1 || keys.is_empty() {
        // Nothing moves, but a buffer of another context is still an error.
        let values = values.as_mut().map(|values| values.slice_mut(..0)).transpose()?;
        return sort(queue, keys.slice_mut(..0)?, values, direction);
    }
    let (len, height) = (keys.len(), keys.len() / width);
    assert!(len == width * height && values.as_ref().is_none_or(|values| values.len() == len));

    let is_direct = height > 1 && width < 1 << 30 && (values.is_none() || is_one_word::<V>());
    let is_sorted = Plan::fit(queue, |plan| {
        let layout = Layout::rows(plan, width, height, widths::<u32, K, V>(values.is_some()));
        let Some(layout) = layout.filter(|_| is_direct) else { return Ok(false) };
        let (keys, values) = (keys.as_view_mut(), values.as_mut().map(Sink::as_view_mut));
        sort_words::<u32, K, V>(queue, plan, layout, Some(height), keys, values, direction)?;
        Ok(true)
    })?;
    if is_sorted {
        return Ok(());
    }

    // From this width on, a row's launches cost less than its share of a second sort.
    let long_row = if queue.strategy() == Strategy::Cpu { 1 << 16 } else { 1 << 20 };
    if height <= 2 || width >= long_row {
        return (0..len).step_by(width).try_for_each(|start| {
            let row = start..start + width;
            let values = values.as_mut().map(|values| values.slice_mut(row.clone())).transpose()?;
            sort(queue, keys.slice_mut(row)?, values, direction)
        });
    }
    let width = width as u64;
    if u32::try_from(height).is_ok() {
        let rows = range(0..len).map(move |index| (index / width).cast::<u32>()).collect(queue)?;
        return sort_segments(queue, keys, values, rows, direction);
    }
    let rows = range(0..len).map(move |index| index / width).collect(queue)?;
    sort_segments(queue, keys, values, rows, direction)
}

/// Sorts each run of keys that have the same number in `segments`, which ascend.
///
/// All keys are sorted together, and a stable sort by segment then takes each back to its own.
/// That is done on copies, so that an error leaves no key in another segment.
pub(crate) fn sort_segments<K: Number, V: Element, S: Number>(
    queue: &Queue,
    mut keys: ViewMut<'_, K>,
    values: Option<ViewMut<'_, V>>,
    mut segments: Buffer<S>,
    direction: Direction,
) -> Result<()> {
    let mut sorted = keys.to_buffer(queue)?;
    sort(queue, sorted.as_view_mut(), Some(segments.as_view_mut()), direction)?;
    let mut moved = values.as_ref().map(|values| values.to_buffer(queue)).transpose()?;
    if let Some(moved) = &mut moved {
        sort(queue, keys.to_buffer(queue)?.as_view_mut(), Some(moved.as_view_mut()), direction)?;
        segments.to_buffer(queue)?.sort_with_values(queue, moved)?;
    }
    segments.sort_with_values(queue, &mut sorted)?;
    keys.copy_from(queue, &sorted)?;
    values.zip(moved).map_or(Ok(()), |(mut values, moved)| values.copy_from(queue, &moved))
}
