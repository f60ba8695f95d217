//! Prints a graph as OpenCL C.
//!
//! Besides the functions, the source defines:
//! - for each result type `R`, a struct with fields `f0`, `f1`, ..., and `R_FIELDS(F)`, which
//!   applies `F(type, unsigned type of its size, number)` to each, and `R_UNIT`, an integer as
//!   wide as the widest;
//! - `ENV_PARAMS` and `ENV`, the tables and captured values as parameters and as arguments. Each
//!   starts with a comma unless it is empty.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use super::{
    graph::{CAPTURED_ARGUMENTS, Function, Graph, Node, Op},
    kind::Kind,
    semantics,
};

impl Graph {
    /// The source, with the struct `Row` of the given fields declared for its functions to take.
    /// For `opaque`, see [`semantics`].
    pub(crate) fn source(&self, row: &[Kind], opaque: bool) -> String {
        let mut source = semantics::PRELUDE.to_owned();
        source += &self.environment();
        source += &structure("Row", row);
        let (mut declared, mut routines) = (Vec::new(), HashSet::new());
        for function in &self.functions {
            if !declared.contains(&function.result) {
                declared.push(function.result);
                let nodes = self.nodes[function.nodes.clone()].iter();
                let results = nodes.filter(|node| node.op == Op::Return);
                let kinds: Vec<_> = results.map(|node| node.kind).collect();
                source += &structure(function.result, &kinds);
            }
            let is_bulky = self.is_bulky(function);
            if is_bulky {
                for node in
                    self.nodes[function.nodes.clone()].iter().filter(|n| n.is_long_routine())
                {
                    if routines.insert(routine_name(node)) {
                        source += &routine(node, opaque);
                    }
                }
            }
            source += &Printer::new(self, is_bulky, opaque).function(function);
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
        let (typed, names): (String, String) = parameters
            .iter()
            .map(|(c_type, name)| (format!(", {c_type} {name}"), format!(", {name}")))
            .unzip();
        format!("\n#define ENV_PARAMS {typed}\n#define ENV {names}\n")
    }
}

fn routine_name(node: &Node) -> String {
    format!("{:?}_{}", node.op, node.kind.c_name())
}

/// A function of its own for a long routine, which a compiler would otherwise expand at each use.
fn routine(node: &Node, opaque: bool) -> String {
    let operands = Vec::from_iter((0..node.operands().count()).map(|i| format!("x{i}")));
    let (c_type, name) = (node.kind.c_name(), routine_name(node));
    let parameters = Vec::from_iter(operands.iter().map(|x| format!("{c_type} {x}"))).join(", ");
    let value = semantics::operation(node.op, node.kind, node.kind, &operands, opaque);
    format!("\nstatic BULKY {c_type} {name}({parameters}) {{ return {value}; }}\n")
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

/// Prints one function, with each distinct value computed once.
struct Printer<'a> {
    graph: &'a Graph,
    is_bulky: bool,
    opaque: bool,
    body: String,
    /// For the function and each open loop, the C expressions that a variable already holds.
    scopes: Vec<HashMap<(Kind, String), u32>>,
    /// The nodes that repeat an earlier one.
    repeats: HashMap<u32, u32>,
    results: Vec<String>,
}

impl<'a> Printer<'a> {
    fn new(graph: &'a Graph, is_bulky: bool, opaque: bool) -> Self {
        Self {
            graph,
            is_bulky,
            opaque,
            body: String::new(),
            scopes: vec![HashMap::new()],
            repeats: HashMap::new(),
            results: Vec::new(),
        }
    }

    fn function(mut self, function: &Function) -> String {
        for id in function.nodes.clone() {
            self.statement(id as u32, self.graph.nodes[id]);
        }
        let Function { result, name, parameters, .. } = function;
        let inline = if self.is_bulky { "BULKY" } else { "inline" };
        let (body, results) = (self.body, self.results.join(", "));
        format!(
            "\nstatic {inline} {result} {name}({parameters} ENV_PARAMS) {{\n\
             {body}    return ({result}){{{results}}};\n}}\n"
        )
    }

    fn line(&mut self, text: &str) {
        self.body += &format!("{}{text}\n", "    ".repeat(self.scopes.len()));
    }

    fn variable(&self, id: u32) -> String {
        format!("v{}", self.repeats.get(&id).unwrap_or(&id))
    }

    fn statement(&mut self, id: u32, node: Node) {
        let c_type = node.kind.c_name();
        let [a, b, _] = node.args.map(|arg| self.variable(arg));
        match node.op {
            Op::Variable | Op::Snapshot => self.line(&format!("{c_type} v{id} = {a};")),
            Op::Assign => self.line(&format!("{a} = {b};")),
            Op::BreakUnless => self.line(&format!("if (!{a}) break;")),
            Op::Return => self.results.push(format!(".f{} = {a}", self.results.len())),
            Op::Loop => {
                self.line(&format!("for (uint v{id} = 0; v{id} < {a}; v{id}++) {{"));
                self.scopes.push(HashMap::new());
            }
            Op::End => {
                self.scopes.pop();
                self.line("}");
            }
            _ => {
                let value = (node.kind, self.value(node));
                if let Some(&earlier) = self.scopes.iter().find_map(|scope| scope.get(&value)) {
                    self.repeats.insert(id, earlier);
                } else {
                    self.line(&format!("const {c_type} v{id} = {};", value.1));
                    let innermost = self.scopes.len() - 1;
                    self.scopes[innermost].insert(value, id);
                }
            }
        }
    }

    fn value(&self, node @ Node { op, kind, args }: Node) -> String {
        let [first, second, third] = args;
        match op {
            Op::Literal => {
                semantics::literal(kind, u64::from(second) << 32 | u64::from(first), self.opaque)
            }
            Op::Captured => {
                let bits = match (first as usize).checked_sub(CAPTURED_ARGUMENTS) {
                    None => format!("captured{first}"),
                    Some(index) => format!("captured[{index}]"),
                };
                format!("as_{}(({}){bits})", kind.c_name(), kind.unsigned().c_name())
            }
            Op::Parameter => self.graph.names[first as usize].to_owned(),
            Op::Field => format!("{}.f{second}", self.graph.names[first as usize]),
            Op::TableLen => format!("table{first}_len"),
            Op::TableGetOr | Op::TableGetIf => {
                let table = format!("table{}", self.graph.nodes[first as usize].args[0]);
                let (index, last) = (self.variable(second), self.variable(third));
                let element = format!("{table}[{table}_start + {index}]");
                match (op, third) {
                    (Op::TableGetOr, _) => format!("{index} < {table}_len ? {element} : {last}"),
                    (_, Node::UNUSED) => element,
                    _ => format!("{last} ? {element} : 0"),
                }
            }
            _ => {
                let operands: Vec<_> = node.operands().map(|arg| self.variable(arg)).collect();
                if self.is_bulky && node.is_long_routine() {
                    return format!("{}({})", routine_name(&node), operands.join(", "));
                }
                semantics::operation(
                    op,
                    kind,
                    self.graph.nodes[first as usize].kind,
                    &operands,
                    self.opaque,
                )
            }
        }
    }
}
