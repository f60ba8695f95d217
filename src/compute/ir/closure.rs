//! A closure in ordinary syntax, as a function that a graph can call.
//!
//! It is a [`Kernel`] without work-items: its argument words are the numbers that it is given, its
//! buffers are tables, and it ends with a `Return` for each number of its result.

use std::mem;

use super::{
    graph::Callee,
    kernel::{Kernel, Storage},
    kind::Kind,
    node::{Id, Node, Op},
    print::unrolled,
};

#[derive(Debug)]
pub(crate) struct Closure {
    pub kernel: Kernel,
    /// The parameters of its function. If it can fault, the number of its first site follows.
    pub inputs: Vec<Input>,
    pub results: Vec<Kind>,
    /// The Rust line of each site.
    pub lines: Vec<u32>,
    pub first_site: u64,
}

/// Each has the number of an argument word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Word(usize, Kind),
    /// The table that has this word for its length.
    Table(usize),
}

impl Callee {
    /// `kernel` has been through its passes.
    pub(crate) fn new(kernel: Kernel, lines: Vec<u32>, first_site: u64) -> Self {
        let mut inputs = Vec::new();
        for &Node { op, kind, args: [number, ..] } in &kernel.nodes {
            let input = match op {
                Op::Argument => Input::Word(number as usize, kind),
                Op::Memory => match kernel.memories[number as usize].storage {
                    Storage::Global { start } => Input::Table(start as usize),
                    _ => continue,
                },
                _ => continue,
            };
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        let returns = kernel.nodes.iter().filter(|node| node.op == Op::Return);
        let results = returns.map(|node| kernel.node(node.args[0]).kind).collect();
        let (cost, turns) = cost_and_turns(&kernel);
        // Each copy of its code may get its own arrays.
        let arrays = kernel.memories.iter().map(|memory| match memory.storage {
            Storage::Private { len, .. } => len * memory.element.size(),
            _ => 0,
        });
        Self {
            nodes: kernel.nodes.clone(),
            cost: cost + arrays.sum::<usize>(),
            turns,
            uses_f64: kernel.uses_f64(),
            can_fault: kernel.needs_fault_record(),
            closure: Closure { kernel, inputs, results, lines, first_site },
        }
    }
}

fn cost_and_turns(kernel: &Kernel) -> (usize, u64) {
    let unrolled = unrolled(kernel);
    // The totals so far, and for each open block the totals before it.
    let (mut totals, mut open) = ((0usize, 0u64), Vec::<(Id, (usize, u64))>::new());
    for (id, node) in (0..).zip(&kernel.nodes) {
        let (cost, turns) = match node.op {
            op if op.opens_block() => {
                open.push((id, mem::replace(&mut totals, (0, (op == Op::Loop).into()))));
                continue;
            }
            Op::End => {
                let (opener, before) = open.pop().expect("blocks are whole");
                let (cost, turns) = mem::replace(&mut totals, before);
                let at_most =
                    if kernel.node(opener).op == Op::Loop { u32::MAX as usize } else { 1 };
                let count = kernel.iterations(opener).unwrap_or(at_most);
                let cost = match unrolled.contains(&opener) {
                    true => cost * count,
                    false => cost + kernel.node(opener).cost(),
                };
                (cost, turns.saturating_mul(count as u64))
            }
            Op::Argument => continue,
            _ => (node.cost(), node.own_turns()),
        };
        totals = (totals.0 + cost, totals.1.saturating_add(turns));
    }
    totals
}
