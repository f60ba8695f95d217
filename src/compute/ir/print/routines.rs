//! Functions of their own for long routines, which a compiler would otherwise expand at each use.

use std::collections::HashSet;

use crate::compute::ir::{Node, Op, semantics};

/// The routines that have been defined.
#[derive(Default)]
pub(super) struct Routines(HashSet<String>);

impl Routines {
    /// Whether there are so many divisions and long routines that a compiler takes many seconds
    /// over each copy of them.
    pub fn are_many(nodes: &[Node]) -> bool {
        nodes.iter().filter(|node| node.op != Op::Loop && node.op.cost() > 1).count() > 32
    }

    pub fn name(node: &Node) -> String {
        format!("{:?}_{}", node.op, node.kind.c_name())
    }

    /// The definitions that these nodes need, and that do not exist yet.
    pub fn define(&mut self, nodes: &[Node], opaque: bool) -> String {
        let new =
            nodes.iter().filter(|node| node.is_long_routine() && self.0.insert(Self::name(node)));
        let define = |node: &Node| {
            let operands = Vec::from_iter((0..node.operands().count()).map(|i| format!("x{i}")));
            let (c_type, name) = (node.kind.c_name(), Self::name(node));
            let parameters =
                Vec::from_iter(operands.iter().map(|x| format!("{c_type} {x}"))).join(", ");
            let value = semantics::operation(node.op, node.kind, node.kind, &operands, opaque);
            format!("\nstatic BULKY {c_type} {name}({parameters}) {{ return {value}; }}\n")
        };
        new.map(define).collect()
    }
}
