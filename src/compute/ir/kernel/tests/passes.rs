//! What each pass must remove, keep and refuse.

use super::{
    draft::{Array, Draft, GROUP},
    interpreter::{Launch, run},
};
use crate::compute::ir::{Id, Kernel, Kind, LoopKind, Op, Sharing};

/// `write` gets an input and the global id, and gives the value to store.
fn finished(write: impl FnOnce(&mut Draft, Array, Id) -> Id) -> Result<Kernel, u32> {
    let mut draft = Draft::default();
    let [output, input] = [Sharing::Owned, Sharing::ReadOnly].map(|how| draft.buffer(how, 30));
    let id = draft.op(Op::GlobalId, Kind::U64, &[0, 30]);
    let value = write(&mut draft, input, id);
    draft.store(output, id, value);
    draft.0.finish()
}

fn count(op: Op, write: impl FnOnce(&mut Draft, Array, Id) -> Id) -> usize {
    finished(write).unwrap().nodes.iter().filter(|node| node.op == op).count()
}

#[test]
fn a_branch_removes_only_the_checks_that_it_proves() {
    for (offset, checks) in [(0, 0), (1, 1), (u64::MAX, 1)] {
        let found = count(Op::Check, |draft, input, id| {
            let inside = draft.add(Op::Less, &[id, input.len]);
            draft.add(Op::If, &[inside]);
            let index = draft.apply_to(Op::Add, id, offset);
            draft.checked(input, index);
            draft.end();
            id
        });
        assert_eq!(found, checks, "at an offset of {offset}");
    }
}

#[test]
fn a_choice_is_bounded_by_its_condition() {
    for (least, checks) in [(1, 0), (0, 1)] {
        let found = count(Op::Check, |draft, input, id| {
            let index = draft.apply_to(Op::Rem, id, 16);
            let (least, len) = (draft.size(least), draft.size(16));
            let has_earlier = draft.add(Op::LessOrEqual, &[least, index]);
            let earlier = draft.apply_to(Op::Sub, index, 1);
            let chosen = draft.op(Op::Select, Kind::U64, &[has_earlier, earlier, index]);
            let is_long = draft.add(Op::LessOrEqual, &[len, input.len]);
            draft.add(Op::If, &[is_long]);
            draft.checked(input, chosen);
            draft.end();
            id
        });
        assert_eq!(found, checks, "from {least} on");
    }
}

#[test]
fn a_check_leaves_a_loop_that_runs_to_its_end() {
    for breaks in [false, true] {
        let kernel = finished(|draft, input, id| {
            let zero = draft.size(0);
            let counter = draft.count(zero, id, LoopKind::User);
            let element = draft.checked(input, counter);
            if breaks {
                let found = draft.add(Op::Equal, &[element, id]);
                draft.jump_if(found, Op::Break, counter);
            }
            draft.end();
            id
        });
        let nodes = kernel.unwrap().nodes;
        let position = |op| nodes.iter().position(|node| node.op == op).unwrap();
        assert_eq!(position(Op::Check) > position(Op::Loop), breaks);
    }
}

#[test]
fn a_fault_ends_a_search() {
    let kernel = finished(|draft, input, id| {
        let (index, search) = (draft.op(Op::Variable, Kind::U64, &[id]), draft.endless());
        let old = draft.op(Op::Snapshot, Kind::U64, &[index]);
        let (element, new) = (draft.checked(input, old), draft.apply_to(Op::Add, old, 1));
        draft.add(Op::Assign, &[index, new]);
        let found = draft.add(Op::Equal, &[element, input.len]);
        draft.barrier();
        draft.jump_if(found, Op::Break, search);
        draft.end();
        id
    });
    assert!(kernel.is_err(), "the barrier is in a loop that work-items leave one by one");

    let kernel = finished(|draft, input, id| {
        draft.endless();
        draft.checked(input, id);
        draft.barrier();
        draft.end();
        id
    });
    let only_the_last_faults = Launch { arguments: vec![GROUP, GROUP - 1], first: 0, items: GROUP };
    assert!(run(&kernel.unwrap(), &only_the_last_faults, 1000).unwrap().faulted);
}

#[test]
fn only_barriers_that_order_something_stay() {
    for (reuses, barriers) in [(false, 2), (true, 3)] {
        let found = count(Op::Barrier, |draft, _, id| {
            let first = draft.tile();
            let second = if reuses { first } else { draft.tile() };
            [first, second].into_iter().fold(id, |value, tile| {
                draft.share(tile, value);
                let index = draft.size(1);
                draft.checked(tile, index)
            })
        });
        assert_eq!(found, barriers);
    }
}

#[test]
fn a_barrier_needs_uniform_control() {
    for (varies, through_variable) in [(false, false), (false, true), (true, false), (true, true)] {
        let kernel = finished(|draft, input, id| {
            let subject = if varies { id } else { draft.argument(Kind::U64, None) };
            let mut condition = draft.add(Op::Less, &[subject, input.len]);
            if through_variable {
                let variable = draft.op(Op::Variable, Kind::U64, &[]);
                draft.add(Op::If, &[condition]);
                draft.add(Op::Assign, &[variable, input.len]);
                draft.end();
                let value = draft.op(Op::Snapshot, Kind::U64, &[variable]);
                condition = draft.add(Op::Less, &[value, input.len]);
            }
            let block = draft.add(Op::Block, &[]);
            draft.jump_if(condition, Op::Break, block);
            draft.barrier();
            draft.end();
            id
        });
        assert_eq!(kernel.is_err(), varies);
    }
}

#[test]
fn small_positions_take_32_bits() {
    for (factor, kind) in [(1, Kind::I32), (3, Kind::U32), (8, Kind::I64)] {
        let kernel = finished(|draft, _, id| {
            let scaled = draft.apply_to(Op::Mul, id, factor);
            draft.apply_to(Op::Add, scaled, 1)
        });
        let sum = kernel.unwrap().nodes.into_iter().find(|node| node.op == Op::PlainAdd);
        assert_eq!(sum.unwrap().kind, kind);
    }
}

/// Each value is used twice, so a pass that followed every use would never end.
#[test]
fn a_long_computation_leaves_a_loop_once() {
    let products = count(Op::PlainMul, |draft, input, id| {
        let zero = draft.size(0);
        draft.count(zero, id, LoopKind::User);
        let index = (0..100).fold(id, |value, _| draft.apply(Op::Mul, value, value));
        draft.checked(input, index);
        draft.end();
        id
    });
    assert_eq!(products, 100);
}

#[test]
fn a_signed_product_that_may_wrap_is_not_left_to_c() {
    for kind in [Kind::I32, Kind::I64] {
        let products = count(Op::PlainMul, |draft, _, _| {
            let factor = draft.argument(kind, None);
            draft.apply(Op::Mul, factor, factor)
        });
        assert_eq!(products, 0);
    }
}
