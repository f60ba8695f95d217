//! The buffers that a generated kernel uses.

#![allow(unsafe_code)]

use std::{ops::Range, ptr};

use super::argument::{Scalar, start_of};
use crate::{
    compute::{
        ir::{Graph, Key, Kind},
        trace::{Expr, Number, Table},
    },
    device::Capabilities,
    error::{AlgorithmError, Result},
    kernel::Arg,
    memory::{Sink, View},
    queue::Queue,
    runtime::Span,
};

/// With the captured values, this many buffers fit the 1,024 bytes of arguments that every device
/// takes.
const MAX_BUFFERS: usize = 28;

/// The parameters of every `load` function. For `inner`, see [`Bindings::is_inner`].
pub(crate) const LOAD_PARAMETERS: &str = "ulong index, Row row, uchar inner";

struct Binding<'a> {
    kind: Kind,
    span: Span<'a>,
    /// The offset in the allocation, in elements.
    start: u64,
    len: u64,
}

impl<'a> Binding<'a> {
    fn new<T: Number>(view: View<'a, T>) -> Self {
        Self { kind: T::KIND, span: view.span, start: start_of(&view), len: view.len() as u64 }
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
    /// The index of the item being traced, if it is not the kernel's own index.
    other_index: Option<OtherIndex>,
    /// Whether a traced function has asked if its item is an inner one.
    reads_neighbours: bool,
}

#[derive(Clone, Copy)]
struct OtherIndex {
    index: Expr<u64>,
    /// Whether there is an item at the index, unless that is certain.
    exists: Option<Expr<bool>>,
}

impl<'a> Bindings<'a> {
    /// Adds the output for the next field. The view is for this same kernel to read as a stream.
    pub(crate) fn output<T: Number>(
        &mut self,
        sink: &'a mut (impl Sink<T> + ?Sized),
    ) -> View<'a, T> {
        let view = (*sink).as_view();
        self.outputs.push(Binding::new(view));
        view
    }

    /// The element of `view` at the item's index, in the `load` function being traced.
    pub(crate) fn stream<T: Number>(&mut self, view: View<'a, T>) -> Expr<T> {
        if let Some(OtherIndex { index, exists }) = self.other_index {
            // SAFETY: kernels trace only items that exist, and `at` leads only to others.
            return unsafe { self.table(view).get_unchecked(index, exists) };
        }
        self.streams.push(Binding::new(view));
        Expr::field("row", self.streams.len() - 1)
    }

    /// Runs `trace` with its streams read at `index`.
    ///
    /// # Safety
    ///
    /// The chain that `trace` traces has an item at `index` whenever `exists` holds. Without
    /// `exists`, it has one whenever the item being traced exists.
    pub(crate) unsafe fn at<R>(
        &mut self,
        index: Expr<u64>,
        exists: Option<Expr<bool>>,
        trace: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let exists = exists.or(self.other_index.and_then(|outer| outer.exists));
        let outer = self.other_index.replace(OtherIndex { index, exists });
        let result = trace(self);
        self.other_index = outer;
        result
    }

    /// Holds only if the item being traced is neither the first nor the last. A CPU's kernels pass
    /// a constant for it, which frees their main loops of the checks on neighbours.
    pub(crate) fn is_inner(&mut self) -> Option<Expr<bool>> {
        self.reads_neighbours |= self.other_index.is_none();
        self.other_index.is_none().then(|| Expr::parameter("inner"))
    }

    /// The outputs' items in `range`, for another kernel to write.
    pub(crate) fn part_of_outputs(&self, range: Range<u64>) -> Self {
        assert!(range.start <= range.end && range.end <= self.capacity());
        let len = range.end - range.start;
        let part =
            |whole: &Binding<'a>| Binding { start: whole.start + range.start, len, ..*whole };
        Self { outputs: self.outputs.iter().map(part).collect(), ..Self::default() }
    }

    pub(crate) fn table<T: Number>(&mut self, view: View<'a, T>) -> Table<T> {
        let new = Binding::new(view);
        if let Some(index) = self.tables.iter().position(|table| table.is_same(&new)) {
            return Table::declared(index);
        }
        self.tables.push(new);
        Table::declare()
    }

    fn streams_and_outputs(&self) -> impl Iterator<Item = &Binding<'a>> {
        self.outputs.iter().chain(&self.streams)
    }

    /// The types of the streams.
    pub(crate) fn row(&self) -> impl Iterator<Item = Kind> {
        self.streams.iter().map(|stream| stream.kind)
    }

    /// The output that a stream reads, if it does. Such a stream has no parameters of its own,
    /// which also shows a compiler that the two do not overlap in any other way.
    fn aliased_output(&self, stream: &Binding<'_>) -> Option<usize> {
        self.outputs.iter().position(|output| output.is_same(stream))
    }

    /// The macros through which `device/streams.cl` knows the streams.
    pub(crate) fn source(&self) -> String {
        let (mut parameters, mut starts) = (String::new(), String::new());
        for (k, stream) in self.streams.iter().enumerate() {
            let name =
                self.aliased_output(stream).map(|k| format!("output{k}")).unwrap_or_else(|| {
                    let element = stream.kind.c_name();
                    parameters +=
                        &format!(", global const {element}* input{k}, ulong input{k}_start");
                    format!("input{k}")
                });
            starts += &format!(", {name} + {name}_start");
        }
        let neighbours = u8::from(self.reads_neighbours);
        format!(
            "#define INPUT_PARAMS {parameters}\n#define INPUTS {{0{starts}}}\n\
             #define NEIGHBOURS {neighbours}\n"
        )
    }

    /// Appends what [`source`](Self::source) depends on, besides the graph.
    pub(crate) fn write_key(&self, key: &mut Key) {
        let output = |stream| self.aliased_output(stream).map_or(u64::MAX, |k| k as u64);
        key.extend(self.streams.iter().map(|stream| [stream.kind as u64, output(stream)]));
    }

    /// The bytes that are streamed in for each item.
    pub(crate) fn row_bytes(&self) -> usize {
        self.row().map(Kind::bytes).sum()
    }

    /// The size of the largest element in a stream or output.
    pub(crate) fn widest(&self) -> usize {
        self.streams_and_outputs().map(|binding| binding.kind.bytes()).max().unwrap_or(4)
    }

    /// How many items the outputs can take.
    pub(crate) fn capacity(&self) -> u64 {
        self.outputs.iter().map(|output| output.len).min().unwrap_or(0)
    }

    /// Refuses what the queue cannot run, even if there turns out to be nothing to do.
    pub(crate) fn check(&self, queue: &Queue, graph: &Graph) -> Result<()> {
        let (count, limit) = (self.streams_and_outputs().count() + self.tables.len(), MAX_BUFFERS);
        if count > limit {
            return Err(AlgorithmError::TooManyBuffers { count, limit }.into());
        }
        if graph.uses_f64() {
            queue.device().require("computing with `f64`", Capabilities::FP64)?;
        }
        queue.state.prepare_access(&[])?;
        let mut all = self.streams_and_outputs().chain(&self.tables);
        all.try_for_each(|binding| queue.state.prepare_access(&[binding.span.read()]))
    }

    /// Asserts what makes a launch safe: the streams have `read` items, and the outputs have
    /// room for `written` items with these fields.
    pub(crate) fn assert_fits(&self, read: u64, written: u64, fields: &[Kind]) {
        assert!(self.streams.iter().all(|stream| stream.len >= read));
        assert!(self.outputs.iter().all(|output| output.len >= written));
        let sizes = self.outputs.iter().map(|output| output.kind.bytes());
        assert!(sizes.eq(fields.iter().map(|field| field.bytes())));
    }

    #[inline(always)]
    pub(crate) fn for_each_arg<'s>(&'s self, mut visit: impl FnMut(Arg<'s>)) {
        for Binding { span, start, .. } in &self.outputs {
            visit(Arg::allocation(*span, true));
            visit(start.arg());
        }
        for stream in self.streams.iter().filter(|stream| self.aliased_output(stream).is_none()) {
            visit(Arg::allocation(stream.span, false));
            visit(stream.start.arg());
        }
        for Binding { span, start, len, .. } in &self.tables {
            visit(Arg::allocation(*span, false));
            visit(start.arg());
            visit(len.arg());
        }
    }
}
