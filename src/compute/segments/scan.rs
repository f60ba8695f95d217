//! The terminal operations that give running totals within each segment.

use super::{
    adaptors::Segments,
    columns::{Totals, walk_columns},
    job::Job,
    layout::Layout,
};
use crate::{
    compute::{
        engine::{Bindings, LOAD_PARAMETERS, Plan},
        iter::{Collect, IndexedChain, collect_all, computed, only_output},
        scan::scan_runs,
        trace::{Expr, IntoTraced, Stored, Trace, Traced, call, captured, fields, kinds, only_if},
    },
    error::Result,
    memory::Sink,
    queue::Queue,
};

type Host<V> = <V as Traced>::Host;

impl<C: IndexedChain<Item: Collect>> Segments<'_, C> {
    /// With a `start`, the totals are exclusive.
    fn write_running<'a, R: IntoTraced<Traced = C::Item>>(
        &'a self,
        queue: &'a Queue,
        mut bindings: Bindings<'a>,
        start: Option<Host<C::Item>>,
        f: impl Fn(C::Item, C::Item) -> R,
    ) -> Result<()> {
        let len = self.layout.prepare(&self.chain)?;
        let shape = match self.layout.simplified() {
            Layout::Columns(shape) => shape,
            layout => {
                let items =
                    computed(len, (&self.chain, layout), |(chain, layout), index, bindings| {
                        (layout.is_start(index, bindings), chain.trace(index, bindings).0)
                    });
                let rows = if let Layout::Rows(shape) = layout { Some(shape) } else { None };
                return scan_runs(queue, &items.0, rows, bindings, start, &f);
            }
        };

        let combine = |a, b| call(&f, |f| f(a, b).into_traced());
        let trace = Trace::begin();
        trace.function("Acc", "load", LOAD_PARAMETERS, || {
            self.chain.trace(Expr::parameter("index"), &mut bindings).0
        });
        trace.function("Acc", "combine", "Acc a, Acc b", || combine(fields("a"), fields("b")));
        trace.function("Output", "finish", "uchar is_first, Acc before, Acc through", || {
            let Some(start) = start.map(captured) else { return fields("through") };
            let is_first = Expr::<bool>::parameter("is_first");
            is_first.select(start, only_if(Some(!is_first), || combine(start, fields("before"))))
        });
        let (graph, accumulator) = (trace.finish()?, kinds::<C::Item>());
        bindings.check(queue, &graph)?;
        bindings.assert_fits(len, len, &accumulator);
        let job = Job { queue, graph, bindings, accumulator, is_commutative: false, len };
        Plan::fit(queue, |plan| walk_columns(&job, plan, shape, Totals::Running))
    }

    /// The [running totals](crate::Iter::scan) of each segment. Each lies where its item did.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
    /// let across = x.grid([3, 2])?.rows().scan(&queue, |a, b| a + b)?;
    /// assert_eq!(across.to_vec(&queue)?, [1, 3, 6, 4, 9, 15]);
    /// let table = across.grid([3, 2])?.columns().scan(&queue, |a, b| a + b)?;
    /// assert_eq!(table.to_vec(&queue)?, [1, 3, 6, 5, 12, 21]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("cumsum", "segmented_scan"))]
    pub fn scan<R: IntoTraced<Traced = C::Item>>(
        self,
        queue: &Queue,
        f: impl Fn(C::Item, C::Item) -> R,
    ) -> Result<<C::Item as Collect>::Buffers> {
        collect_all::<C::Item>(queue, self.layout.check(&self.chain)?, |outputs| {
            self.write_running(queue, outputs, None, f)
        })
    }

    /// The [total before each item](crate::Iter::exclusive_scan), from `start` in each segment.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
    /// let before = x.grid([3, 2])?.rows().exclusive_scan(&queue, 0, |a, b| a + b)?;
    /// assert_eq!(before.to_vec(&queue)?, [0, 1, 3, 0, 4, 9]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn exclusive_scan<R: IntoTraced<Traced = C::Item>>(
        self,
        queue: &Queue,
        start: Host<C::Item>,
        f: impl Fn(C::Item, C::Item) -> R,
    ) -> Result<<C::Item as Collect>::Buffers> {
        collect_all::<C::Item>(queue, self.layout.check(&self.chain)?, |outputs| {
            self.write_running(queue, outputs, Some(start), f)
        })
    }
}

impl<V: Stored, C: IndexedChain<Item = V>> Segments<'_, C> {
    /// [`scan`](Self::scan) into a buffer or view with an element for each item.
    pub fn scan_into(
        self,
        queue: &Queue,
        target: &mut impl Sink<V::Host>,
        f: impl Fn(V, V) -> V,
    ) -> Result<()> {
        self.write_running(queue, only_output("scan_into", &self.chain, target)?, None, f)
    }

    /// [`exclusive_scan`](Self::exclusive_scan) into a buffer or view with an element for each item.
    pub fn exclusive_scan_into(
        self,
        queue: &Queue,
        target: &mut impl Sink<V::Host>,
        start: V::Host,
        f: impl Fn(V, V) -> V,
    ) -> Result<()> {
        let output = only_output("exclusive_scan_into", &self.chain, target)?;
        self.write_running(queue, output, Some(start), f)
    }
}
