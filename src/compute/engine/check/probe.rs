//! The program that computes the cases on a device.

#![allow(unsafe_code)]

use super::{
    reference::is_same,
    term::{EDGES, Term, edge_value},
};
use crate::{
    compute::{
        engine::options::build_options,
        ir::{Kind, semantics::PRELUDE},
    },
    context::Context,
    device::Device,
    error::Result,
    kernel::NdRange,
    memory::Buffer,
    program::Program,
    queue::Queue,
};

const WORK_ITEMS: usize = EDGES * EDGES;

/// A built program with two kernels for the same cases: one as usual, and one with opaque values.
pub(super) struct Probe<'a> {
    cases: &'a [Term],
    queue: Queue,
    program: Program,
    edges: Buffer<u64>,
}

impl<'a> Probe<'a> {
    /// The cases have inputs of these `kinds` only.
    pub fn build(device: &Device, kinds: &[Kind], cases: &'a [Term]) -> Result<Self> {
        // In the user's context, it would wait for their commands and show up in their profiles.
        let context = Context::new(device)?;
        let queue = Queue::new(&context)?;
        let source = [PRELUDE.into(), kernel(kinds, cases, false), kernel(kinds, cases, true)];
        let options = build_options(&context, true)?;
        let program = Program::build_with_options(&context, &source.concat(), &options)?;
        let values = |&kind| (0..EDGES).map(move |index| edge_value(kind, index));
        let edges = Buffer::from_slice(&queue, &Vec::from_iter(kinds.iter().flat_map(values)))?;
        Ok(Self { cases, queue, program, edges })
    }

    /// The cases that the device gets wrong, in order.
    pub fn failures(&self, opaque: bool) -> Result<Vec<&'a Term>> {
        let Self { cases, queue, program, edges } = self;
        let mut results = Buffer::<u64>::zeroed(queue, cases.len() * WORK_ITEMS)?;
        // Some faults show only among the work-items of one group.
        let range = NdRange::new(WORK_ITEMS).local(queue.device().max_work_group_size().min(4));
        // SAFETY: each work-item reads within `edges`, and writes its own word for each case.
        unsafe {
            program.kernel(kernel_name(opaque))?.launch(queue, range, (edges, &mut results))?
        };

        let results = results.to_vec(queue)?;
        let fails = |(case, words): &(&Term, &[u64])| {
            let kind = case.kind();
            let padding = if cfg!(target_endian = "big") { 64 - kind.bits() } else { 0 };
            words.iter().enumerate().any(|(id, word)| {
                let expected = case.expected([id / EDGES, id % EDGES]);
                expected.is_some_and(|expected| !is_same(kind, word >> padding, expected))
            })
        };
        Ok(cases
            .iter()
            .zip(results.chunks(WORK_ITEMS))
            .filter(fails)
            .map(|(case, _)| case)
            .collect())
    }
}

fn kernel_name(opaque: bool) -> &'static str {
    if opaque { "check_opaque" } else { "check_plain" }
}

fn kernel(kinds: &[Kind], cases: &[Term], opaque: bool) -> String {
    let mut source = format!(
        "\nkernel void {}(global const ulong* edges, global ulong* results) {{\n\
         const uint id = get_global_id(0), index_0 = id / {EDGES}, index_1 = id % {EDGES};\n\
         results += id;\n",
        kernel_name(opaque)
    );
    for (row, kind) in kinds.iter().enumerate() {
        let (name, unsigned, start) = (kind.c_name(), kind.unsigned().c_name(), row * EDGES);
        for input in 0..2 {
            let word = format!("edges[{start} + index_{input}]");
            source += &format!("const {name} {name}_{input} = as_{name}(({unsigned}){word});\n");
        }
    }
    for (row, case) in cases.iter().enumerate() {
        let mut statements = Vec::new();
        let (value, name) = (case.print(&mut statements, opaque), case.kind().c_name());
        // The value is stored with its own type, since widening it first has hidden a fault.
        let store = format!("*(global {name}*)(results + {}) = {value};", row * WORK_ITEMS);
        source += &format!("{{ {} {store} }}\n", statements.join(" "));
    }
    source + "}\n"
}
