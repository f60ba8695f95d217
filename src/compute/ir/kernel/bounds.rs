//! Decides comparisons, from the intervals of values and the facts that hold where they are made.
//!
//! A failed `Check` does not stop a work-item, so it teaches nothing. Facts come from branches,
//! from loop counters, and from what operations such as `%` and `min` mean.

use super::{
    builder::Builder,
    linear::{Atom, Interval, Linear},
};
use crate::compute::ir::{Id, Kind, Node, Op};

/// How many facts one proof may try.
const PROOF_STEPS: usize = 48;

impl Builder<'_> {
    pub fn interval_of(&self, atom: Atom) -> Interval {
        let kind = self.kind(atom.node);
        let whole = || Interval::of(if atom.signed { kind.signed() } else { kind.unsigned() });
        self.intervals.get(&atom).copied().unwrap_or_else(whole)
    }

    pub fn bounds(&self, sum: &Linear) -> Interval {
        Interval { min: self.lower_bound(sum), max: -self.lower_bound(&-sum.clone()) }
    }

    pub fn lower_bound(&self, sum: &Linear) -> i128 {
        self.least(sum.clone(), &mut { PROOF_STEPS })
    }

    /// Removes the latest atom, by its interval or by a fact about it, and takes the best result.
    fn least(&self, sum: Linear, steps: &mut usize) -> i128 {
        let mut rest = sum.clone();
        let Some((atom, factor)) = rest.terms.pop() else { return sum.constant };
        let Interval { min, max } = self.interval_of(atom);
        let mut best = i128::MIN;
        let facts =
            self.blocks.iter().rev().filter_map(|block| block.facts.get(&(atom, factor > 0)));
        for fact in facts.flat_map(|facts| facts.iter().rev()) {
            if *steps == 0 || !sum.is_small() {
                break;
            }
            *steps -= 1;
            let weight = fact.terms.last().expect("facts have atoms").1.abs();
            // `sum * weight` is this plus a multiple of the fact, which is not negative.
            let reduced = sum.clone() * weight - fact.clone() * factor.abs();
            best = best.max(-(-self.least(reduced, steps)).div_euclid(weight));
        }
        best.max(self.least(rest, steps) + factor * if factor > 0 { min } else { max })
    }

    /// Notes that `sum` is not negative, from here to the end of the block.
    pub fn add_fact(&mut self, sum: Linear) {
        if let Some(&(atom, factor)) = sum.terms.last().filter(|_| sum.is_small()) {
            self.block().facts.entry((atom, factor > 0)).or_default().push(sum);
        }
    }

    /// The exact value of an integer, read as the type `kind`.
    pub fn exact(&self, id: Id, kind: Kind) -> Linear {
        let linear = &self.info[id as usize].linear;
        match self.node(id).literal_bits() {
            Some(bits) => kind.integer(bits).into(),
            None if self.bounds(linear).fits(kind) => linear.clone(),
            None => Atom { node: id, signed: kind.is_signed() }.into(),
        }
    }

    pub fn own_value(&self, id: Id) -> Linear {
        self.exact(id, self.kind(id))
    }

    /// Whether `0 <= a < b` is certain.
    pub fn is_below(&self, a: Id, b: Id) -> bool {
        let (a, b) = (self.own_value(a), self.own_value(b));
        self.lower_bound(&a) >= 0 && self.lower_bound(&(b - a - 1)) >= 0
    }

    /// For a comparison of integers, sums such that it holds if and only if none is negative.
    pub fn requirements(&self, node: &Node) -> Option<Vec<Linear>> {
        let [a, b, _] = node.args;
        if !matches!(node.op, Op::Less | Op::InBounds | Op::LessOrEqual | Op::Equal)
            || !self.kind(a).is_integer()
        {
            return None;
        }
        let (kind, right) = (self.kind(a), self.own_value(b));
        let strictness = i128::from(matches!(node.op, Op::Less | Op::InBounds));
        // An unsigned value that has wrapped below zero is larger than any length.
        let may_wrap = &self.info[a as usize].linear;
        if !kind.is_signed() && node.op != Op::Equal {
            let bounds = self.bounds(may_wrap);
            if bounds.min < 0
                && bounds.fits(kind.signed())
                && self.bounds(&right).fits(kind.signed())
            {
                return Some(vec![may_wrap.clone(), right - may_wrap.clone() - strictness]);
            }
        }
        let gap = right - self.own_value(a);
        Some(if node.op == Op::Equal { vec![gap.clone(), -gap] } else { vec![gap - strictness] })
    }

    pub fn decide(&self, id: Id, depth: usize) -> Option<bool> {
        let node = self.node(id);
        if let Some(bits) = node.literal_bits() {
            return Some(bits != 0);
        }
        if let Some(&known) = self.blocks.iter().find_map(|block| block.conditions.get(&id)) {
            return Some(known);
        }
        let operand = |position: usize| self.decide(node.args[position], depth.checked_sub(1)?);
        match node.op {
            Op::Not => operand(0).map(|truth| !truth),
            Op::And | Op::Or => {
                let decisive = Some(node.op == Op::Or);
                let (a, b) = (operand(0), operand(1));
                if a == decisive || b == decisive { decisive } else { a.and(b) }
            }
            _ => self.decide_node(&node),
        }
    }

    pub fn decide_node(&self, node: &Node) -> Option<bool> {
        let requirements = self.requirements(node)?;
        let bounds = Vec::from_iter(requirements.iter().map(|sum| self.bounds(sum)));
        if bounds.iter().any(|sum| sum.max < 0) {
            return Some(false);
        }
        bounds.iter().all(|sum| sum.min >= 0).then_some(true)
    }

    /// Notes the outcome of a condition, from here to the end of the block.
    pub fn learn(&mut self, condition: Id, truth: bool) {
        let node = self.node(condition);
        if self.block().conditions.insert(condition, truth).is_some() {
            return;
        }
        match (node.op, truth) {
            (Op::Not, _) => self.learn(node.args[0], !truth),
            (Op::And, true) | (Op::Or, false) => {
                node.operands().for_each(|id| self.learn(id, truth))
            }
            (_, true) => {
                self.requirements(&node).into_iter().flatten().for_each(|sum| self.add_fact(sum))
            }
            (_, false) => {
                // Some requirement fails. If only one can, it is that one.
                let mut open = self.requirements(&node).unwrap_or_default();
                open.retain(|sum| self.lower_bound(sum) < 0);
                if let [only] = &open[..] {
                    self.add_fact(-only.clone() - 1);
                }
            }
        }
    }

    pub fn is_true(&self, condition: Id) -> bool {
        self.node(condition) == Node::literal(Kind::Bool, 1)
    }
}
