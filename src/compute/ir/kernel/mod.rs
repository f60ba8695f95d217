//! A whole kernel, and the passes that take it from what the user wrote to what is printed.
//!
//! Its nodes are one list, in which `Loop`, `If` and `Block` open blocks and `End` closes them. A
//! value can be used until its block ends; only variables and memory carry anything further.

mod barriers;
mod bounds;
mod builder;
mod faults;
mod formula;
mod linear;
mod loops;
mod narrow;
mod optimise;
mod preconditions;
mod ranges;
mod reciprocals;
mod rewrite;
#[cfg(test)]
mod tests;
mod uniformity;
mod variables;

use std::collections::HashMap;

pub(crate) use self::{
    formula::Formula, preconditions::Precondition, reciprocals::reciprocal_word,
    uniformity::Variance,
};
use super::{
    kind::Kind,
    node::{Id, Node, Op},
    types::Type,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    pub nodes: Vec<Node>,
    /// The user's names for values.
    pub labels: HashMap<Id, &'static str>,
    pub memories: Vec<Memory>,
    /// How many words of plain values it takes.
    pub argument_words: usize,
    /// The divisors whose reciprocals are the last of those words.
    pub divisors: Vec<(Kind, Formula)>,
    /// The size of its groups, if it relies on that.
    pub group: Option<[usize; 3]>,
    /// What the host must check before each launch. With `None`, nothing may be left to it.
    pub preconditions: Option<Vec<Precondition>>,
}

/// An array that a kernel uses.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub name: &'static str,
    pub element: Type,
    pub storage: Storage,
    pub sharing: Sharing,
}

#[derive(Clone, Debug)]
pub(crate) enum Storage {
    /// A buffer, and the argument word that has the offset of its first element in bytes. For a
    /// closure's table, it is the word that has its length.
    Global { start: u32 },
    /// An image with this many axes.
    Image { axes: usize },
    /// Work-group memory, with room for the largest of these shapes.
    Local { shapes: Vec<Vec<Formula>> },
    /// `zeroed` is for an array that may be read without having been written.
    Private { len: usize, zeroed: bool },
    /// A table, as the bits of each number in it.
    Constant { len: usize, words: Vec<u64> },
}

/// Who may write a memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    ReadOnly,
    /// Each element belongs to one work-item.
    Owned,
    /// Written between two barriers, and otherwise only read.
    Published,
    /// Any work-item may write any element at any time.
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOp {
    Add,
    Sub,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    /// Its operand is a `Pack` of the expected value and the new one.
    CompareExchange,
}

impl Memory {
    /// The number of elements of work-group memory, if `arguments` has all that it depends on.
    pub(crate) fn local_len(&self, arguments: &[u64]) -> Option<u64> {
        let Storage::Local { shapes } = &self.storage else { return None };
        // An empty axis counts as 1, so that no other axis is longer than the result.
        let len = |shape: &Vec<Formula>| {
            shape
                .iter()
                .try_fold(1u64, |len, axis| Some(len.saturating_mul(axis.value(arguments)?.max(1))))
        };
        shapes.iter().try_fold(1, |most, shape| Some(len(shape)?.max(most)))
    }
}

impl Kernel {
    /// Checks the kernel, and makes it ready to print. An error is the site of an operation that
    /// the work-items of a group may not all reach.
    pub(crate) fn finish(&self) -> Result<Self, u32> {
        uniformity::analyse(self)?;
        // If work-items leave a loop on their own after a fault, they may then disagree about a
        // later barrier. Only the finished kernel can tell, and then they must all leave together.
        let attempt = |together: bool| {
            let (optimised, info) = optimise::optimise(self, !together);
            let kernel = narrow::narrow(&optimised, &info).without_dead_code();
            let kernel = barriers::remove_idle(&faults::end_loops(&kernel, together)?);
            uniformity::analyse(&kernel).map(|_| kernel)
        };
        attempt(false).or_else(|_| attempt(true))
    }

    pub(crate) fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    pub(crate) fn has(&self, op: Op) -> bool {
        self.nodes.iter().any(|node| node.op == op)
    }

    pub(crate) fn uses_f64(&self) -> bool {
        self.nodes.iter().any(|node| node.kind == Kind::F64)
            || self.memories.iter().any(|memory| memory.element.contains(Kind::F64))
    }

    /// The count of a loop whose bounds are literals, if it runs at all.
    pub(crate) fn iterations(&self, id: Id) -> Option<usize> {
        let node = Some(self.node(id)).filter(|node| node.op == Op::Loop)?;
        let bound = |arg| Some(node.kind.integer(self.node(node.arg(arg)?).literal_bits()?));
        usize::try_from(bound(0)? - bound(1)?).ok().filter(|&count| count > 0)
    }

    /// The number of the memory that an address lies in.
    pub(crate) fn memory_of(&self, address: Id) -> usize {
        root_memory(&self.nodes, address)
    }

    /// For each node that opens a block, the position of its `End`.
    pub(crate) fn block_ends(&self) -> Vec<Id> {
        let (mut ends, mut open) = (vec![Node::UNUSED; self.nodes.len()], Vec::new());
        for (id, node) in self.nodes.iter().enumerate() {
            if node.op.opens_block() {
                open.push(id);
            } else if node.op == Op::End {
                ends[open.pop().expect("blocks are whole")] = id as Id;
            }
        }
        ends
    }
}

fn root_memory(nodes: &[Node], mut address: Id) -> usize {
    while nodes[address as usize].op != Op::Memory {
        address = nodes[address as usize].args[0];
    }
    nodes[address as usize].args[0] as usize
}
