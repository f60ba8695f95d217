//! Functions as lists of operations, in the order that they run.

use std::{iter, mem, ops::Range, ptr};

#[cfg(feature = "kernels")]
use super::closure::Closure;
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

#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// The name of the struct that it returns.
    pub result: &'static str,
    pub name: &'static str,
    pub parameters: &'static str,
    pub nodes: Range<usize>,
}

/// The functions of one kernel, and the values that they captured.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) functions: Vec<Function>,
    pub(crate) names: Vec<&'static str>,
    /// The element type of each table.
    pub(crate) tables: Vec<Kind>,
    pub(crate) captured: Vec<u64>,
    /// The closures that it calls.
    pub(crate) callees: Vec<&'static Callee>,
    cost: usize,
    uses_f64: bool,
}

/// A closure that was translated as a kernel is, and what a graph must know of it.
#[derive(Debug)]
pub(crate) struct Callee {
    #[cfg(feature = "kernels")]
    pub closure: Closure,
    pub nodes: Vec<Node>,
    pub cost: usize,
    /// The turns of its loops, with one for each loop that has no known count.
    pub turns: u64,
    pub uses_f64: bool,
    pub can_fault: bool,
}

impl Graph {
    /// The bits of each captured value.
    pub(crate) fn captured(&self) -> &[u64] {
        &self.captured
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        let Self { nodes, functions, names, tables, captured, callees, cost, uses_f64 } = self;
        nodes.clear();
        functions.clear();
        names.clear();
        tables.clear();
        captured.clear();
        callees.clear();
        (*cost, *uses_f64) = (0, false);
    }

    #[inline]
    pub(crate) fn push(&mut self, node: Node) {
        self.cost += self.cost_of(&node);
        self.uses_f64 |= node.kind == Kind::F64;
        self.nodes.push(node);
    }

    #[inline]
    fn cost_of(&self, node: &Node) -> usize {
        if node.op == Op::Call { self.callees[node.args[1] as usize].cost } else { node.cost() }
    }

    /// Its own nodes, and those of each closure that it calls.
    pub(crate) fn lists(&self) -> impl Iterator<Item = &[Node]> {
        iter::once(&self.nodes[..]).chain(self.callees.iter().map(|callee| &callee.nodes[..]))
    }

    /// Whether its kernels take the queue's fault record.
    pub(crate) fn can_fault(&self) -> bool {
        self.callees.iter().any(|callee| callee.can_fault)
    }

    /// Removes the nodes and the captured values from these positions on, and returns them.
    pub(crate) fn split_off(&mut self, node: usize, value: usize) -> (Vec<Node>, Vec<u64>) {
        let nodes = self.nodes.split_off(node);
        self.cost -= nodes.iter().map(|node| self.cost_of(node)).sum::<usize>();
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
        // A callee never moves or ends, so its address tells it from any other.
        key.extend(self.callees.iter().map(|&callee| [ptr::from_ref(callee).addr() as u64, 0]));
        key.extend(self.names.iter().copied().map(text_key));
        key.extend(self.tables.iter().map(|&kind| [kind as u64, 0]));
    }

    pub(crate) fn uses_f64(&self) -> bool {
        self.uses_f64 || self.callees.iter().any(|callee| callee.uses_f64)
    }

    /// Whether it is free of loops and of the driver's long routines, which stop a loop vectoriser.
    pub(crate) fn is_straight(&self, has_own_maths: bool) -> bool {
        self.lists().flatten().all(|node| node.is_straight(has_own_maths))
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
                Op::Call => turns = turns.saturating_add(self.callees[node.args[1] as usize].turns),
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
