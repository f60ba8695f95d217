//! Chooses how a kernel is laid out: which values need no variable, and which loops to unroll.

use std::collections::HashSet;

use crate::compute::ir::{Id, Kernel, Kind, LoopKind, Node, Op, Storage};

/// A loop is unrolled if it has at most this many iterations,
const MOST_ITERATIONS: usize = 64;
/// and then has at most this many operations. That keeps private arrays in registers.
const MOST_OPERATIONS: usize = 8192;

/// Whether a node is only ever text within others.
fn is_always_inlined(op: Op) -> bool {
    matches!(
        op,
        Op::Literal | Op::Memory | Op::Element | Op::Member | Op::Pack | Op::Lane | Op::FlatIndex
    )
}

/// Whether the text of an operation mentions each operand once.
fn is_simple(kernel: &Kernel, node: &Node) -> bool {
    match node.op {
        Op::Cast => node.kind.is_float() || !kernel.node(node.args[0]).kind.is_float(),
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Neg | Op::Abs => node.kind.is_float(),
        Op::PlainAdd | Op::PlainSub | Op::PlainMul | Op::PlainDiv | Op::PlainRem => true,
        Op::Less | Op::InBounds | Op::LessOrEqual | Op::Equal | Op::Select | Op::WithVariance => {
            true
        }
        Op::And | Op::Or | Op::Xor | Op::Not | Op::Shr | Op::Snapshot | Op::Load | Op::Faulted => {
            true
        }
        Op::Shl => !node.kind.is_signed(),
        op => op >= Op::Fma,
    }
}

/// The unnamed values that are used once, with nothing happening in between.
pub(super) fn inlined(kernel: &Kernel, opaque: bool) -> HashSet<Id> {
    let mut users = vec![Vec::new(); kernel.nodes.len()];
    let (mut effects, mut effects_before) = (0, Vec::new());
    for (id, node) in kernel.nodes.iter().enumerate() {
        node.operands().for_each(|operand| users[operand as usize].push(id));
        effects_before.push(effects);
        effects += usize::from(!node.op.is_pure() && !node.op.only_reads());
    }
    // The node in whose statement each node is printed, if that is a single one.
    let mut printed_in = Vec::from_iter((0..kernel.nodes.len()).map(Some));
    let mut inlined = HashSet::new();
    for (id, node) in kernel.nodes.iter().enumerate().rev() {
        let host = match users[id][..] {
            [user] => printed_in[user].filter(|_| {
                let user = &kernel.nodes[user];
                let takes_text = [
                    Op::Assign,
                    Op::Variable,
                    Op::If,
                    Op::Store,
                    Op::Element,
                    Op::Pack,
                    Op::Check,
                    Op::FlatIndex,
                ];
                takes_text.contains(&user.op) || is_simple(kernel, user)
            }),
            _ => None,
        };
        // C computes narrow integers as `int`, and only an assignment cuts them down again.
        let keeps_type = node.kind.bytes() >= 4 || node.kind == Kind::Bool;
        let can_move = !opaque
            && keeps_type
            && is_simple(kernel, node)
            && !kernel.labels.contains_key(&(id as Id))
            && host.is_some_and(|host| effects_before[host] == effects_before[id]);
        if is_always_inlined(node.op) || can_move {
            printed_in[id] = host;
            inlined.insert(id as Id);
        }
    }
    inlined
}

pub(crate) fn unrolled(kernel: &Kernel) -> HashSet<Id> {
    let mut unrolled = HashSet::new();
    // The operations so far, and for each open block the operations before it.
    let (mut size, mut open) = (0usize, Vec::new());
    for (id, node) in kernel.nodes.iter().enumerate() {
        if node.op.opens_block() {
            open.push((id as Id, std::mem::take(&mut size)));
        } else if node.op == Op::End {
            let (opener, before) = open.pop().expect("blocks are whole");
            let count = kernel.iterations(opener).filter(|&count| count <= MOST_ITERATIONS);
            let all = count.map(|count| size.saturating_mul(count));
            if let Some(all @ ..=MOST_OPERATIONS) = all {
                unrolled.insert(opener);
                size = all;
            } else if kernel.node(opener).op == Op::Loop {
                // Nothing is gained by unrolling around a loop that stays.
                size = MOST_OPERATIONS + 1;
            }
            size = size.saturating_add(before);
        } else if !is_always_inlined(node.op) {
            let cost = if node.op == Op::Barrier { MOST_OPERATIONS + 1 } else { node.op.cost() };
            size = size.saturating_add(cost);
        }
    }
    unrolled
}

/// Whether the node at `id` opens a loop over work-items that has long routines, and that nothing
/// else keeps from being vectorised.
pub(super) fn loops_around_routines(kernel: &Kernel, id: Id, unrolled: &HashSet<Id>) -> bool {
    if !kernel.node(id).is_loop(LoopKind::WorkItems) {
        return false;
    }
    let inside = || (id + 1..kernel.block_ends()[id as usize]).map(|id| (id, kernel.node(id)));
    inside().any(|(_, node)| node.is_long_routine())
        && inside().all(|(id, node)| node.is_straight(true) || unrolled.contains(&id))
}

/// Whether the node at `id` opens a loop that reads a memory which it also writes. Work-items share
/// only the room for their private arrays.
pub(super) fn updates_memory(kernel: &Kernel, id: Id) -> bool {
    let opener = kernel.node(id);
    if opener.op != Op::Loop {
        return false;
    }
    let mut depth = 0;
    let inside = Vec::from_iter(kernel.nodes[id as usize..].iter().take_while(|node| {
        depth += i32::from(node.op.opens_block()) - i32::from(node.op == Op::End);
        depth > 0
    }));
    let memories = |op| {
        let accesses = inside.iter().filter(|node| node.op == op);
        HashSet::<usize>::from_iter(accesses.map(|node| kernel.memory_of(node.args[0])))
    };
    memories(Op::Load).intersection(&memories(Op::Store)).any(|&number| {
        !opener.is_loop(LoopKind::WorkItems)
            || matches!(kernel.memories[number].storage, Storage::Private { .. })
    })
}

/// Whether a private array has an index that unrolling does not make a constant.
pub(super) fn computes_private_indices(kernel: &Kernel, unrolled: &HashSet<Id>) -> bool {
    let mut is_constant: Vec<bool> = Vec::new();
    (0..).zip(&kernel.nodes).any(|(id, node)| {
        let follows = node.op >= Op::Pack && node.operands().all(|id| is_constant[id as usize]);
        is_constant.push(follows || node.op == Op::Literal || unrolled.contains(&id));
        node.op == Op::Element
            && !is_constant[node.args[1] as usize]
            && matches!(kernel.memories[kernel.memory_of(id)].storage, Storage::Private { .. })
    })
}

/// Whether a check stands in a loop that is not unrolled.
pub(super) fn checks_in_a_loop(kernel: &Kernel, unrolled: &HashSet<Id>) -> bool {
    let (ends, mut looped_until) = (kernel.block_ends(), 0);
    (0..).zip(&kernel.nodes).any(|(id, node)| {
        if node.op == Op::Loop && !unrolled.contains(&id) {
            looped_until = ends[id as usize].max(looped_until);
        }
        node.op == Op::Check && id < looped_until
    })
}
