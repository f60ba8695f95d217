//! Takes checks out of loops, in two ways.
//!
//! A check whose index is linear in the counter is made before the loop, for the first and the last
//! iteration. And a CPU's loop over a row of work-items is split: one copy assumes that every
//! comparison goes the way that it does in the middle of the row, so that a compiler can vectorise
//! it, and runs where that is true. Another copy runs the rest.

use std::collections::BTreeMap;

use super::{
    builder::{Builder, Counted},
    linear::{Atom, Interval, Linear},
};
use crate::compute::ir::{Id, Kind, LoopKind, Node, Op};

/// The length that lengths are taken to have when guessing the outcome of a comparison.
const TYPICAL_LEN: i128 = 1 << 20;

impl Builder<'_> {
    /// Whether everything in `sum` can be computed outside the block at `depth`.
    fn is_known_before(&self, sum: &Linear, depth: usize) -> bool {
        sum.terms.iter().all(|(atom, _)| self.info[atom.node as usize].level < depth)
    }

    /// Adds a check, or has the loop around it make the check beforehand.
    pub fn check(&mut self, check: Node) {
        let condition = self.decided(check.args[0]);
        // Only the first fault is reported, so one check of a condition is enough.
        let key = Node::statement(Op::Check, &[condition]);
        let is_repeat = self.blocks.iter().any(|block| block.values.contains_key(&key));
        if self.is_true(condition) || is_repeat {
            return;
        }
        if self.leave_to_host(condition).or_else(|| self.hoist_check(condition, check)).is_none() {
            let id = self.append(check);
            self.block().values.insert(key, id);
        }
    }

    fn hoist_check(&mut self, condition: Id, check: Node) -> Option<()> {
        let Node { op: Op::InBounds, args: [index, len, _], .. } = self.node(condition) else {
            return None;
        };
        let depth = self.blocks.len() - 1;
        let counted = self.block().counted.as_ref().filter(|counted| counted.may_hoist)?;
        let (counter, ends) = (counted.counter, [counted.first.clone(), counted.last.clone()]);
        let index = self.info[index as usize].linear.clone();
        let (slope, rest) = index.split(counter);
        let limit = self.own_value(len);
        // Within these bounds an index that wraps is out of bounds, and cannot come back in.
        let is_monotonic =
            slope == 0 || [Kind::I64, Kind::U64].iter().any(|&kind| self.bounds(&index).fits(kind));
        let is_known = self.is_known_before(&rest, depth) && self.is_known_before(&limit, depth);
        if !(is_known && is_monotonic && self.bounds(&limit).fits(Kind::I64)) {
            return None;
        }
        let mut ends = ends.map(|end| end * slope + rest.clone());
        if slope < 0 {
            ends.reverse();
        }
        let skip_lowest = slope == 0 || self.lower_bound(&index) >= 0;
        let mut passed = Vec::new();
        self.at_depth(depth - 1, |outer| {
            let Node { args: [end, start, _], .. } = outer.node(counter);
            let is_empty = outer.op(Op::LessOrEqual, Kind::Bool, &[end, start]);
            let len = outer.materialise(&limit, Kind::U64);
            for index in &ends[usize::from(skip_lowest)..] {
                let index = outer.materialise(index, Kind::U64);
                let inside = outer.op(Op::InBounds, Kind::Bool, &[index, len]);
                let holds = outer.op(Op::Or, Kind::Bool, &[is_empty, inside]);
                let report = check.arg(1).map(|_| outer.op(Op::Pack, Kind::Bool, &[index, len]));
                outer.check(Node {
                    args: [holds, report.unwrap_or(Node::UNUSED), check.args[2]],
                    ..check
                });
                passed.push(holds);
            }
        });
        let counted = self.block().counted.as_mut()?;
        counted.hoisted.extend(passed);
        counted.bounded_by_array |= slope != 0;
        self.learn(condition, true);
        Some(())
    }

    /// In the fast copy of a row's loop, picks an outcome for a comparison and notes what it needs.
    pub fn assume(&mut self, node: &Node) -> Option<bool> {
        let is_row = |counted: &Counted| counted.assumptions.is_some();
        let depth =
            self.blocks.iter().position(|block| block.counted.as_ref().is_some_and(is_row))?;
        let counter = self.blocks[depth].counted.as_ref()?.counter;
        let requirements = self.requirements(node)?;
        let fails = requirements.iter().find(|sum| self.in_the_middle(sum) < 0);
        let (truth, needed) = match fails {
            Some(sum) if node.op != Op::InBounds => (false, vec![-sum.clone() - 1]),
            _ if node.op == Op::Equal => return None,
            _ => (true, requirements),
        };
        let needed = Vec::from_iter(needed.into_iter().map(|sum| self.for_inner_loops(sum, depth)));
        let is_usable = |sum: &Linear| {
            let magnitude =
                |&(atom, factor): &(_, i128)| self.interval_of(atom).magnitude() * factor.abs();
            sum.is_small()
                && sum.terms.iter().map(magnitude).sum::<i128>() + sum.constant.abs() < 1 << 62
                && self.is_known_before(&sum.split(counter).1, depth)
        };
        // A condition that is the same all along the row does not hinder a vectoriser.
        let matters = node.op == Op::InBounds || needed.iter().any(|sum| sum.split(counter).0 != 0);
        if !matters || !needed.iter().all(is_usable) {
            return None;
        }
        self.blocks[depth].counted.as_mut()?.assumptions.as_mut()?.extend(needed);
        Some(truth)
    }

    /// The least that `sum` is over all iterations of the loops within the block at `depth`.
    fn for_inner_loops(&self, sum: Linear, depth: usize) -> Linear {
        let inner =
            self.blocks[depth + 1..].iter().rev().filter_map(|block| block.counted.as_ref());
        inner.fold(sum, |sum, counted| match sum.split(counted.counter) {
            _ if !sum.is_small() => sum,
            (slope @ 0.., rest) => counted.first.clone() * slope + rest,
            (slope, rest) => counted.last.clone() * slope + rest,
        })
    }

    /// A guess at the value of `sum` for a work-item in the middle of a large range.
    pub fn in_the_middle(&self, sum: &Linear) -> i128 {
        let typical = |&(atom, factor): &(Atom, i128)| {
            let (node, Interval { min, max }) = (self.node(atom.node), self.interval_of(atom));
            factor
                * match node.op {
                    Op::Argument if node.args[2] == 1 => TYPICAL_LEN,
                    Op::Loop if node.is_loop(LoopKind::WorkItems) => TYPICAL_LEN / 2,
                    _ => 1.max(min).min(max),
                }
        };
        sum.constant + sum.terms.iter().map(typical).sum::<i128>()
    }

    /// The part of `start..end` in which the counter makes none of these sums negative.
    pub fn where_assumed(
        &mut self,
        counter: Id,
        [start, end]: [Id; 2],
        sums: &[Linear],
    ) -> [Id; 2] {
        let kind = Kind::I64;
        let [start, end] = [start, end].map(|id| self.op(Op::Cast, kind, &[id]));
        let (mut low, mut high) = (start, end);
        // Of the sums that differ only by a constant, the smallest decides.
        let mut smallest = BTreeMap::new();
        for sum in sums {
            let known = smallest.entry(&sum.terms).or_insert(sum);
            *known = if sum.constant < known.constant { sum } else { known };
        }
        for sum in smallest.into_values() {
            match sum.split(counter) {
                (0, rest) => {
                    let (rest, zero) = (self.materialise(&rest, kind), self.literal(kind, 0));
                    let fails = self.op(Op::Less, Kind::Bool, &[rest, zero]);
                    high = self.op(Op::Select, kind, &[fails, start, high]);
                }
                (slope @ 1.., rest) => {
                    let least = self.quotient(-rest + (slope - 1), slope);
                    low = self.extreme(low, least, true);
                }
                (slope, rest) => {
                    let limit = self.quotient(rest - slope, -slope);
                    high = self.extreme(high, limit, false);
                }
            }
        }
        let low = self.extreme(low, end, false);
        let high = self.extreme(high, low, true);
        [low, high].map(|id| self.op(Op::Cast, Kind::U64, &[id]))
    }

    /// It rounds toward zero, which is right enough: a row has no negative positions.
    fn quotient(&mut self, dividend: Linear, divisor: i128) -> Id {
        let operands = [self.materialise(&dividend, Kind::I64), self.literal(Kind::I64, divisor)];
        self.op(Op::Div, Kind::I64, &operands)
    }

    fn extreme(&mut self, a: Id, b: Id, larger: bool) -> Id {
        let less = self.op(Op::Less, Kind::Bool, &[a, b]);
        self.op(Op::Select, self.kind(a), &if larger { [less, b, a] } else { [less, a, b] })
    }
}
