//! Leaves out the barriers that order nothing.
//!
//! A barrier is needed if some memory is used both since the barriers before it and until those
//! after it, and written on at least one side.

use std::collections::{HashMap, HashSet};

use super::{Kernel, Sharing};
use crate::compute::ir::{Id, Op};

/// A barrier stays if more nodes than this lie on one side of it. Beside them it costs nothing.
const LONGEST_SEARCH: usize = 4096;

pub(super) fn remove_idle(kernel: &Kernel) -> Kernel {
    let successors = successors(kernel);
    let mut predecessors = vec![Vec::new(); kernel.nodes.len()];
    for (id, next) in kernel.ids().zip(&successors) {
        next.iter().for_each(|&next| predecessors[next as usize].push(id));
    }
    let mut stands = Vec::from_iter(kernel.nodes.iter().map(|node| node.op == Op::Barrier));
    for id in kernel.ids() {
        if stands[id as usize] {
            let uses = |edges| uses_from(kernel, id, edges, &stands);
            let sides = uses(&predecessors).and_then(|before| Some((before, uses(&successors)?)));
            stands[id as usize] = sides.is_none_or(|(before, after)| {
                before
                    .iter()
                    .any(|(memory, &written)| after.get(memory).is_some_and(|&w| w || written))
            });
        }
    }
    kernel
        .select(kernel.ids().filter(|&id| kernel.node(id).op != Op::Barrier || stands[id as usize]))
}

/// Which of the memories that work-items share are used from `start` to the next barriers that
/// stand, and whether they are written. `None` if those barriers are too far away.
fn uses_from(
    kernel: &Kernel,
    start: Id,
    edges: &[Vec<Id>],
    stands: &[bool],
) -> Option<HashMap<usize, bool>> {
    let (mut uses, mut seen) = (HashMap::new(), HashSet::new());
    let mut pending = edges[start as usize].clone();
    while let Some(id) = pending.pop() {
        if stands[id as usize] || !seen.insert(id) {
            continue;
        }
        if seen.len() > LONGEST_SEARCH {
            return None;
        }
        pending.extend(&edges[id as usize]);
        let node = kernel.node(id);
        if matches!(node.op, Op::Load | Op::Store | Op::Atomic) {
            let memory = kernel.memory_of(node.args[0]);
            if matches!(kernel.memories[memory].sharing, Sharing::Published | Sharing::Atomic) {
                *uses.entry(memory).or_default() |= node.op != Op::Load;
            }
        }
    }
    Some(uses)
}

/// The nodes that can run right after each node.
fn successors(kernel: &Kernel) -> Vec<Vec<Id>> {
    let ends = kernel.block_ends();
    let mut edges = Vec::from_iter(kernel.ids().map(|id| vec![id + 1]));
    let mut open = Vec::new();
    for (id, node) in kernel.ids().zip(&kernel.nodes) {
        let after = |block: Id| ends[block as usize] + 1;
        match node.op {
            Op::Loop | Op::If | Op::Block => {
                open.push(id);
                if node.op != Op::Block {
                    edges[id as usize].push(after(id));
                }
            }
            Op::Else => {
                let branch = *open.last().expect("blocks are whole");
                edges[branch as usize][1] = id + 1;
                edges[id as usize] = vec![after(branch)];
            }
            Op::End => {
                let block = open.pop().expect("blocks are whole");
                if kernel.node(block).op == Op::Loop {
                    edges[id as usize] = vec![block];
                }
            }
            Op::Break => edges[id as usize] = vec![after(node.args[0])],
            Op::Continue => edges[id as usize] = vec![node.args[0]],
            _ => {}
        }
    }
    edges.iter_mut().for_each(|next| next.retain(|&id| id < kernel.ids().end));
    edges
}
