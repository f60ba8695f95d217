//! Reductions and scans that start again with each run of equal keys.

use super::launch::{Scanned, compact, scan, scan_rows, scans_whole_rows};
use crate::{
    compute::{
        engine::{Bindings, Plan},
        iter::{
            Chain, Collect, Equatable, IndexedChain, IntoIter, Iter, Side, checked_extent,
            collect_all, collect_some, computed, neighbour,
        },
        trace::{Expr, IntoTraced, Traced, call, captured, only_if},
    },
    error::{AlgorithmError, Result},
    memory::Buffer,
    queue::Queue,
};

type Buffers<V> = <V as Collect>::Buffers;
type Item<I> = <<I as IntoIter>::Chain as Chain>::Item;

/// A key and its value, and whether the key starts a run, and ends one.
type Keyed<K, V> = (K, V, Expr<bool>, Expr<bool>);

/// Whether a run starts among some items, and the total since the last such start.
type RunTotal<V> = (Expr<bool>, V);

fn keyed<K: IndexedChain<Item: Equatable>, V: IndexedChain>(
    operation: &'static str,
    keys: K,
    values: V,
) -> Result<impl Chain<Item = Keyed<K::Item, V::Item>>> {
    let len = AlgorithmError::equal_lengths(operation, checked_extent(&keys)?, values.extent()?)?;
    let items = computed(len, (keys, values), |(keys, values), index, bindings| {
        let (key, value) = (keys.trace(index, bindings).0, values.trace(index, bindings).0);
        let [starts, ends] = [Side::Before, Side::After].map(|side| {
            let (exists, other) = neighbour(keys, index, side, bindings);
            !(exists & key.equals(other))
        });
        (key, value, starts, ends)
    });
    Ok(items.0)
}

/// Makes an associative operation into one that starts again with each run, and is associative too.
fn within_runs<V: Traced, R: IntoTraced<Traced = V>>(
    f: &impl Fn(V, V) -> R,
) -> impl Fn(RunTotal<V>, RunTotal<V>) -> RunTotal<V> {
    move |(a_starts, a), (b_starts, b)| {
        let both = only_if(Some(!b_starts), || call(f, |f| f(a, b).into_traced()));
        (a_starts | b_starts, b_starts.select(b, both))
    }
}

/// Writes the running totals of values that each tell whether they start a run. With a `start`,
/// the totals are exclusive. If the runs are the rows of a grid, `rows` is its width and height.
pub(crate) fn scan_runs<'a, V: Traced, R: IntoTraced<Traced = V>>(
    queue: &Queue,
    items: &'a impl Chain<Item = RunTotal<V>>,
    rows: Option<[u64; 2]>,
    outputs: Bindings<'a>,
    start: Option<V::Host>,
    f: &impl Fn(V, V) -> R,
) -> Result<()> {
    let combine = |a, b| call(f, |f| f(a, b).into_traced());
    let output = |starts: Expr<bool>, before, through| {
        let Some(start) = start.map(captured) else { return through };
        starts.select(start, only_if(Some(!starts), || combine(start, before)))
    };
    let plan = Plan::of(queue);
    if let Some(shape) = rows.filter(|&shape| scans_whole_rows(&plan, shape)) {
        let finish = |at: Scanned<RunTotal<V>, V>| output(at.item.0, at.before, at.through);
        let lift = |(_, value), _| value;
        return scan_rows((queue, &plan), (items, shape), outputs, lift, combine, finish);
    }
    let finish =
        |at: Scanned<RunTotal<V>, RunTotal<V>>| output(at.item.0, at.before.1, at.through.1);
    scan(queue, items, outputs, |item, _| item, within_runs(f), finish)
}

fn scan_keyed<K: Traced, V: Collect, R: IntoTraced<Traced = V>>(
    queue: &Queue,
    items: impl Chain<Item = Keyed<K, V>>,
    start: Option<V::Host>,
    f: &impl Fn(V, V) -> R,
) -> Result<V::Buffers> {
    let items = Iter(items).map(|(_, value, starts, _)| (starts, value)).0;
    collect_all::<V>(queue, items.extent()?, |outputs| {
        scan_runs(queue, &items, None, outputs, start, f)
    })
}

impl<C: IndexedChain<Item: Equatable>> Iter<C> {
    /// Takes these items as keys, and gives the last of each run of equal ones, and the run's
    /// `values` combined with `f`. For keys in any order, see [`group_by_key`](Self::group_by_key).
    ///
    /// `values` must be as long, and `f` associative, as for [`reduce`](Self::reduce). Waits for
    /// the device to learn the number of runs.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let days = Buffer::from_slice(&queue, &[1u8, 1, 2, 5, 5])?;
    /// let sales = Buffer::from_slice(&queue, &[10, 20, 7, 1, 2])?;
    /// let (days, totals) = days.iter().reduce_by_key(&queue, &sales, |a, b| a + b)?;
    /// assert_eq!(days.to_vec(&queue)?, [1, 2, 5]);
    /// assert_eq!(totals.to_vec(&queue)?, [30, 7, 3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("segmented_reduce", "group_by", "chunk_by"))]
    pub fn reduce_by_key<V, R>(
        self,
        queue: &Queue,
        values: V,
        f: impl Fn(Item<V>, Item<V>) -> R,
    ) -> Result<Buffers<(C::Item, Item<V>)>>
    where
        C::Item: Collect,
        V: IntoIter<Chain: IndexedChain<Item: Collect>>,
        R: IntoTraced<Traced = Item<V>>,
    {
        let items = keyed("reduce_by_key", self.0, values.into_iter().0)?;
        collect_some::<(C::Item, Item<V>)>(queue, items.extent()?, |outputs| {
            let lift = |(_, value, starts, ends), _| (ends, (starts, value));
            compact(queue, &items, outputs, lift, within_runs(&f), |at| (at.item.0, at.through.1))
        })
    }

    /// The last item of each run of equal ones, and the run's length. Waits for the device.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[7, 7, 7, 2])?;
    /// let (items, lengths) = x.iter().run_lengths(&queue)?;
    /// assert_eq!(items.to_vec(&queue)?, [7, 2]);
    /// assert_eq!(lengths.to_vec(&queue)?, [3, 1]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("run_length_encode", "dedup_with_count"))]
    pub fn run_lengths(self, queue: &Queue) -> Result<(Buffers<C::Item>, Buffer<u64>)>
    where
        C::Item: Collect,
    {
        let ones = computed(self.0.extent()?, (), |_, _, _| Expr::literal(1u64));
        self.reduce_by_key(queue, ones, |a, b| a + b)
    }

    /// Takes these items as keys, and gives the [`scan`](Self::scan) of `values`, which must be as
    /// long, started again wherever the key changes.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let keys = Buffer::from_slice(&queue, &[1u8, 1, 1, 2, 2])?;
    /// let values = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5])?;
    /// let totals = keys.iter().scan_by_key(&queue, &values, |a, b| a + b)?;
    /// assert_eq!(totals.to_vec(&queue)?, [1, 3, 6, 4, 9]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("segmented_scan", "inclusive_scan_by_key"))]
    pub fn scan_by_key<V, R>(
        self,
        queue: &Queue,
        values: V,
        f: impl Fn(Item<V>, Item<V>) -> R,
    ) -> Result<Buffers<Item<V>>>
    where
        V: IntoIter<Chain: IndexedChain<Item: Collect>>,
        R: IntoTraced<Traced = Item<V>>,
    {
        scan_keyed(queue, keyed("scan_by_key", self.0, values.into_iter().0)?, None, &f)
    }

    /// Takes these items as keys, and gives the [`exclusive_scan`](Self::exclusive_scan) of
    /// `values`, which must be as long, started again from `start` wherever the key changes.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let keys = Buffer::from_slice(&queue, &[1u8, 1, 1, 2, 2])?;
    /// let values = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5])?;
    /// let totals = keys.iter().exclusive_scan_by_key(&queue, &values, 0, |a, b| a + b)?;
    /// assert_eq!(totals.to_vec(&queue)?, [0, 1, 3, 0, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn exclusive_scan_by_key<V, R>(
        self,
        queue: &Queue,
        values: V,
        start: <Item<V> as Traced>::Host,
        f: impl Fn(Item<V>, Item<V>) -> R,
    ) -> Result<Buffers<Item<V>>>
    where
        V: IntoIter<Chain: IndexedChain<Item: Collect>>,
        R: IntoTraced<Traced = Item<V>>,
    {
        let items = keyed("exclusive_scan_by_key", self.0, values.into_iter().0)?;
        scan_keyed(queue, items, Some(start), &f)
    }
}
