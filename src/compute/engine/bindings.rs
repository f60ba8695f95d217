//! The buffers that a generated kernel uses.

#![allow(unsafe_code)]

use std::{iter, ops::Range, ptr};

use super::argument::{Scalar, start_of};
use crate::{
    compute::{
        ir::{Graph, Key, Kind},
        trace::{Expr, ExprOf, Layout, Table, Traceable, unpack_fields},
    },
    device::Capabilities,
    element::Element,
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
    layout: Layout,
    span: Span<'a>,
    /// The offset in the allocation, in words.
    start: u64,
    /// In elements.
    len: u64,
}

impl<'a> Binding<'a> {
    fn new<T: Element>(view: View<'a, T>) -> Self {
        let layout = Layout::of::<T>();
        let start = start_of(&view) * layout.words as u64;
        Self { layout, span: view.span, start, len: view.len() as u64 }
    }

    /// The type of an element's words, and their number, as one value.
    fn word_key(&self) -> u64 {
        (self.layout.words as u64) << 8 | self.layout.word as u64
    }

    /// The entry of buffer number `k` in `INPUT_BUFFERS` or `OUTPUT_BUFFERS`.
    fn entry(&self, k: usize) -> String {
        format!(" F({}, {}, {k})", self.layout.word.c_name(), self.layout.words)
    }

    /// The size of the numbers that would make as long a run. A run should be whole accesses of 16
    /// bytes, since a GPU pays for each narrower store as for a wide one. But it should take no more
    /// than 64 registers, where a small word counts twice.
    fn run_width(&self) -> usize {
        let Layout { word, words, .. } = self.layout;
        let registers = if word.bytes() == 4 { words } else { 2 * words };
        let alignment = 1 << self.layout.bytes().trailing_zeros();
        registers.div_ceil(4).next_power_of_two().max(alignment).min(16)
    }

    fn is_same(&self, other: &Self) -> bool {
        ptr::eq(self.span.allocation, other.span.allocation)
            && (self.word_key(), self.start, self.len) == (other.word_key(), other.start, other.len)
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
    /// The width of the rows, if the kernel tells `load` the number `y` of each item's row.
    row_width: Option<u64>,
}

#[derive(Clone, Copy)]
struct OtherIndex {
    index: Expr<u64>,
    /// Whether there is an item at the index, unless that is certain.
    exists: Option<Expr<bool>>,
}

impl<'a> Bindings<'a> {
    /// Adds the output for the next fields. The view is for this same kernel to read as a stream.
    pub(crate) fn output<T: Element>(
        &mut self,
        sink: &'a mut (impl Sink<T> + ?Sized),
    ) -> View<'a, T> {
        let view = (*sink).as_view();
        self.outputs.push(Binding::new(view));
        view
    }

    /// The element of `view` at the item's index, in the `load` function being traced.
    pub(crate) fn stream<T: Traceable>(&mut self, view: View<'a, T>) -> ExprOf<T> {
        if let Some(OtherIndex { index, exists }) = self.other_index {
            // SAFETY: kernels trace only items that exist, and `at` leads only to others.
            return unsafe { self.table(view).get_unchecked(index, exists) };
        }
        let first = self.row().count();
        self.streams.push(Binding::new(view));
        unpack_fields::<T>("row", first)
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

    /// # Safety
    ///
    /// The function being traced has a parameter `y`, which is its `index` divided by `width`.
    pub(crate) unsafe fn set_row_width(&mut self, width: u64) {
        self.row_width = Some(width);
    }

    /// Which row of `width` the item being traced is in, if that takes no division.
    pub(crate) fn known_row(&self, width: u64) -> Option<Expr<u64>> {
        (self.row_width == Some(width) && self.other_index.is_none()).then(|| Expr::parameter("y"))
    }

    /// The outputs' items in `range`, for another kernel to write.
    pub(crate) fn part_of_outputs(&self, range: Range<u64>) -> Self {
        assert!(range.start <= range.end && range.end <= self.capacity());
        let len = range.end - range.start;
        let part = |whole: &Binding<'a>| Binding {
            start: whole.start + range.start * whole.layout.words as u64,
            len,
            ..*whole
        };
        Self { outputs: self.outputs.iter().map(part).collect(), ..Self::default() }
    }

    pub(crate) fn table<T: Traceable>(&mut self, view: View<'a, T>) -> Table<T> {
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

    /// The types of the words that the streams give for each item.
    pub(crate) fn row(&self) -> impl Iterator<Item = Kind> {
        self.streams
            .iter()
            .flat_map(|stream| iter::repeat_n(stream.layout.word, stream.layout.words))
    }

    /// The output that a stream reads, if it does. Such a stream has no parameters of its own,
    /// which also shows a compiler that the two do not overlap in any other way.
    fn aliased_output(&self, stream: &Binding<'_>) -> Option<usize> {
        self.outputs.iter().position(|output| output.is_same(stream))
    }

    /// The macros through which `device/streams.cl` knows the streams and outputs.
    pub(crate) fn source(&self) -> String {
        let neighbours = u8::from(self.reads_neighbours);
        let words = self.streams_and_outputs().map(|binding| binding.layout.words).max();
        format!(
            "{}{}#define NEIGHBOURS {neighbours}\n#define MOST_WORDS {}\n",
            self.input_macros(),
            self.output_macros(),
            words.unwrap_or(0)
        )
    }

    fn input_macros(&self) -> String {
        let [mut parameters, mut starts, mut buffers, mut macros] = [const { String::new() }; 4];
        let mut fields = 0..;
        for (k, stream) in self.streams.iter().enumerate() {
            let name =
                self.aliased_output(stream).map(|k| format!("output{k}")).unwrap_or_else(|| {
                    let word = stream.layout.word.c_name();
                    parameters += &format!(", global const {word}* input{k}, ulong input{k}_start");
                    format!("input{k}")
                });
            starts += &format!(", {name} + {name}_start");
            buffers += &stream.entry(k);
            let copies = (0..stream.layout.words).zip(&mut fields);
            let copies = copies.map(|(word, field)| format!(" row.f{field} = words[at + {word}];"));
            macros += &format!("#define UNPACK_{k}(row, words, at){}\n", String::from_iter(copies));
        }
        let is_rewritten =
            |stream: &Binding<'_>| stream.layout.words > 1 && self.aliased_output(stream).is_some();
        if self.streams.iter().any(is_rewritten) {
            macros += "#define REWRITES_WORDS\n";
        }
        format!(
            "#define INPUT_PARAMS {parameters}\n#define INPUTS {{0{starts}}}\n\
             #define INPUT_BUFFERS(F){buffers}\n{macros}"
        )
    }

    fn output_macros(&self) -> String {
        let (mut buffers, mut macros, mut first) = (String::new(), String::new(), 0);
        for (k, output) in self.outputs.iter().enumerate() {
            buffers += &output.entry(k);
            let values = output.layout.packed("item", first).into_iter().enumerate();
            let copies = values.map(|(word, value)| format!(" words[at + {word}] = {value};"));
            macros += &format!("#define PACK_{k}(item, words, at){}\n", String::from_iter(copies));
            first += output.layout.leaves().len();
        }
        format!("#define OUTPUT_BUFFERS(F){buffers}\n{macros}")
    }

    /// Appends what [`source`](Self::source) depends on, besides the graph.
    pub(crate) fn write_key(&self, key: &mut Key) {
        key.push([self.streams.len() as u64, self.outputs.len() as u64]);
        let output = |stream| self.aliased_output(stream).map_or(u64::MAX, |k| k as u64);
        key.extend(self.streams.iter().map(|stream| [stream.word_key(), output(stream)]));
        for output in &self.outputs {
            let leaves = output.layout.leaves();
            key.push([output.word_key(), leaves.len() as u64]);
            key.extend(leaves.iter().map(|leaf| [leaf.kind as u64, leaf.offset as u64]));
        }
    }

    /// The bytes that are streamed in for each item.
    pub(crate) fn row_bytes(&self) -> usize {
        self.row().map(Kind::bytes).sum()
    }

    /// The size of the largest number in a stream or output, from which runs get their length. Other
    /// elements count as a power of two up to 16.
    pub(crate) fn widest(&self) -> usize {
        self.streams_and_outputs().map(Binding::run_width).max().unwrap_or(4)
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
        let leaves = self.outputs.iter().flat_map(|output| output.layout.leaves());
        assert!(leaves.map(|leaf| leaf.kind.bytes()).eq(fields.iter().map(|field| field.bytes())));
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
