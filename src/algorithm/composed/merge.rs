//! Merging two sorted sequences. See `merge.cl`.

#![allow(unsafe_code)]

use super::{
    access::{computed, item_at, len_of},
    order::rank,
};
use crate::{
    algorithm::{
        bindings::Bindings,
        collect::{Collect, collect_all},
        device::STREAMS,
        iter::{Chain, IndexedChain, IntoIter, Iter, checked_extent},
        module::{Define, Module, Scalar, Template},
        plan::{Plan, Strategy},
        reduce::{Order, reduce},
        shape::{Shape, unroll_limit},
    },
    error::{AlgorithmError, Result},
    expr::{Expr, Graph, Number, Trace, Traced, call, fields, kinds, only_if, struct_bytes},
    kernel::Arg,
    memory::{Buffer, Sink},
    queue::Queue,
};

static MERGE: Template = Template { name: "merge", sources: &[STREAMS, include_str!("merge.cl")] };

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
            trace.function("Item", "left", "ulong index", || {
                item_at(&self.left, index(), &mut bindings)
            });
            trace.function("Item", "right", "ulong index", || {
                item_at(&self.right, index(), &mut bindings)
            });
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
        self.check_sorted(queue, lens[0].max(lens[1]))?;
        Ok(merged)
    }

    fn is_descent<'a>(
        &self,
        chain: &'a impl Chain<Item = A::Item>,
        index: Expr<u64>,
        bindings: &mut Bindings<'a>,
    ) -> Expr<bool> {
        let has_next = (index + 1).lt(len_of(chain));
        let mut rank_at = |index| self.rank(item_at(chain, index, bindings));
        has_next & only_if(Some(has_next), || rank_at(index).gt(rank_at(index + 1)))
    }

    fn check_sorted(&self, queue: &Queue, longer: u64) -> Result<()> {
        let descents = computed(longer.saturating_sub(1), self, |this, index, bindings| {
            (
                this.is_descent(&this.left, index, bindings),
                this.is_descent(&this.right, index, bindings),
            )
        });
        let either =
            |a: (Expr<bool>, Expr<bool>), b: (Expr<bool>, Expr<bool>)| (a.0 | b.0, a.1 | b.1);
        let (in_left, in_right) =
            reduce(queue, &descents.0, Order::Free, (false, false), |_, both| both, either)?;
        if !in_left && !in_right {
            return Ok(());
        }
        let before =
            descents.position(queue, |(left, right)| if in_left { left } else { right })?;
        let operand = if in_left { "first" } else { "second" };
        let position = before.map_or(0, |before| before as u64 + 1);
        Err(AlgorithmError::NotSorted { operation: self.operation, operand, position }.into())
    }
}

fn shape(plan: &Plan, graph: &Graph, item_bytes: usize) -> Shape {
    if plan.strategy == Strategy::Cpu {
        return Shape::serial(1 << 13);
    }
    let room = plan.local_bytes * 2 / 3 / item_bytes;
    let group = plan.group(128.min(room));
    let items = (room / group).min(unroll_limit(graph)).min(plan.max_items()).clamp(1, 16);
    // With an odd number, the work-items' stretches start in different banks of local memory.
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
    let tiles = (left_len + right_len).div_ceil(shape.tile());
    plan.check_groups(tiles, shape, left_len + right_len)?;
    let [run, rows] = shape.defines();
    let defines = [run, rows, ("SETS", Define::flag(pairs_up))];
    let module = Module::traced(queue, &MERGE, shape.group, &defines, graph, bindings)?;
    // A group of one finds its own split.
    let split_count = if shape.group == 1 { 0 } else { tiles - 1 };
    // SAFETY: `split` writes each of the splits that `merge` reads.
    let mut splits = unsafe { Buffer::<u64>::uninit(queue, split_count.max(1) as usize)? };
    let args = [left_len.arg(), right_len.arg(), Arg::allocation(splits.as_view_mut().span, true)];
    // SAFETY: the traced reads are checked, and indices into local memory are clamped. Each tile
    // writes exactly its own outputs, whatever the splits are.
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
