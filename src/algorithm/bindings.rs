//! The buffers that a generated kernel uses.

#![allow(unsafe_code)]

use std::{mem, ptr};

use smallvec::SmallVec;

use super::plan::Plan;
use crate::{
    capabilities::Capabilities,
    error::{AlgorithmError, Requirement, Result},
    expr::{Expr, Graph, Kind, Number, Table},
    kernel::Arg,
    memory::{Sink, View},
    queue::Queue,
    runtime::Span,
};

/// With the captured values, this many buffers fit the 1,024 bytes of arguments that every device
/// takes.
const MAX_BUFFERS: usize = 28;

/// Where loops are cut short, the other half of the turns is for the kernels' own loops.
const MAX_LIMITED_TURNS: u64 = 1 << 15;

struct Binding<'a> {
    kind: Kind,
    span: Span<'a>,
    /// The offset in the allocation, in elements.
    start: u64,
    len: u64,
}

impl<'a> Binding<'a> {
    fn new<T: Number>(view: View<'a, T>) -> Self {
        Self {
            kind: T::KIND,
            span: view.span,
            start: (view.span.offset / size_of::<T>()) as u64,
            len: view.len() as u64,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        ptr::eq(self.span.allocation, other.span.allocation)
            && (self.kind, self.start, self.len) == (other.kind, other.start, other.len)
    }
}

/// Outputs, streams (read at each item's own index) and tables (read anywhere), in the order of
/// `OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS`.
#[derive(Default)]
#[allow(missing_debug_implementations, reason = "`Chain` names it, but it is not exported")]
pub struct Bindings<'a> {
    outputs: Vec<Binding<'a>>,
    streams: Vec<Binding<'a>>,
    tables: Vec<Binding<'a>>,
    /// The index of the item being traced, while that is not the kernel's own.
    elsewhere: Option<Expr<u64>>,
    /// Whether that index can be past the end.
    may_stray: bool,
}

impl<'a> Bindings<'a> {
    /// Adds the output for the next field. The view is for this same kernel to read as a stream.
    pub(super) fn output<T: Number>(
        &mut self,
        sink: &'a mut (impl Sink<T> + ?Sized),
    ) -> View<'a, T> {
        let view = (*sink).as_view();
        self.outputs.push(Binding::new(view));
        view
    }

    /// The element of `view` at the item's index, in the `load` function being traced.
    pub(super) fn stream<T: Number>(&mut self, view: View<'a, T>) -> Expr<T> {
        if let Some(index) = self.elsewhere {
            let table = self.table(view);
            if self.may_stray {
                return table.get_or(index, Expr::literal(T::default()));
            }
            // SAFETY: kernels trace only items that exist, and `at_existing` leads only to others.
            return unsafe { table.get_unchecked(index) };
        }
        self.streams.push(Binding::new(view));
        Expr::field("row", self.streams.len() - 1)
    }

    /// Runs `trace` with its streams read at `index`, which may be any number.
    pub(super) fn at<R>(&mut self, index: Expr<u64>, trace: impl FnOnce(&mut Self) -> R) -> R {
        let outer = mem::replace(&mut self.may_stray, true);
        // SAFETY: the reads are checked.
        let result = unsafe { self.at_existing(index, trace) };
        self.may_stray = outer;
        result
    }

    /// [`at`](Self::at) without its checks, which keep a CPU's compiler from using plain vectors.
    ///
    /// # Safety
    ///
    /// If the item being traced exists, so does the one at `index` of the chain that `trace` traces.
    pub(super) unsafe fn at_existing<R>(
        &mut self,
        index: Expr<u64>,
        trace: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.elsewhere.replace(index);
        let result = trace(self);
        self.elsewhere = outer;
        result
    }

    pub(super) fn table<T: Number>(&mut self, view: View<'a, T>) -> Table<T> {
        let new = Binding::new(view);
        if let Some(slot) = self.tables.iter().position(|table| table.is_same(&new)) {
            return Table::declared(slot);
        }
        self.tables.push(new);
        Table::declare()
    }

    fn in_step(&self) -> impl Iterator<Item = &Binding<'a>> {
        self.outputs.iter().chain(&self.streams)
    }

    /// The types of the streams.
    pub(super) fn row(&self) -> impl Iterator<Item = Kind> {
        self.streams.iter().map(|stream| stream.kind)
    }

    /// The bytes that are streamed in for each item.
    pub(super) fn row_bytes(&self) -> usize {
        self.row().map(Kind::bytes).sum()
    }

    /// The size of the largest element in a stream or output.
    pub(super) fn widest(&self) -> usize {
        self.in_step().map(|binding| binding.kind.bytes()).max().unwrap_or(4)
    }

    /// How many items the outputs can take.
    pub(super) fn capacity(&self) -> u64 {
        self.outputs.iter().map(|output| output.len).min().unwrap_or(0)
    }

    /// Refuses what the queue cannot run, even if there turns out to be nothing to do.
    pub(super) fn check(&self, queue: &Queue, graph: &Graph) -> Result<()> {
        let (count, limit) = (self.in_step().count() + self.tables.len(), MAX_BUFFERS);
        if count > limit {
            return Err(AlgorithmError::TooManyBuffers { count, limit }.into());
        }
        if graph.uses_f64() {
            queue.device().require("computing with `f64`", Capabilities::FP64)?;
        }
        if Plan::of(queue).limits_loops
            && let turns @ MAX_LIMITED_TURNS.. = graph.known_turns()
        {
            let needs = format!(
                "up to {turns} turns of loops for an item, which this driver cuts short; mask a computed limit, as in `n & 1023`"
            );
            return Err(queue.device().unsupported("this chain", Requirement::Feature(needs)));
        }
        let all = self.in_step().chain(&self.tables);
        let accesses: SmallVec<[_; 8]> = all.map(|binding| binding.span.read()).collect();
        queue.state.admit(&accesses)
    }

    /// What the safety of a launch rests on: the streams have `read` items, and the outputs have
    /// room for `written` items with these fields.
    pub(super) fn assert_fits(&self, read: u64, written: u64, fields: &[Kind]) {
        assert!(self.streams.iter().all(|stream| stream.len >= read));
        assert!(self.outputs.iter().all(|output| output.len >= written));
        let sizes = self.outputs.iter().map(|output| output.kind.bytes());
        assert!(sizes.eq(fields.iter().map(|field| field.bytes())));
    }

    pub(super) fn push_args<'s>(&'s self, args: &mut impl Extend<Arg<'s>>) {
        let number = |number: &'s u64| Arg::bytes(bytemuck::bytes_of(number));
        for (bindings, writes) in [(&self.outputs[..], true), (&self.streams[..], false)] {
            for Binding { span, start, .. } in bindings {
                args.extend([Arg::allocation(*span, writes), number(start)]);
            }
        }
        for Binding { span, start, len, .. } in &self.tables {
            args.extend([Arg::allocation(*span, false), number(start), number(len)]);
        }
    }
}
