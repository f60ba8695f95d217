//! Prints the traced functions of an algorithm.
//!
//! Besides the functions, the source defines:
//! - for each result type `R`, a struct with fields `f0`, `f1`, ..., and `R_FIELDS(F)`, which
//!   applies `F(type, unsigned type of its size, number)` to each, and `R_UNIT`, an integer as
//!   wide as the widest;
//! - `ENV_PARAMS` and `ENV`, the tables, captured values and fault record as parameters and as
//!   arguments. Each starts with a comma unless it is empty.

use std::cmp::Reverse;

use super::{body::Body, routines::Routines};
use crate::compute::ir::{CAPTURED_ARGUMENTS, Function, Graph, Id, Kind, Node, Op, semantics};

impl Graph {
    /// The source, with the struct `Row` of the given fields declared for its functions to take.
    /// For `opaque`, see [`semantics`].
    pub(crate) fn source(&self, row: &[Kind], opaque: bool) -> String {
        let mut source = semantics::PRELUDE.to_owned();
        source += &self.environment();
        source += &structure("Row", row);
        let (mut declared, mut routines) = (Vec::new(), Routines::default());
        #[cfg(feature = "kernels")]
        source.push_str(&self.define_callees(&mut routines, opaque));
        for function in &self.functions {
            if !declared.contains(&function.result) {
                declared.push(function.result);
                let nodes = self.nodes[function.nodes.clone()].iter();
                let results = nodes.filter(|node| node.op == Op::Return);
                let kinds: Vec<_> = results.map(|node| node.kind).collect();
                source += &structure(function.result, &kinds);
            }
            let nodes = &self.nodes[function.nodes.clone()];
            let is_bulky = Routines::are_many(nodes);
            if is_bulky {
                source += &routines.define(nodes, opaque);
            }
            source += &self.function(function, is_bulky, opaque);
        }
        source
    }

    fn environment(&self) -> String {
        let mut parameters = Vec::new();
        for (slot, kind) in self.tables.iter().enumerate() {
            let pointer = format!("global const {}*", kind.c_name());
            parameters.push((pointer, format!("table{slot}")));
            parameters.push(("ulong".to_owned(), format!("table{slot}_start")));
            parameters.push(("ulong".to_owned(), format!("table{slot}_len")));
        }
        for slot in 0..self.captured.len().min(CAPTURED_ARGUMENTS) {
            parameters.push(("ulong".to_owned(), format!("captured{slot}")));
        }
        if self.captured.len() > CAPTURED_ARGUMENTS {
            parameters.push(("global const ulong*".to_owned(), "captured".to_owned()));
        }
        if self.can_fault() {
            parameters.push(("volatile global ulong*".to_owned(), "fault_record".to_owned()));
        }
        let (typed, names): (String, String) = parameters
            .iter()
            .map(|(c_type, name)| (format!(", {c_type} {name}"), format!(", {name}")))
            .unzip();
        format!("\n#define ENV_PARAMS {typed}\n#define ENV {names}\n")
    }

    fn function(&self, function: &Function, is_bulky: bool, opaque: bool) -> String {
        let (mut body, mut results) = (Body::new(&self.nodes, is_bulky, opaque), Vec::new());
        for id in function.nodes.start as Id..function.nodes.end as Id {
            let node = self.nodes[id as usize];
            match node.op {
                Op::Return => {
                    results.push(format!(".f{} = {}", results.len(), body.text(node.args[0])));
                }
                Op::Pass => {}
                #[cfg(feature = "kernels")]
                Op::Call => self.call(&mut body, id),
                Op::Outcome => body.refer(id, format!("call{}_{}", node.args[0], node.args[1])),
                _ if let Some(input) = self.input(&body, node) => body.define(id, input),
                _ => body.statement(id),
            }
        }
        let Function { result, name, parameters, .. } = function;
        let inline = if is_bulky { "BULKY" } else { "inline" };
        let (body, results) = (body.source, results.join(", "));
        format!(
            "\nstatic {inline} {result} {name}({parameters} ENV_PARAMS) {{\n\
             {body}    return ({result}){{{results}}};\n}}\n"
        )
    }

    /// The text of a node that reads a parameter, a captured value or a table.
    fn input(&self, body: &Body<'_>, Node { op, kind, args }: Node) -> Option<String> {
        let [first, second, third] = args;
        Some(match op {
            Op::Captured => {
                let bits = match (first as usize).checked_sub(CAPTURED_ARGUMENTS) {
                    None => format!("captured{first}"),
                    Some(index) => format!("captured[{index}]"),
                };
                super::from_word(kind, &bits)
            }
            Op::Parameter => self.names[first as usize].to_owned(),
            Op::Field => format!("{}.f{second}", self.names[first as usize]),
            Op::TableLen => format!("table{first}_len"),
            Op::TableGetOr | Op::TableGetIf => {
                let table = format!("table{}", self.nodes[first as usize].args[0]);
                let index = body.text(second);
                let element = format!("{table}[{table}_start + {index}]");
                match (op, third) {
                    (Op::TableGetOr, _) => {
                        format!("{index} < {table}_len ? {element} : {}", body.text(third))
                    }
                    (_, Node::UNUSED) => element,
                    _ => format!("{} ? {element} : 0", body.text(third)),
                }
            }
            _ => return None,
        })
    }
}

/// Declares a struct that rusticl 22 copies correctly: it has no bytes and no hidden padding. The
/// widest fields come first, and spare room at the end is fields too. For CPUs, see `prelude.cl`.
fn structure(name: &str, kinds: &[Kind]) -> String {
    let list: String = (kinds.iter().enumerate())
        .map(|(i, kind)| format!(" F({}, {}, {i})", kind.c_name(), kind.unsigned().c_name()))
        .collect();
    let mut stored: Vec<_> = kinds.iter().map(stored_as).enumerate().collect();
    let c_type = |field: usize| match kinds[field] {
        Kind::I8 => "char_field",
        Kind::Bool | Kind::U8 => "uchar_field",
        kind => kind.c_name(),
    };
    stored.sort_by_key(|(_, kind)| Reverse(kind.bytes()));
    let unit = stored.first().map_or(Kind::U16, |(_, kind)| kind.unsigned()).c_name();
    let spare = struct_bytes(kinds) - stored.iter().map(|(_, kind)| kind.bytes()).sum::<usize>();
    let padding = if kinds.len() > 1 { "PADDING " } else { "" };
    let fields: String = (stored.iter().map(|&(i, _)| format!("{} f{i}; ", c_type(i))))
        .chain((0..spare / 2).map(|i| format!("ushort spare{i}; ")))
        .collect();
    format!(
        "\ntypedef struct {{ {fields}{padding}}} {name};\n\
         #define {name}_FIELDS(F){list}\n#define {name}_UNIT {unit}\n"
    )
}

fn stored_as(kind: &Kind) -> Kind {
    match kind {
        Kind::I8 => Kind::I16,
        Kind::Bool | Kind::U8 => Kind::U16,
        _ => *kind,
    }
}

/// The size of the struct that holds these fields, on any device but a CPU.
pub(crate) fn struct_bytes(kinds: &[Kind]) -> usize {
    let sizes = || kinds.iter().map(|kind| stored_as(kind).bytes());
    sizes().max().map_or(2, |widest| sizes().sum::<usize>().next_multiple_of(widest))
}
