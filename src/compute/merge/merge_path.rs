//! Merging two sorted sequences. See `merge_path.cl`.

#![allow(unsafe_code)]

use crate::{
    compute::{
        engine::{
            Bindings, Define, Module, Plan, STREAMS, Scalar, Shape, Strategy, Template,
            unroll_limit,
        },
        ir::{Graph, struct_bytes},
        iter::{Collect, IndexedChain, IntoIter, Iter, checked_extent, collect_all, existing_item},
        sort::rank,
        trace::{Expr, Number, Trace, Traced, call, fields, kinds},
    },
    error::{AlgorithmError, Result},
    kernel::Arg,
    memory::{Buffer, Sink},
    queue::Queue,
};

const MAX_CHECKED_TOGETHER: u64 = 1 << 16;

const MERGE: &str = include_str!("merge_path.cl");
static TILES: Template =
    Template { name: "merge by tiles", sources: &[STREAMS, MERGE, include_str!("tiles.cl")] };
static CHUNKS: Template =
    Template { name: "merge by chunks", sources: &[STREAMS, MERGE, include_str!("chunks.cl")] };

/// Where an item of a merge comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub from_right: Expr<bool>,
    /// Whether it has a partner: equal items of the two sides pair up for as long as both last.
    pub matched: Expr<bool>,
}

/// Two sequences that should be sorted by `key`.
pub(super) struct Merge<A, B, F> {
    pub operation: &'static str,
    pub left: A,
    pub right: B,
    pub key: F,
}

impl<A, B, K: Number, F: Fn(A::Item) -> Expr<K>> Merge<A, B, F>
where
    A: IndexedChain<Item: Traced>,
    B: IndexedChain<Item = A::Item>,
{
    fn rank(&self, item: A::Item) -> Expr<K::Unsigned> {
        rank(call(&self.key, |f| f(item)))
    }

    /// Stores `finish` of each item, in merged order, and waits to learn whether the two were
    /// sorted. [`Origin::matched`] is false unless `pairs_up`.
    pub fn collect<O: Collect>(
        &self,
        queue: &Queue,
        pairs_up: bool,
        finish: impl FnOnce(A::Item, Origin) -> O,
    ) -> Result<O::Buffers> {
        let lens = [checked_extent(&self.left)?, checked_extent(&self.right)?];
        let len = lens[0] + lens[1];
        let merged = collect_all::<O>(queue, len, |outputs| {
            let mut bindings: Bindings<'_> = outputs;
            let (trace, index) = (Trace::begin(), || Expr::parameter("index"));
            // SAFETY: the kernels call these two only below their lengths.
            unsafe {
                trace.function("Item", "left", "ulong index", || {
                    existing_item(&self.left, index(), &mut bindings)
                });
                trace.function("Item", "right", "ulong index", || {
                    existing_item(&self.right, index(), &mut bindings)
                });
            }
            trace.function("Rank", "order", "Item item", || self.rank(fields("item")));
            trace.function(
                "Output",
                "finish",
                "Item item, uchar from_right, uchar matched",
                || {
                    let [from_right, matched] = ["from_right", "matched"].map(Expr::parameter);
                    finish(fields("item"), Origin { from_right, matched })
                },
            );
            let graph = trace.finish()?;
            bindings.check(queue, &graph)?;
            bindings.assert_fits(0, len, &kinds::<O>());
            if len == 0 {
                return Ok(());
            }
            let item_bytes = struct_bytes(&kinds::<A::Item>()).max(struct_bytes(&kinds::<O>()));
            Plan::fit(queue, |plan| {
                launch(
                    queue,
                    shape(plan, &graph, item_bytes),
                    plan,
                    &graph,
                    &bindings,
                    lens,
                    pairs_up,
                )
            })
        })?;
        if self.count_descents(queue, len)? > 0 {
            self.check_sorted(queue, "first", &self.left)?;
            self.check_sorted(queue, "second", &self.right)?;
        }
        Ok(merged)
    }

    fn count_descents(&self, queue: &Queue, len: u64) -> Result<usize> {
        let (left, right) = (self.descents(&self.left), self.descents(&self.right));
        let itself = |descends| descends;
        // For short input, a wait costs more than the work.
        if len <= MAX_CHECKED_TOGETHER {
            return left.chain(right).filter(itself).count(queue);
        }
        Ok(left.filter(itself).count(queue)? + right.filter(itself).count(queue)?)
    }

    /// For each item but the last, whether the next one should have come before it.
    fn descents(
        &self,
        side: impl IndexedChain<Item = A::Item>,
    ) -> Iter<impl IndexedChain<Item = Expr<bool>>> {
        Iter(side).map(|item| self.rank(item)).tuple_windows().map(|(item, next)| item.gt(next))
    }

    fn check_sorted(
        &self,
        queue: &Queue,
        operand: &'static str,
        side: impl IndexedChain<Item = A::Item>,
    ) -> Result<()> {
        let Some(before) = self.descents(side).position(queue, |descends| descends)? else {
            return Ok(());
        };
        let (operation, position) = (self.operation, before as u64 + 1);
        Err(AlgorithmError::NotSorted { operation, operand, position }.into())
    }
}

fn shape(plan: &Plan, graph: &Graph, item_bytes: usize) -> Shape {
    if plan.strategy == Strategy::Cpu {
        return Shape::serial(1 << 13);
    }
    let room = plan.local_bytes * 2 / 3 / item_bytes;
    let group = plan.group(128.min(room));
    let items = (room / group).min(unroll_limit(graph)).min(plan.max_items()).clamp(1, 16);
    // With an odd number, the work-items' chunks start in different banks of local memory.
    Shape { group, run: 1, rows: (items - 1) | 1 }
}

fn launch(
    queue: &Queue,
    shape: Shape,
    plan: &Plan,
    graph: &Graph,
    bindings: &Bindings<'_>,
    [left_len, right_len]: [u64; 2],
    pairs_up: bool,
) -> Result<()> {
    let mut tiles = (left_len + right_len).div_ceil(shape.tile());
    if plan.strategy == Strategy::Cpu {
        // Each starts with searches that miss the cache.
        tiles = tiles.min(16 * plan.compute_units as u64);
    }
    plan.check_groups(tiles, shape, left_len + right_len)?;
    // A step of a binary search reads two items. Pairing up takes four more searches.
    let steps = u64::from((left_len + right_len).ilog2() + 1) * if pairs_up { 10 } else { 2 };
    plan.check_loops(queue.device(), graph, |_| 2 * steps + 6 * shape.items())?;
    let [run, rows] = shape.defines();
    let defines = [
        run,
        rows,
        ("SETS", Define::flag(pairs_up)),
        ("HEAVY", Define::flag(unroll_limit(graph) < 16)),
    ];
    // A group of one finds its own split.
    let (template, split_count) = if shape.group == 1 { (&CHUNKS, 0) } else { (&TILES, tiles - 1) };
    let module = Module::traced(queue, plan, template, shape.group, &defines, graph, bindings)?;
    // SAFETY: `split` writes each of the splits that `merge` reads.
    let mut splits = unsafe { Buffer::<u64>::uninit(queue, split_count.max(1) as usize)? };
    let args = [left_len.arg(), right_len.arg(), Arg::allocation(splits.as_view_mut().span, true)];
    // SAFETY: reads stay below the two lengths, and indices into local memory are clamped. Each
    // tile writes exactly its own outputs, whatever the splits are.
    unsafe {
        if split_count > 0 {
            module.launch("split", split_count.div_ceil(shape.group as u64), &args)?;
        }
        module.launch("merge", tiles, &args)
    }
}

impl<T: Number, C: IndexedChain<Item = Expr<T>>> Iter<C> {
    /// These sorted items and those of another sorted iterator, buffer or view, in order.
    ///
    /// Sorted means as `sort` leaves them, so floats in the order of [`f32::total_cmp`]. It waits
    /// for the device to check that, and unsorted input is an error.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let a = Buffer::from_slice(&queue, &[1, 4, 9])?;
    /// let b = Buffer::from_slice(&queue, &[2, 4])?;
    /// assert_eq!(a.iter().merge(&queue, &b)?.to_vec(&queue)?, [1, 2, 4, 4, 9]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn merge<O>(self, queue: &Queue, other: O) -> Result<Buffer<T>>
    where
        O: IntoIter<Chain: IndexedChain<Item = Expr<T>>>,
    {
        let merge =
            Merge { operation: "merge", left: self.0, right: other.into_iter().0, key: |x| x };
        merge.collect(queue, false, |item, _| item)
    }
}

impl<C: IndexedChain<Item: Collect>> Iter<C> {
    /// [`merge`](Self::merge) for items that are sorted by `key`. Where keys are equal, these items
    /// come before those of `other`, and each side keeps its order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let a = Buffer::from_slice(&queue, &[1, -4])?;
    /// let b = Buffer::from_slice(&queue, &[-2, 4])?;
    /// assert_eq!(a.iter().merge_by_key(&queue, &b, |x| x.abs())?.to_vec(&queue)?, [1, -2, -4, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn merge_by_key<O, K: Number>(
        self,
        queue: &Queue,
        other: O,
        key: impl Fn(C::Item) -> Expr<K>,
    ) -> Result<<C::Item as Collect>::Buffers>
    where
        O: IntoIter<Chain: IndexedChain<Item = C::Item>>,
    {
        let merge =
            Merge { operation: "merge_by_key", left: self.0, right: other.into_iter().0, key };
        merge.collect(queue, false, |item, _| item)
    }
}
