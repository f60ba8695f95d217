//! The terminal operations that give a value for each segment.

#![allow(unsafe_code)]

use super::{
    adaptors::Segments,
    columns::{Totals, walk_columns},
    job::Job,
    layout::Layout,
    rows::{fold_rows, fold_segments},
};
use crate::{
    compute::{
        engine::{Bindings, LOAD_PARAMETERS, Plan},
        iter::{Chain, Collect, IndexedChain, Iter, collect_all},
        reduce::{Count, Fold, Max, Min, Product, Reduction, Sum},
        trace::{
            Expr, Integer, IntoTraced, Lanewise, Number, Stored, Trace, Traced, beats, captured,
            fields, kinds, only_if,
        },
    },
    error::{AlgorithmError, Result},
    memory::{Buffer, Sink, Source},
    queue::Queue,
};

type Buffers<V> = <V as Collect>::Buffers;

impl<C: Chain> Segments<'_, C> {
    /// Writes `finish(segment, value)` for each segment to the outputs, which are as many.
    fn write_totals<'a, R: Reduction<C::Item>, O: Traced>(
        &'a self,
        queue: &'a Queue,
        mut bindings: Bindings<'a>,
        reduction: &R,
        finish: impl FnOnce(Expr<u64>, R::Value, &mut Bindings<'a>) -> O,
    ) -> Result<()> {
        let (len, segments) = (self.layout.check(&self.chain)?, self.layout.segment_count());
        let layout = self.layout.simplified();
        let trace = Trace::begin();
        let (name, parameters) = match layout {
            Layout::Rows([width, _]) => {
                // SAFETY: `rows.cl` passes the number of the row that it folds.
                unsafe { bindings.set_row_width(width) };
                ("load_in_row", "ulong y, ulong index, Row row, uchar inner")
            }
            _ => ("load", LOAD_PARAMETERS),
        };
        trace.function("Acc", name, parameters, || {
            let (item, kept) = self.chain.trace(Expr::parameter("index"), &mut bindings);
            let lifted = only_if(kept, || reduction.lift(item));
            kept.map_or(lifted, |kept| kept.select(lifted, captured(reduction.identity())))
        });
        trace.function("Acc", "identity", "int none", || captured(reduction.identity()));
        trace.function("Acc", "combine", "Acc a, Acc b", || {
            reduction.combine(fields("a"), fields("b"))
        });
        trace.function("Output", "finish", "ulong segment, Acc total", || {
            finish(Expr::parameter("segment"), R::value(fields("total")), &mut bindings)
        });
        let graph = trace.finish()?;
        bindings.check(queue, &graph)?;
        bindings.assert_fits(len, segments, &kinds::<O>());
        if let Layout::Offsets(offsets) = self.layout {
            queue.state.prepare_access(&[offsets.starts.as_view().span.read()])?;
        }
        if segments == 0 {
            return Ok(());
        }

        let (accumulator, is_commutative) = (kinds::<R::Total>(), R::IS_COMMUTATIVE);
        let job = Job { queue, graph, bindings, accumulator, is_commutative, len };
        Plan::fit(queue, |plan| match layout {
            Layout::Rows(shape) => fold_rows(&job, plan, shape),
            Layout::Columns(shape) => walk_columns(&job, plan, shape, Totals::Final),
            Layout::Offsets(offsets) => fold_segments(&job, plan, offsets),
        })
    }

    /// Runs a [`Reduction`] on each segment, or a tuple of them in one pass.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// use safecl::compute::{Max, Min};
    ///
    /// let points = Buffer::from_slice(&queue, &[1, 8, 5, 2, 3, 4])?;
    /// let (low, high) = points.grid([2, 3])?.columns().aggregate(&queue, (Min, Max))?;
    /// assert_eq!((low.to_vec(&queue)?, high.to_vec(&queue)?), (vec![1, 2], vec![5, 8]));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn aggregate<R: Reduction<C::Item>>(
        self,
        queue: &Queue,
        reduction: R,
    ) -> Result<Buffers<R::Value>> {
        self.layout.check(&self.chain)?;
        collect_all::<R::Value>(queue, self.layout.segment_count(), |outputs| {
            self.write_totals(queue, outputs, &reduction, |_, value, _| value)
        })
    }

    /// [`aggregate`](Self::aggregate) into a buffer or view with an element for each segment.
    pub fn aggregate_into<V: Stored>(
        self,
        queue: &Queue,
        target: &mut impl Sink<V::Host>,
        reduction: impl Reduction<C::Item, Value = V>,
    ) -> Result<()> {
        self.write_into("aggregate_into", queue, target, reduction)
    }

    fn write_into<V: Stored>(
        self,
        operation: &'static str,
        queue: &Queue,
        target: &mut impl Sink<V::Host>,
        reduction: impl Reduction<C::Item, Value = V>,
    ) -> Result<()> {
        self.layout.check(&self.chain)?;
        let mut bindings = Bindings::default();
        let room = bindings.output(target).len() as u64;
        AlgorithmError::equal_lengths(operation, self.layout.segment_count(), room)?;
        self.write_totals(queue, bindings, &reduction, |_, value, _| value)
    }

    /// How many items each segment has.
    pub fn count(self, queue: &Queue) -> Result<Buffer<u64>> {
        self.aggregate(queue, Count)
    }
}

impl<C: Chain<Item: Collect>> Segments<'_, C> {
    /// Combines the items of each segment with `f`, which should be associative and need not be
    /// commutative. `identity` should change nothing on either side of `f`, and is the value of an
    /// empty segment.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let flags = Buffer::from_slice(&queue, &[1u8, 4, 2, 2])?;
    /// let any = flags.grid([2, 2])?.rows().reduce(&queue, 0, |a, b| a | b)?;
    /// assert_eq!(any.to_vec(&queue)?, [5, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "fold")]
    pub fn reduce<R: IntoTraced<Traced = C::Item>>(
        self,
        queue: &Queue,
        identity: <C::Item as Traced>::Host,
        f: impl Fn(C::Item, C::Item) -> R,
    ) -> Result<Buffers<C::Item>> {
        self.aggregate(queue, Fold::new(identity, f))
    }
}

impl<V: Lanewise, C: Chain<Item = V>> Segments<'_, C> {
    /// The sum of each segment. Integers wrap.
    pub fn sum(self, queue: &Queue) -> Result<Buffer<V::Host>> {
        self.aggregate(queue, Sum)
    }

    /// [`sum`](Self::sum) into a buffer or view with an element for each segment.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let a = Buffer::from_slice(&queue, &[1, 2, 3, 4])?;
    /// let x = Buffer::from_slice(&queue, &[10, 1])?;
    /// let mut y = Buffer::zeroed(&queue, 2)?;
    /// let terms = a.grid([2, 2])?.rows().zip(x.iter().repeat(2)).map(|(a, x)| a * x);
    /// terms.sum_into(&queue, &mut y)?;
    /// assert_eq!(y.to_vec(&queue)?, [12, 34]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn sum_into(self, queue: &Queue, target: &mut impl Sink<V::Host>) -> Result<()> {
        self.write_into("sum_into", queue, target, Sum)
    }

    /// The product of each segment. Integers wrap.
    pub fn product(self, queue: &Queue) -> Result<Buffer<V::Host>> {
        self.aggregate(queue, Product)
    }

    /// The smallest item of each segment, which is NaN only if all its items are. An empty segment
    /// gives the largest integer, or NaN.
    pub fn min(self, queue: &Queue) -> Result<Buffer<V::Host>> {
        self.aggregate(queue, Min)
    }

    /// The largest item of each segment, which is NaN only if all its items are. An empty segment
    /// gives the smallest integer, or NaN.
    pub fn max(self, queue: &Queue) -> Result<Buffer<V::Host>> {
        self.aggregate(queue, Max)
    }
}

impl<T: Number, C: IndexedChain<Item = Expr<T>>> Segments<'_, C> {
    /// The index within each segment of its [smallest](Self::min) item; of the first, if several
    /// are equal. An empty segment gives `u64::MAX`.
    #[doc(alias = "argmin")]
    pub fn position_min(self, queue: &Queue) -> Result<Buffer<u64>> {
        self.position_of_best::<false>(queue)
    }

    /// The index within each segment of its [largest](Self::max) item; of the last, if several are
    /// equal. An empty segment gives `u64::MAX`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let scores = Buffer::from_slice(&queue, &[0.1f32, 0.7, 0.2, 0.5, 0.3, 0.2])?;
    /// let labels = scores.grid([3, 2])?.rows().position_max(&queue)?;
    /// assert_eq!(labels.to_vec(&queue)?, [1, 0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "argmax")]
    pub fn position_max(self, queue: &Queue) -> Result<Buffer<u64>> {
        self.position_of_best::<true>(queue)
    }

    fn position_of_best<const IS_MAX: bool>(self, queue: &Queue) -> Result<Buffer<u64>> {
        match u32::try_from(self.layout.check(&self.chain)?) {
            Ok(_) => self.position_counting::<u32, IS_MAX>(queue),
            Err(_) => self.position_counting::<u64, IS_MAX>(queue),
        }
    }

    fn position_counting<N: Integer, const IS_MAX: bool>(
        self,
        queue: &Queue,
    ) -> Result<Buffer<u64>> {
        let (layout, len) = (self.layout, self.chain.extent()?);
        // Counts from the end at which ties are won, and is its own inverse.
        let last = len.saturating_sub(1);
        let distance =
            move |index: Expr<u64>| if IS_MAX { Expr::captured(last) - index } else { index };
        let placed =
            Iter(self.chain).enumerate().map(|(index, item)| (item, distance(index).cast::<N>()));
        let placed = Segments { chain: placed.0, layout };
        collect_all::<Expr<u64>>(queue, layout.segment_count(), |outputs| {
            placed.write_totals(queue, outputs, &Best::<IS_MAX>, |segment, found, bindings| {
                let position = layout.position_of(distance(found.cast()), segment, bindings);
                found.eq(Expr::literal(N::MIN_IDENTITY)).select(Expr::literal(u64::MAX), position)
            })
        })
    }
}

/// Of the items that no other beats, the least distance. Any number beats NaN.
struct Best<const IS_MAX: bool>;

impl<T: Number, N: Integer, const IS_MAX: bool> Reduction<(Expr<T>, Expr<N>)> for Best<IS_MAX> {
    type Output = N;
    type Value = Expr<N>;
    type Total = (Expr<T>, Expr<N>);
    const IS_COMMUTATIVE: bool = true;

    fn identity(&self) -> (T, N) {
        (if IS_MAX { T::MAX_IDENTITY } else { T::MIN_IDENTITY }, N::MIN_IDENTITY)
    }

    fn lift(&self, item: Self::Total) -> Self::Total {
        item
    }

    fn combine(&self, a: Self::Total, b: Self::Total) -> Self::Total {
        beats(a.0, b.0, IS_MAX, a.1.lt(b.1)).select(a, b)
    }

    fn value(total: Self::Total) -> Expr<N> {
        total.1
    }

    fn output(total: (T, N)) -> Result<N> {
        Ok(total.1)
    }
}
