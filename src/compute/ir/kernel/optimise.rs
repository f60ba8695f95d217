//! Copies a kernel through the [`Builder`], following its control flow.

use std::{collections::HashMap, ops::Range};

use super::{
    Kernel,
    builder::{Builder, Counted, Info},
    linear::{Atom, Interval},
    variables::Variables,
};
use crate::compute::ir::{Id, Kind, LoopKind, Node, Op};

/// A loop with at most this many iterations can run whatever has happened.
const TINY_LOOP: i128 = 1 << 8;
/// One with at most this many need not be cut short once it has begun.
const SHORT_LOOP: i128 = 1 << 16;
/// Nor need one that runs to its end anyway, if an array could be that long.
const FINITE_LOOP: i128 = 1 << 31;

/// The new kernel, and what is known of each of its nodes. With `hoist`, checks may move out of
/// loops.
pub(super) fn optimise(source: &Kernel, hoist: bool) -> (Kernel, Vec<Info>) {
    let mut pass = Optimiser {
        source,
        ends: source.block_ends(),
        hoist,
        builder: Builder::new(source),
        moved: vec![Node::UNUSED; source.nodes.len()],
        current: Variables::default(),
        labels: HashMap::new(),
    };
    for id in source.ids().filter(|&id| source.node(id).belongs_to_kernel()) {
        let new = pass.builder.value(source.node(id));
        pass.define(id, new);
    }
    pass.run(source.ids());
    let Optimiser { mut builder, labels, .. } = pass;
    let order = builder.close().statements;
    let info = order.iter().map(|&id| builder.info[id as usize].clone()).collect();
    let preconditions = source.preconditions.as_ref().map(|_| builder.preconditions);
    (Kernel { nodes: builder.nodes, labels, preconditions, ..source.clone() }.select(order), info)
}

struct Optimiser<'a> {
    source: &'a Kernel,
    ends: Vec<Id>,
    hoist: bool,
    builder: Builder<'a>,
    /// The new node for each of the source's.
    moved: Vec<Id>,
    /// The values that the source's variables are known to hold.
    current: Variables,
    labels: HashMap<Id, &'static str>,
}

impl Optimiser<'_> {
    /// Copies whole statements, and tells whether they end in a jump.
    fn run(&mut self, Range { start: mut id, end }: Range<Id>) -> bool {
        while id < end {
            let old = self.source.node(id);
            let node = old.map_operands(|operand| self.moved[operand as usize]);
            if old.op.is_jump() {
                self.builder.append(node);
                return true;
            }
            let jumps = match old.op {
                Op::If => self.branch(id, node.args[0]),
                Op::Block => self.block(id),
                Op::Loop => self.repeat(id, node),
                _ => self.statement(id, old, node),
            };
            if jumps {
                return true;
            }
            id = 1 + if old.op.opens_block() { self.ends[id as usize] } else { id };
        }
        false
    }

    fn define(&mut self, old: Id, new: Id) {
        self.moved[old as usize] = new;
        if let Some(label) = self.source.labels.get(&old) {
            self.labels.entry(new).or_insert(label);
        }
    }

    fn statement(&mut self, id: Id, old: Node, node: Node) -> bool {
        let builder = &mut self.builder;
        let new = match old.op {
            _ if old.belongs_to_kernel() || old.op == Op::RequireUniform => return false,
            Op::Check => {
                builder.check(node);
                return false;
            }
            Op::Variable => {
                self.current.set(id, node.args[0]);
                builder.append(node)
            }
            Op::Assign => {
                self.current.set(old.args[0], node.args[1]);
                builder.append(node)
            }
            Op::Snapshot => {
                let value = self.current.get(old.args[0]).unwrap_or_else(|| builder.append(node));
                self.current.set(old.args[0], value);
                value
            }
            _ => builder.value(node),
        };
        self.define(id, new);
        false
    }

    fn inside(&self, block: Id) -> Range<Id> {
        block + 1..self.ends[block as usize]
    }

    fn nodes_inside(&self, block: Id) -> impl Iterator<Item = Node> {
        self.inside(block).map(|id| self.source.node(id))
    }

    fn forget_assigned_in(&mut self, block: Id) {
        let nodes = self.inside(block).map(|id| self.source.node(id));
        nodes
            .filter(|node| node.op == Op::Assign)
            .for_each(|node| self.current.forget(node.args[0]));
    }

    /// Like [`run`](Self::run), for statements whose values cannot be used afterwards.
    fn run_scoped(&mut self, statements: Range<Id>) -> bool {
        let mark = self.current.mark();
        let jumps = self.run(statements);
        self.current.go_back_to(mark);
        jumps
    }

    fn open(&mut self) {
        self.builder.blocks.push(Default::default());
    }

    /// Closes the innermost block, and puts its statements and `last` into the one around it.
    fn close(&mut self, last: Op) {
        self.builder.append(Node::statement(last, &[]));
        let statements = self.builder.close().statements;
        self.builder.block().statements.extend(statements);
    }

    fn branch(&mut self, id: Id, condition: Id) -> bool {
        let Range { start, end } = self.inside(id);
        let mut middle = start;
        while middle < end && self.source.node(middle).op != Op::Else {
            let opens = self.source.node(middle).op.opens_block();
            middle = 1 + if opens { self.ends[middle as usize] } else { middle };
        }
        let arms = [(true, start..middle, Op::Else), (false, end.min(middle + 1)..end, Op::End)];
        if let Some(truth) = self.builder.decide(condition, 4) {
            return self.run(arms[usize::from(!truth)].1.clone());
        }
        let opener = Node::statement(Op::If, &[condition]);
        // The arms join the outer block only afterwards, as they may add to it what they hoist.
        let [(then, then_jumps), (otherwise, else_jumps)] = arms.map(|(truth, arm, last)| {
            self.open();
            self.builder.learn(condition, truth);
            let jumps = self.run_scoped(arm);
            self.builder.append(Node::statement(last, &[]));
            (self.builder.close().statements, jumps)
        });
        self.builder.append(opener);
        self.builder.block().statements.extend(then.into_iter().chain(otherwise));
        self.forget_assigned_in(id);
        if then_jumps != else_jumps {
            self.builder.learn(condition, else_jumps);
        }
        then_jumps && else_jumps
    }

    fn block(&mut self, id: Id) -> bool {
        if !self.nodes_inside(id).any(|node| node.op == Op::Break && node.args[0] == id) {
            return self.run(self.inside(id));
        }
        self.open();
        self.moved[id as usize] = self.builder.append(Node::statement(Op::Block, &[]));
        self.run_scoped(self.inside(id));
        self.close(Op::End);
        self.forget_assigned_in(id);
        false
    }

    fn repeat(&mut self, id: Id, node: Node) -> bool {
        let [end, start, _] = node.args;
        if node.arg(0).is_none() {
            self.open();
            self.moved[id as usize] = self.builder.append(node);
            self.loop_body(id, self.moved[id as usize]);
            self.close(Op::End);
        } else if node.is_loop(LoopKind::WorkItems) && !self.has_work_item_loop(id) {
            self.row(id, node);
        } else if self.builder.decide_node(&Node::statement(Op::Less, &[start, end])) != Some(false)
        {
            let counter = self.open_counted(id, node);
            self.define(id, counter);
            self.loop_body(id, counter);
            self.close_counted(id, counter);
        }
        false
    }

    fn has_work_item_loop(&self, block: Id) -> bool {
        self.nodes_inside(block).any(|node| node.is_loop(LoopKind::WorkItems))
    }

    fn runs_to_its_end(&self, id: Id) -> bool {
        !self.nodes_inside(id).any(|node| node.op.is_jump() && node.args[0] <= id)
    }

    fn loop_body(&mut self, id: Id, new: Id) {
        self.forget_assigned_in(id);
        if self.source.node(id).is_loop(LoopKind::User) {
            self.builder.append(Node::statement(Op::LeaveOnFault, &[new]));
        }
        self.run_scoped(self.inside(id));
    }

    fn open_counted(&mut self, id: Id, node: Node) -> Id {
        let [end, start, _] = node.args;
        let (first, last) = (self.builder.own_value(start), self.builder.own_value(end) - 1);
        let interval =
            Interval { min: self.builder.lower_bound(&first), max: self.builder.bounds(&last).max };
        let may_hoist = self.hoist
            && !node.is_loop(LoopKind::WorkItems)
            && self.runs_to_its_end(id)
            && !self.nodes_inside(id).any(|node| node.op.is_collective());
        self.open();
        let builder = &mut self.builder;
        let counter = builder.append(node);
        let atom = Atom { node: counter, signed: node.kind.is_signed() };
        builder.intervals.insert(atom, interval);
        builder.info[counter as usize].interval = Some(interval);
        builder.add_fact(-first.clone() + atom);
        builder.add_fact(last.clone() - atom);
        builder.block().counted = Some(Counted {
            counter,
            first,
            last,
            assumptions: None,
            may_hoist,
            hoisted: Vec::new(),
            bounded_by_array: false,
        });
        counter
    }

    fn close_counted(&mut self, id: Id, counter: Id) {
        let depth = self.builder.blocks.len() - 1;
        let counted = self.builder.block().counted.take().expect("the loop is open");
        let (iterations, is_guarded) = self.builder.at_depth(depth - 1, |outer| {
            // After a failed check the loop does not run at all. It keeps its bounds, so that it
            // can still be unrolled.
            let always = outer.literal(Kind::Bool, 1);
            let both = |all, passed| outer.op(Op::And, Kind::Bool, &[all, passed]);
            let passed = counted.hoisted.into_iter().fold(always, both);
            if passed != always {
                outer.append(Node::statement(Op::If, &[passed]));
            }
            (outer.bounds(&(counted.last - counted.first)).max, passed != always)
        });
        let may_finish =
            iterations < SHORT_LOOP || (iterations < FINITE_LOOP && self.runs_to_its_end(id));
        let marker = Node::statement(Op::LeaveOnFault, &[counter]);
        let Builder { blocks, nodes, .. } = &mut self.builder;
        let statements = &mut blocks[depth].statements;
        match statements.iter().position(|&statement| nodes[statement as usize] == marker) {
            Some(at) if counted.bounded_by_array || iterations < TINY_LOOP => {
                _ = statements.remove(at)
            }
            Some(at) if may_finish => nodes[statements[at] as usize].op = Op::SkipOnFault,
            _ => {}
        }
        self.close(Op::End);
        if is_guarded {
            self.builder.append(Node::statement(Op::End, &[]));
        }
    }

    /// Copies the loop over a row twice: see [`loops`](super::loops).
    fn row(&mut self, id: Id, node: Node) {
        let ([end, start, _], depth) = (node.args, self.builder.blocks.len() - 1);
        let fast = self.open_counted(id, node);
        self.builder.block().counted.as_mut().expect("just opened").assumptions = Some(Vec::new());
        self.define(id, fast);
        self.loop_body(id, fast);
        let assumed = self.builder.block().counted.take().and_then(|counted| counted.assumptions);
        let assumed = assumed.unwrap_or_default();
        if assumed.is_empty() {
            return self.close(Op::End);
        }
        let [low, high] =
            self.builder.at_depth(depth, |outer| outer.where_assumed(fast, [start, end], &assumed));
        self.builder.nodes[fast as usize].args[..2].copy_from_slice(&[high, low]);
        self.close(Op::End);

        let skipped = self.builder.op(Op::Sub, Kind::U64, &[high, low]);
        let rest_end = self.builder.op(Op::Sub, Kind::U64, &[end, skipped]);
        let slow = self.open_counted(id, Node { args: [rest_end, start, node.args[2]], ..node });
        let builder = &mut self.builder;
        let is_before = builder.op(Op::Less, Kind::Bool, &[slow, low]);
        let beyond = builder.op(Op::Add, Kind::U64, &[slow, skipped]);
        let position = builder.op(Op::Select, Kind::U64, &[is_before, slow, beyond]);
        let position = builder.op(Op::Bounded, Kind::U64, &[position, end]);
        self.define(id, position);
        self.loop_body(id, slow);
        self.close(Op::End);
    }
}
