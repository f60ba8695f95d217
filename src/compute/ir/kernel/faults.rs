//! Makes a fault end the loops that could otherwise go on for ever.
//!
//! A failed read gives zeros, and `while a[i] != key` may never meet anything else. The zeros can also
//! reach other work-items and later kernels, so an endless loop looks for a fault even if its own
//! kernel has no check.

use super::{Kernel, Memory, Sharing, Storage, rewrite::Rewriter, uniformity};
use crate::compute::ir::{Id, Kind, Node, Op, Type};

/// Replaces each `LeaveOnFault`. A group leaves a loop as one if there are barriers in it, and with
/// `together` wherever it runs the loop as one.
pub(super) fn end_loops(kernel: &Kernel, together: bool) -> Result<Kernel, u32> {
    let (variance, ends) = (uniformity::analyse(kernel)?, kernel.block_ends());
    let first_check = kernel.ids().find(|&id| kernel.node(id).op == Op::Check);
    let mut rewriter = Rewriter::new(kernel);
    let flag = Flag::declare(&mut rewriter);
    let mut outermost_end = 0;
    for (id, node) in kernel.ids().zip(&kernel.nodes) {
        if node.op == Op::Loop && id >= outermost_end {
            outermost_end = ends[id as usize];
        }
        if node.op != Op::LeaveOnFault {
            rewriter.copy(id);
            continue;
        }
        let target = node.args[0];
        let can_last =
            kernel.node(target).arg(0).is_none() || kernel.node(target).kind.bytes() == 8;
        if !can_last && first_check.is_none_or(|check| check > outermost_end) {
            continue;
        }
        let body = &kernel.nodes[target as usize..ends[target as usize] as usize];
        let mut faulted = rewriter.push(Node::statement(Op::Faulted, &[]));
        if body.iter().any(|node| node.op.is_collective())
            || (together && variance[id as usize].is_empty())
        {
            faulted = flag.vote(&mut rewriter, faulted);
        }
        let target = rewriter.moved(target);
        only_if(&mut rewriter, faulted, Node::statement(Op::Break, &[target]));
    }
    Ok(flag.finish(rewriter.new))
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
