//! The captured values of a graph that are worth more to a compiler as literals.

use super::{
    evaluate::evaluate,
    graph::Graph,
    kind::Kind,
    node::{Id, Node, Op},
};

/// A longer loop gains nothing from having its count known.
const LONGEST_UNROLLED: u64 = 64;

impl Graph {
    /// The bits of an integer that follows from constants in at most `depth` steps, and whether any
    /// of them is captured.
    pub(crate) fn host_value(&self, id: Id, depth: usize) -> Option<(u64, bool)> {
        let node = self.nodes.get(id as usize)?;
        if node.op == Op::Captured {
            return Some((self.captured[node.args[0] as usize], true));
        }
        let is_captured = std::cell::Cell::new(false);
        let operand = |id: Id| -> Option<(Kind, u64)> {
            let (bits, captured) = self.host_value(id, depth.checked_sub(1)?)?;
            is_captured.set(is_captured.get() | captured);
            Some((self.nodes[id as usize].kind, bits))
        };
        evaluate(node, operand).map(|bits| (bits, is_captured.get()))
    }

    /// The numbers of the captured values that may be literals in the user's code, and that are
    /// divisors, exponents or the counts of short loops. Knowing them changes no result.
    pub(crate) fn foldable(&self) -> impl Iterator<Item = usize> {
        let nodes = if self.captured.is_empty() { &[] } else { &self.nodes[..] };
        nodes.iter().filter_map(|node| {
            let operand = match node.op {
                Op::Div | Op::Rem | Op::Pow if node.kind.is_integer() => node.args[1],
                Op::Powi => node.args[1],
                Op::Loop => node.args[0],
                _ => return None,
            };
            let Node { op: Op::Captured, args: [number, 1, _], .. } = nodes[operand as usize]
            else {
                return None;
            };
            let number = number as usize;
            (node.op != Op::Loop || self.captured[number] <= LONGEST_UNROLLED).then_some(number)
        })
    }

    /// A copy in which these captured values are literals. It takes the same arguments.
    pub(crate) fn with_literals(&self, numbers: &[usize]) -> Self {
        let mut graph = self.clone();
        for id in 0..graph.nodes.len() {
            let node @ Node { op, kind, args: [a, b, _] } = graph.nodes[id];
            if op == Op::Captured && numbers.contains(&(a as usize)) {
                graph.nodes[id] = Node::literal(kind, self.captured[a as usize]);
            } else if node.has_reciprocal() && graph.nodes[b as usize].op == Op::Literal {
                graph.nodes[id] = Node::new(op, kind, &[a, b]);
            }
        }
        graph
    }
}
