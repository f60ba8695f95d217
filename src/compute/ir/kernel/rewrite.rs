//! Copying a kernel node by node, and leaving out the nodes that nothing needs.

use super::Kernel;
use crate::compute::ir::{Id, Node, Op};

/// A new kernel in the making, and where the nodes of the old one went.
pub(super) struct Rewriter<'a> {
    old: &'a Kernel,
    pub new: Kernel,
    moved: Vec<Id>,
}

impl<'a> Rewriter<'a> {
    pub fn new(old: &'a Kernel) -> Self {
        let new = Kernel { nodes: Vec::new(), labels: Default::default(), ..old.clone() };
        Self { old, new, moved: vec![Node::UNUSED; old.nodes.len()] }
    }

    pub fn moved(&self, old: Id) -> Id {
        self.moved[old as usize]
    }

    pub fn push(&mut self, node: Node) -> Id {
        self.new.nodes.push(node);
        self.new.nodes.len() as Id - 1
    }

    /// Lets `new` stand for `old`, under its name.
    pub fn replace(&mut self, old: Id, new: Id) {
        self.moved[old as usize] = new;
        if let Some(label) = self.old.labels.get(&old) {
            self.new.labels.entry(new).or_insert(label);
        }
    }

    pub fn copy(&mut self, old: Id) {
        let new = self.push(self.old.node(old).map_operands(|operand| self.moved(operand)));
        self.replace(old, new);
    }
}

impl Kernel {
    /// The nodes at these positions, in this order.
    pub(super) fn select(&self, kept: impl IntoIterator<Item = Id>) -> Self {
        let mut rewriter = Rewriter::new(self);
        kept.into_iter().for_each(|id| rewriter.copy(id));
        rewriter.new
    }

    pub(super) fn ids(&self) -> std::ops::Range<Id> {
        0..self.nodes.len() as Id
    }

    pub(super) fn without_dead_code(&self) -> Self {
        let mut assignments = vec![Vec::new(); self.nodes.len()];
        let mut pending = Vec::new();
        for (id, node) in self.ids().zip(&self.nodes) {
            match node.op {
                Op::Assign => assignments[node.args[0] as usize].push(id),
                Op::Variable | Op::RequireUniform => {}
                op if op.is_pure() || op.only_reads() => {}
                _ => pending.push(id),
            }
        }
        let mut live = vec![false; self.nodes.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut live[id as usize], true) {
                pending.extend(self.node(id).operands());
                pending.append(&mut assignments[id as usize]);
            }
        }
        // A branch or a block that is left with nothing in it goes too.
        let mut kept = Vec::new();
        for id in self.ids().filter(|&id| live[id as usize]) {
            let is_last =
                |kept: &[Id], op| kept.last().is_some_and(|&last| self.node(last).op == op);
            if self.node(id).op == Op::End {
                if is_last(&kept, Op::Else) {
                    kept.pop();
                }
                if is_last(&kept, Op::If) || is_last(&kept, Op::Block) {
                    kept.pop();
                    continue;
                }
            }
            kept.push(id);
        }
        self.select(kept)
    }
}
