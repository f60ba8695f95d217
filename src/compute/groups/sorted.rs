//! Totals by sorting the keys and reducing their runs. The sort is stable, so each key's values are
//! combined in order.

use super::{
    numbered::Numbered,
    words::{key_word_count, key_words, pack, unpack, width},
};
use crate::{
    compute::{
        iter::{Chain, Collect, IndexedChain, Iter, checked_extent, computed, item_at},
        trace::{Expr, Integer, Traced},
    },
    error::Result,
    memory::Buffer,
    queue::Queue,
};

/// The distinct keys of `pairs` in ascending order, and their totals. No key has more than
/// `key_bits` bits.
pub(super) fn word_totals<V: Collect>(
    queue: &Queue,
    pairs: &impl Chain<Item = (Expr<u64>, V)>,
    key_bits: u32,
    combine: &dyn Fn(V, V) -> V,
) -> Result<(Buffer<u64>, V::Buffers)> {
    let carried_bits = match width::<V>() {
        bits @ ..=64 => bits,
        _ => u64::BITS - checked_extent(pairs)?.leading_zeros(),
    };
    match (key_bits, carried_bits) {
        (..=32, ..=32) => sort_and_reduce::<u32, u32, V>(queue, pairs, combine),
        (..=32, _) => sort_and_reduce::<u32, u64, V>(queue, pairs, combine),
        _ => sort_and_reduce::<u64, u64, V>(queue, pairs, combine),
    }
}

/// The sort carries a value itself if that fits a word, and otherwise its item's index.
fn sort_and_reduce<K: Integer, W: Integer, V: Collect>(
    queue: &Queue,
    pairs: &impl Chain<Item = (Expr<u64>, V)>,
    combine: &dyn Fn(V, V) -> V,
) -> Result<(Buffer<u64>, V::Buffers)> {
    let words = Iter(Numbered(pairs)).map(|(index, (key, value))| {
        (key.cast::<K>(), if width::<V>() <= 64 { pack(value) } else { index }.cast::<W>())
    });
    let (mut keys, mut carried) = words.collect(queue)?;
    keys.sort_with_values(queue, &mut carried)?;
    let sources = (carried.iter().0, pairs);
    let values = computed(keys.len() as u64, sources, |(carried, pairs), index, bindings| {
        let word = carried.trace(index, bindings).0.cast::<u64>();
        if width::<V>() <= 64 { unpack(word) } else { item_at(pairs, word, bindings).1 }
    });
    let (keys, totals) = keys.iter().reduce_by_key(queue, values, combine)?;
    Ok((widened(queue, &keys)?, totals))
}

/// The distinct `keys` in ascending order, and how often each occurs.
pub(super) fn word_counts<K: Integer>(
    queue: &Queue,
    keys: Iter<impl Chain<Item = Expr<u64>>>,
) -> Result<(Buffer<u64>, Buffer<u64>)> {
    let mut keys = keys.map(|key| key.cast::<K>()).collect(queue)?;
    keys.sort(queue)?;
    let (keys, counts) = keys.iter().run_lengths(queue)?;
    Ok((widened(queue, &keys)?, counts))
}

/// The pass over all the items is quicker with narrow keys.
fn widened<K: Integer>(queue: &Queue, keys: &Buffer<K>) -> Result<Buffer<u64>> {
    keys.iter().map(|key| key.cast::<u64>()).collect(queue)
}

/// The same for keys of several words. The items' indices are sorted by each word, and the one that
/// counts most comes last.
pub(super) fn wide_totals<K: Collect, V: Collect>(
    queue: &Queue,
    pairs: &impl Chain<Item = (K, V)>,
    combine: &dyn Fn(V, V) -> V,
) -> Result<(K::Buffers, V::Buffers)> {
    let mut order = Iter(Numbered(pairs)).map(|(index, _)| index).collect(queue)?;
    for word in (0..key_word_count::<K>()).rev() {
        let words = in_order(pairs, &order).map(|(key, _)| key_words(key)[word]);
        words.collect(queue)?.sort_with_values(queue, &mut order)?;
    }
    let sorted = in_order(pairs, &order).0;
    let starts = computed(order.len() as u64, &sorted, |sorted, index, bindings| {
        let key = key_words(sorted.trace(index, bindings).0.0);
        let before = key_words(item_at(sorted, index - Expr::literal(1), bindings).0);
        let differences = key.into_iter().zip(before).map(|(a, b)| a.ne(b));
        differences.fold(Expr::literal(false), |a, b| a | b).cast::<u64>()
    });
    let runs = starts.scan(queue, |a, b| a + b)?;
    let totals = runs.iter().reduce_by_key(queue, Iter(&sorted), |a, b| (a.0, combine(a.1, b.1)));
    Ok(totals?.1)
}

fn in_order<'a, K: Traced, V: Traced>(
    pairs: &'a impl Chain<Item = (K, V)>,
    order: &'a Buffer<u64>,
) -> Iter<impl IndexedChain<Item = (K, V)>> {
    computed(order.len() as u64, (order.iter().0, pairs), |(order, pairs), index, bindings| {
        item_at(pairs, order.trace(index, bindings).0, bindings)
    })
}
