//! Functions as lists of operations, in the order that they run.

use std::{mem, ops::Range};

use super::{
    kind::Kind,
    node::{Node, Op},
};

/// How many captured values become kernel arguments. The others travel in a buffer, since a device
/// may allow only 1,024 bytes of arguments.
pub(crate) const CAPTURED_ARGUMENTS: usize = 32;

/// Stands for generated source, and is much quicker to make.
pub(crate) type Key = Vec<[u64; 2]>;

/// Static strings are keyed by address and length.
#[inline]
pub(crate) fn text_key(text: &'static str) -> [u64; 2] {
    [text.as_ptr().addr() as u64, text.len() as u64]
}

#[derive(Debug)]
pub(crate) struct Function {
    /// The name of the struct that it returns.
    pub result: &'static str,
    pub name: &'static str,
    pub parameters: &'static str,
    pub nodes: Range<usize>,
}

/// The functions of one kernel, and the values that they captured.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) functions: Vec<Function>,
    pub(crate) names: Vec<&'static str>,
    /// The element type of each table.
    pub(crate) tables: Vec<Kind>,
    pub(crate) captured: Vec<u64>,
    cost: usize,
    uses_f64: bool,
}

impl Graph {
    /// The bits of each captured value.
    pub(crate) fn captured(&self) -> &[u64] {
        &self.captured
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        let Self { nodes, functions, names, tables, captured, cost, uses_f64 } = self;
        nodes.clear();
        functions.clear();
        names.clear();
        tables.clear();
        captured.clear();
        (*cost, *uses_f64) = (0, false);
    }

    #[inline]
    pub(crate) fn push(&mut self, node: Node) {
        self.cost += node.cost();
        self.uses_f64 |= node.kind == Kind::F64;
        self.nodes.push(node);
    }

    /// Removes the nodes and the captured values from these positions on, and returns them.
    pub(crate) fn split_off(&mut self, node: usize, value: usize) -> (Vec<Node>, Vec<u64>) {
        let nodes = self.nodes.split_off(node);
        self.cost -= nodes.iter().map(Node::cost).sum::<usize>();
        (nodes, self.captured.split_off(value))
    }

    /// Appends what two graphs share only if their source is the same.
    pub(crate) fn write_key(&self, key: &mut Key) {
        let join = |low: usize, high: usize| low as u64 | (high as u64) << 32;
        key.push([
            join(self.nodes.len(), self.functions.len()),
            join(self.names.len(), self.tables.len()),
        ]);
        key.extend(self.nodes.iter().map(|&Node { op, kind, args }| {
            let [a, b, c] = args.map(|arg| arg as usize);
            [join(op as usize | (kind as usize) << 8, a), join(b, c)]
        }));
        for Function { result, name, parameters, nodes } in &self.functions {
            let [result, name, parameters] = [*result, name, parameters].map(text_key);
            key.extend([result, name, parameters, [nodes.start as u64, nodes.end as u64]]);
        }
        key.extend(self.names.iter().copied().map(text_key));
        key.extend(self.tables.iter().map(|&kind| [kind as u64, 0]));
    }

    pub(crate) fn uses_f64(&self) -> bool {
        self.uses_f64
    }

    /// Whether it is free of loops and of long routines, either of which stops a loop vectoriser.
    pub(crate) fn is_straight(&self) -> bool {
        self.nodes
            .iter()
            .all(|node| node.op != Op::Loop && !node.is_long_routine() && node.own_turns() == 0)
    }

    /// Roughly how many instructions go into one item.
    pub(crate) fn cost(&self) -> usize {
        self.cost
    }

    /// The most turns of loops in `calls(name)` calls of each function, from what is known before
    /// they run.
    pub(crate) fn known_turns(&self, calls: impl Fn(&str) -> u64) -> u64 {
        let all_calls = |f: &Function| self.turns_of(f).saturating_mul(calls(f.name));
        self.functions.iter().map(all_calls).fold(0, u64::saturating_add)
    }

    fn turns_of(&self, function: &Function) -> u64 {
        // The turns so far, and for each open loop its limit and the turns before it.
        let (mut turns, mut open) = (0u64, Vec::<(u64, u64)>::new());
        for node in &self.nodes[function.nodes.clone()] {
            match node.op {
                Op::Loop => {
                    open.push((self.known_limit(node.args[0]), mem::replace(&mut turns, 1)))
                }
                Op::End => {
                    let (limit, before) = open.pop().expect("a finished trace has whole loops");
                    turns = turns.saturating_mul(limit).saturating_add(before);
                }
                _ => turns = turns.saturating_add(node.own_turns()),
            }
        }
        turns
    }

    /// An upper bound on the `u32` at `node`.
    fn known_limit(&self, node: u32) -> u64 {
        let constant = |node: u32| match self.nodes[node as usize] {
            Node { op: Op::Literal, args: [bits, ..], .. } => Some(bits.into()),
            Node { op: Op::Captured, args: [index, ..], .. } => Some(self.captured[index as usize]),
            _ => None,
        };
        let mut node = node;
        // After a filter, the limit is zero for the items that it dropped.
        while let Node { op: Op::Select, args: [_, then, otherwise], .. } =
            self.nodes[node as usize]
            && constant(otherwise) == Some(0)
        {
            node = then;
        }
        let bound = match self.nodes[node as usize] {
            Node { op: Op::And, args: [a, b, _], .. } => constant(a).or_else(|| constant(b)),
            _ => constant(node),
        };
        bound.unwrap_or(u32::MAX.into())
    }
}
