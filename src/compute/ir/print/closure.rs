//! Prints the closures that a graph calls, and those calls.
//!
//! Closure `k` is the function `closure{k}`. It writes its results through pointers.

use std::mem;

use super::{
    body::Body, faults, kernel::Printer, layout, names::Names, routines::Routines,
    style::KernelStyle,
};
use crate::compute::ir::{Callee, Closure, Graph, Id, Input, Kind, Node, Op, Storage};

impl Graph {
    pub(super) fn define_callees(&self, routines: &mut Routines, opaque: bool) -> String {
        if self.callees.is_empty() {
            return String::new();
        }
        let mut source = [faults::REPORT, include_str!("closure.cl")].concat();
        // Their types and constant tables share the program's scope.
        let mut names = Names::default();
        for (number, callee) in self.callees.iter().enumerate() {
            if Routines::are_many(&callee.nodes) {
                source += &routines.define(&callee.nodes, opaque);
            }
            source += &callee.definition(number, &mut names, opaque);
        }
        source
    }

    /// Prints the `Call` at `id`, whose results become the variables `call{id}_{k}`.
    pub(super) fn call(&self, body: &mut Body<'_>, id: Id) {
        let node = self.nodes[id as usize];
        let Callee { closure, can_fault, .. } = self.callees[node.args[1] as usize];
        let count = closure.inputs.len() + usize::from(*can_fault);
        let passed = self.nodes[id as usize - count..id as usize].iter().map(|pass| pass.args[0]);
        let mut arguments =
            Vec::from_iter(passed.enumerate().map(|(k, value)| match closure.inputs.get(k) {
                Some(Input::Table(_)) => {
                    format!("table{0} + table{0}_start", self.nodes[value as usize].args[0])
                }
                _ => body.text(value).to_owned(),
            }));
        arguments.extend(can_fault.then(|| "fault_record".to_owned()));
        for (k, kind) in closure.results.iter().enumerate() {
            body.line(&format!("{} call{id}_{k} = 0;", kind.c_name()));
            arguments.push(format!("&call{id}_{k}"));
        }
        let guard =
            node.arg(0).map_or(String::new(), |guard| format!("if ({}) ", body.text(guard)));
        body.line(&format!("{guard}closure{}({});", node.args[1], arguments.join(", ")));
    }
}

impl Callee {
    fn definition(&self, number: usize, names: &mut Names, opaque: bool) -> String {
        let closure @ Closure { kernel, inputs, lines, .. } = &self.closure;
        let style = KernelStyle {
            name: "closure",
            lines,
            opaque,
            reports_once: true,
            repeats_loads: false,
            speculates_private_loads: false,
            runs_spare_lanes: false,
            spills_at_barriers: false,
        };
        let mut printer = Printer::new(kernel, style, "first_site".to_owned(), mem::take(names));
        if self.can_fault {
            printer.body.line("LEAVE_SPARE_LANES;");
        }
        self.declare_memories(&mut printer);
        printer.faults.declare(&mut printer.body);
        let mut results = 0..;
        for (id, &Node { op, args: [first, ..], .. }) in (0..).zip(&kernel.nodes) {
            let body = &mut printer.body;
            match op {
                Op::Argument => body.define(id, format!("input{first}")),
                Op::Return => {
                    let k = results.next().unwrap_or_default();
                    body.line(&format!("*result{k} = {};", body.text(first)));
                }
                _ => printer.statement(id),
            }
        }
        printer.faults.report(&mut printer.body);
        *names = printer.body.names;

        let mut parameters = Vec::from_iter(inputs.iter().map(|input| match input {
            Input::Word(word, kind) => format!("{} input{word}", kind.c_name()),
            Input::Table(word) => format!("global const void* table{word}"),
        }));
        if self.can_fault {
            parameters.push("ulong first_site, volatile global ulong* fault_record".to_owned());
        }
        let result = |(k, kind): (usize, &Kind)| format!("private {}* result{k}", kind.c_name());
        parameters.extend(closure.results.iter().enumerate().map(result));
        format!(
            "{}\nstatic {} void closure{number}({}) {{\n{}}}\n",
            printer.declarations.before,
            if Routines::are_many(&kernel.nodes) { "BULKY" } else { "inline" },
            parameters.join(", "),
            printer.body.source,
        )
    }

    fn declare_memories(&self, printer: &mut Printer<'_>) {
        let kernel = &self.closure.kernel;
        let is_indexed = layout::computes_private_indices(kernel, &printer.unrolled);
        let Printer { body, declarations, memories, .. } = printer;
        for (number, memory) in kernel.memories.iter().enumerate() {
            memories.push(match memory.storage {
                _ if !kernel.uses_memory(number) => String::new(),
                Storage::Global { start } => {
                    let element = declarations.type_name(&memory.element, &mut body.names);
                    format!("((global const {element}*)table{start})")
                }
                _ => declarations.memory(memory, true, false, &mut body.names),
            });
        }
        for array in &declarations.inside {
            body.line(&format!("{}{array}", if is_indexed { "INDEXED " } else { "" }));
        }
    }
}
