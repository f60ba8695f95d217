//! What an expression reads and changes, for the few places where Rust's order cannot be followed.

use std::collections::HashSet;

use super::{Flow, Lowering};
use crate::compute::ir::{Id, Op};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Variable(Id),
    Memory(usize),
}

/// Only what existed before the expression is listed.
#[derive(Default)]
pub(super) struct Effects {
    used: HashSet<State>,
    changed: HashSet<State>,
    pub assigns_reference: bool,
}

impl Effects {
    pub fn any(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Whether it matters which of the two comes first.
    pub fn interfere_with(&self, other: &Self) -> bool {
        !self.changed.is_disjoint(&other.used) || !other.changed.is_disjoint(&self.used)
    }
}

impl Lowering {
    pub(super) fn with_effects<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<(T, Effects)> {
        let (nodes, memories) = (self.kernel.nodes.len(), self.kernel.memories.len());
        let (result, mut effects) = (lower(self)?, Effects::default());
        // After a mistake, an address may be anything.
        self.check_mistakes()?;
        for (position, node) in (nodes..).zip(&self.kernel.nodes[nodes..]) {
            let first = node.args[0];
            let state = match node.op {
                Op::Snapshot | Op::Assign if (first as usize) < nodes => State::Variable(first),
                Op::Load | Op::Store | Op::Atomic | Op::ImageWrite => {
                    match self.kernel.memory_of(first) {
                        number if number < memories => State::Memory(number),
                        _ => continue,
                    }
                }
                _ => continue,
            };
            if !node.op.only_reads() {
                effects.changed.insert(state);
                effects.assigns_reference |= self.reference_writes.contains(&position);
            }
            effects.used.insert(state);
        }
        Ok((result, effects))
    }
}
