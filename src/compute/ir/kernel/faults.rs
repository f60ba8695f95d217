//! Makes a fault end the loops that could otherwise go on for ever.
//!
//! A failed read gives zeros, and `while a[i] != key` may never meet anything else. The zeros can also
//! reach other work-items and later kernels, so an endless loop looks for a fault even if its own
//! kernel has no check. A loop with a counter does not start after a fault, if data gives its bounds.

use std::collections::HashMap;

use super::{Kernel, Memory, Sharing, Storage, rewrite::Rewriter, uniformity};
use crate::compute::ir::{Id, Kind, Node, Op, Type};

/// Replaces each `LeaveOnFault` and `SkipOnFault`. A group leaves a loop as one if there are barriers
/// in it, and with `together` wherever it runs the loop as one.
pub(super) fn end_loops(kernel: &Kernel, together: bool) -> Result<Kernel, u32> {
    let (variance, ends) = (uniformity::analyse(kernel)?, kernel.block_ends());
    let looks = looks(kernel, &ends);
    let mut rewriter = Rewriter::new(kernel);
    let flag = Flag::declare(&mut rewriter);
    let faulted = |rewriter: &mut Rewriter<'_>, marker: Id, iterations: &[Id]| {
        let target = kernel.node(marker).args[0] as usize;
        let own = rewriter.push(Node::statement(Op::Faulted, iterations));
        let must_agree =
            kernel.nodes[target..ends[target] as usize].iter().any(|node| node.op.is_collective())
                || (together && variance[marker as usize].is_empty());
        if must_agree { flag.vote(rewriter, own) } else { own }
    };
    let mut guard_ends = Vec::new();
    for (id, node) in kernel.ids().zip(&kernel.nodes) {
        if let Some(&Look::Before(marker)) = looks.get(&id) {
            let bounds = node.map_operands(|id| rewriter.moved(id));
            let iterations = count_iterations(&mut rewriter, bounds);
            let faulted = faulted(&mut rewriter, marker, &[iterations]);
            let is_sound = rewriter.push(Node::statement(Op::Not, &[faulted]));
            rewriter.push(Node::statement(Op::If, &[is_sound]));
            guard_ends.push(ends[id as usize]);
        }
        if !matches!(node.op, Op::LeaveOnFault | Op::SkipOnFault) {
            rewriter.copy(id);
        } else if let Some(Look::EachIteration) = looks.get(&node.args[0]) {
            let (faulted, target) = (faulted(&mut rewriter, id, &[]), rewriter.moved(node.args[0]));
            only_if(&mut rewriter, faulted, Node::statement(Op::Break, &[target]));
        }
        if guard_ends.pop_if(|end| *end == id).is_some() {
            rewriter.push(Node::statement(Op::End, &[]));
        }
    }
    Ok(flag.finish(rewriter.new))
}

/// When a loop looks for a fault.
enum Look {
    EachIteration,
    /// Once, since its bounds may come from a bad read. This is its marker.
    Before(Id),
}

/// The loops that must look.
fn looks(kernel: &Kernel, ends: &[Id]) -> HashMap<Id, Look> {
    let first_check = kernel.ids().find(|&id| kernel.node(id).op == Op::Check);
    let (mut looks, mut outermost_end) = (HashMap::new(), 0);
    // Whether a value follows from the launch alone.
    let mut is_given = Vec::with_capacity(kernel.nodes.len());
    for (id, node) in kernel.ids().zip(&kernel.nodes) {
        let computes = node.op.is_pure() || node.op == Op::Loop;
        is_given.push(computes && node.operands().all(|id| is_given[id as usize]));
        if node.op == Op::Loop && id >= outermost_end {
            outermost_end = ends[id as usize];
        }
        if !matches!(node.op, Op::LeaveOnFault | Op::SkipOnFault) {
            continue;
        }
        let target = kernel.node(node.args[0]);
        let can_last = target.arg(0).is_none() || target.kind.bytes() == 8;
        let can_fail = first_check.is_some_and(|check| check <= outermost_end);
        if node.op == Op::LeaveOnFault && (can_last || can_fail) {
            looks.insert(node.args[0], Look::EachIteration);
        } else if !is_given[node.args[0] as usize] {
            looks.insert(node.args[0], Look::Before(id));
        }
    }
    looks
}

/// How often a loop with a counter runs.
fn count_iterations(rewriter: &mut Rewriter<'_>, counted: Node) -> Id {
    let start = counted.arg(1).unwrap_or_else(|| rewriter.push(Node::literal(counted.kind, 0)));
    let runs = rewriter.push(Node::statement(Op::Less, &[start, counted.args[0]]));
    let [end, start] =
        [counted.args[0], start].map(|id| rewriter.push(Node::new(Op::Cast, Kind::U64, &[id])));
    let last = rewriter.push(Node::new(Op::Select, Kind::U64, &[runs, end, start]));
    rewriter.push(Node::new(Op::Sub, Kind::U64, &[last, start]))
}

fn only_if(rewriter: &mut Rewriter<'_>, condition: Id, statement: Node) {
    for node in [Node::statement(Op::If, &[condition]), statement, Node::statement(Op::End, &[])] {
        rewriter.push(node);
    }
}

/// A word of work-group memory that is set once any work-item of the group has had a fault.
struct Flag {
    address: Id,
    /// The store that clears it.
    clear: Id,
}

impl Flag {
    fn declare(rewriter: &mut Rewriter<'_>) -> Self {
        let number = rewriter.new.memories.len() as u32;
        rewriter.new.memories.push(Memory {
            name: "any_fault",
            element: Type::Scalar(Kind::Bool),
            storage: Storage::Local { shapes: Vec::new() },
            sharing: Sharing::Published,
        });
        let memory = rewriter.push(Node::statement(Op::Memory, &[number]));
        let zero = rewriter.push(Node::literal(Kind::Bool, 0));
        let address = rewriter.push(Node::statement(Op::Element, &[memory, zero]));
        let clear = rewriter.push(Node::statement(Op::Store, &[address, zero]));
        rewriter.push(Node::statement(Op::Barrier, &[0]));
        Self { address, clear }
    }

    /// Whether `faulted` holds for any work-item.
    fn vote(&self, rewriter: &mut Rewriter<'_>, faulted: Id) -> Id {
        only_if(rewriter, faulted, Node::statement(Op::Store, &[self.address, faulted]));
        rewriter.push(Node::statement(Op::Barrier, &[0]));
        let any = rewriter.push(Node::statement(Op::Load, &[self.address]));
        rewriter.push(Node::statement(Op::Barrier, &[0]));
        any
    }

    /// Takes the flag out again if there was no vote.
    fn finish(&self, kernel: Kernel) -> Kernel {
        let vote = Node::statement(Op::Load, &[self.address]);
        match kernel.nodes.contains(&vote) {
            true => kernel,
            false => kernel.select(self.clear + 2..kernel.ids().end),
        }
    }
}
