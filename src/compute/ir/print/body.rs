//! Prints the statements that closures and kernels share: values, variables and control flow.

use std::collections::{HashMap, HashSet};

use super::{names::Names, routines::Routines};
use crate::compute::ir::{Id, Kind, Node, Op, semantics};

/// A longer expression gets a variable.
const LONGEST_INLINE: usize = 64;

pub(super) struct Body<'a> {
    nodes: &'a [Node],
    is_bulky: bool,
    pub opaque: bool,
    pub source: String,
    pub names: Names,
    pub labels: HashMap<Id, &'static str>,
    /// The values that are written where they are used, and not into a variable.
    pub inlined: HashSet<Id>,
    /// What refers to each value.
    texts: HashMap<Id, String>,
    /// The function itself, and then each open block.
    scopes: Vec<Scope>,
}

#[derive(Default)]
struct Scope {
    opener: Option<Id>,
    /// The pure expressions that a variable already holds.
    values: HashMap<(Kind, String), String>,
    /// Whether a `goto` leads past the block, or to the end of its body.
    is_left: bool,
    is_continued: bool,
}

impl<'a> Body<'a> {
    pub fn new(nodes: &'a [Node], is_bulky: bool, opaque: bool) -> Self {
        Self {
            nodes,
            is_bulky,
            opaque,
            source: String::new(),
            names: Names::default(),
            labels: HashMap::new(),
            inlined: HashSet::new(),
            texts: HashMap::new(),
            scopes: vec![Scope::default()],
        }
    }

    pub fn line(&mut self, text: &str) {
        self.source += &format!("{}{text}\n", "    ".repeat(self.scopes.len()));
    }

    pub fn text(&self, id: Id) -> &str {
        &self.texts[&id]
    }

    /// The text of a value, in parentheses if an operator could take it apart.
    pub fn operand(&self, id: Id) -> String {
        let (text, mut depth) = (self.text(id), 0);
        let has_operator = text.chars().any(|c| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            depth == 0 && c == ' '
        });
        match has_operator || text.starts_with(['(', '-', '!', '~']) {
            true => format!("({text})"),
            false => text.to_owned(),
        }
    }

    pub fn refer(&mut self, id: Id, text: String) {
        self.texts.insert(id, text);
    }

    /// Makes up the name of a C variable for a node.
    pub fn name(&mut self, id: Id) -> String {
        let name = self.labels.get(&id).map_or(format!("v{id}"), |label| self.names.fresh(label));
        self.refer(id, name.clone());
        name
    }

    /// Gives a node its value. Equal pure expressions are computed once.
    pub fn define(&mut self, id: Id, value: String) {
        let node = self.nodes[id as usize];
        if self.inlined.contains(&id) && value.len() <= LONGEST_INLINE {
            return self.refer(id, value);
        }
        // Text that has other values written into it may mention a variable, which can change.
        let is_stable = node.op.is_pure() && self.inlined.is_empty();
        let key = (node.kind, value);
        if is_stable && let Some(earlier) = self.scopes.iter().find_map(|s| s.values.get(&key)) {
            return self.refer(id, earlier.clone());
        }
        let name = self.name(id);
        self.line(&format!("const {} {name} = {};", node.kind.c_name(), key.1));
        if is_stable {
            self.scopes.last_mut().expect("the function is a scope").values.insert(key, name);
        }
    }

    fn open(&mut self, id: Id, header: &str) {
        self.line(&format!("{header}{{"));
        self.scopes.push(Scope { opener: Some(id), ..Scope::default() });
    }

    pub fn statement(&mut self, id: Id) {
        let node = self.nodes[id as usize];
        let (c_type, [a, b, _]) = (node.kind.c_name(), node.args);
        match node.op {
            Op::Variable => {
                let (name, value) = (self.name(id), node.arg(0).map_or("0", |a| self.text(a)));
                self.line(&format!("{c_type} {name} = {value};"));
            }
            Op::Snapshot => self.define(id, self.text(a).to_owned()),
            Op::Assign => self.line(&format!("{} = {};", self.text(a), self.text(b))),
            Op::BreakUnless => self.line(&format!("if (!{}) break;", self.operand(a))),
            Op::If => self.open(id, &format!("if ({}) ", self.text(a))),
            Op::Block => self.open(id, ""),
            Op::Loop if node.arg(0).is_some() => {
                let (i, start) = (self.name(id), node.arg(1).map_or("0", |b| self.text(b)));
                let end = self.operand(a);
                self.open(id, &format!("for ({c_type} {i} = {start}; {i} < {end}; {i}++) "));
            }
            Op::Loop => self.open(id, "for (;;) "),
            Op::Else => {
                let opener = self.scopes.pop().and_then(|scope| scope.opener);
                self.open(opener.expect("`Else` is in a branch"), "} else ");
            }
            Op::End => self.close(),
            Op::Break | Op::Continue => self.jump(a, node.op == Op::Break),
            _ => self.define(id, self.value(node)),
        }
    }

    fn close(&mut self) {
        let Some(&Scope { opener: Some(id), is_left, is_continued, .. }) = self.scopes.last()
        else {
            unreachable!("blocks are whole")
        };
        if is_continued {
            self.line(&format!("next{id}:;"));
        }
        self.scopes.pop();
        self.line("}");
        if is_left {
            self.line(&format!("after{id}:;"));
        }
    }

    fn jump(&mut self, target: Id, leaves: bool) {
        let mut open = self.scopes.iter().rev().filter_map(|scope| scope.opener);
        if open.find(|&id| self.nodes[id as usize].op == Op::Loop) == Some(target) {
            return self.line(if leaves { "break;" } else { "continue;" });
        }
        let scope = self.scopes.iter_mut().find(|scope| scope.opener == Some(target));
        let scope = scope.expect("a jump stays within its target");
        *(if leaves { &mut scope.is_left } else { &mut scope.is_continued }) = true;
        self.line(&format!("goto {}{target};", if leaves { "after" } else { "next" }));
    }

    fn value(&self, node: Node) -> String {
        if let Some(bits) = node.literal_bits() {
            return semantics::literal(node.kind, bits, self.opaque);
        }
        let operands: Vec<_> = node.operands().map(|arg| self.operand(arg)).collect();
        if self.is_bulky && node.is_long_routine() {
            return format!("{}({})", Routines::name(&node), operands.join(", "));
        }
        if matches!(node.op, Op::Pow | Op::Powi) && !node.is_long_routine() && !self.opaque {
            let exponent = self.nodes[node.args[1] as usize];
            if let Some(bits) = exponent.literal_bits() {
                return semantics::fixed_power(
                    node.kind,
                    &operands[0],
                    exponent.kind.integer(bits),
                );
            }
        }
        let (op, symbol) = match node.op {
            Op::PlainAdd => (Op::Add, " + "),
            Op::PlainSub => (Op::Sub, " - "),
            Op::PlainMul => (Op::Mul, " * "),
            Op::PlainDiv => (Op::Div, " / "),
            Op::PlainRem => (Op::Rem, " % "),
            Op::InBounds => (Op::Less, ""),
            Op::Bounded | Op::WithVariance => (Op::Cast, ""),
            op => (op, ""),
        };
        if !symbol.is_empty() && !self.opaque {
            return operands.join(symbol);
        }
        let operand = self.nodes[node.args[0] as usize].kind;
        semantics::operation(op, node.kind, operand, &operands, self.opaque)
    }
}
