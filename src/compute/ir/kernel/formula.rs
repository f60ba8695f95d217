//! A number that the host can compute from a launch's arguments.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::compute::ir::{Id, Node, Op, evaluate};

/// Integer operations on arguments and literals. The last is the result.
#[derive(Clone, Debug)]
pub(crate) struct Formula(Vec<Node>);

impl Formula {
    /// `None` if the value depends on anything else.
    pub(crate) fn of(nodes: &[Node], result: Id) -> Option<Self> {
        let (mut used, mut pending) = (BTreeSet::new(), vec![result]);
        while let Some(id) = pending.pop() {
            let node = nodes[id as usize];
            let is_known = node.op == Op::Argument
                || evaluate(&node, |id| Some((nodes[id as usize].kind, 0))).is_some();
            if !is_known {
                return None;
            }
            if used.insert(id) {
                pending.extend(node.operands());
            }
        }
        let used = Vec::from_iter(used);
        let position = |id| used.partition_point(|&other| other < id) as Id;
        Some(Self(used.iter().map(|&id| nodes[id as usize].map_operands(position)).collect()))
    }

    /// `None` if it needs more arguments than these.
    pub(crate) fn value(&self, arguments: &[u64]) -> Option<u64> {
        let mut values = SmallVec::<[u64; 32]>::new();
        for node in &self.0 {
            let value = match node.op {
                Op::Argument => node.kind.truncate(*arguments.get(node.args[0] as usize)?),
                _ => evaluate(node, |id| Some((self.0[id as usize].kind, values[id as usize])))?,
            };
            values.push(value);
        }
        values.pop()
    }
}
