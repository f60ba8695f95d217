//! What each integer operation tells about its result.

use super::{
    builder::Builder,
    linear::{Atom, Interval, Linear},
};
use crate::compute::ir::{Id, Kind, Node, Op};

/// How far a launch may be rounded up to whole groups.
const LARGEST_GROUP: i128 = 1 << 16;

impl Builder<'_> {
    /// Fills in the `Info` of a new integer node.
    pub fn analyse(&mut self, id: Id) {
        let node = self.node(id);
        if let Some(linear) = self.as_sum(&node).filter(Linear::is_small) {
            self.info[id as usize].linear = linear;
            self.info[id as usize].is_exact = true;
        } else if let Some(interval) = self.of_choices(&node).or_else(|| self.as_interval(&node)) {
            // The result has these bounds as it is read one way or the other, unless it wraps.
            let kinds = [node.kind, node.kind.unsigned(), node.kind.signed()];
            if let Some(kind) = kinds.into_iter().find(|&kind| interval.fits(kind)) {
                let atom = Atom { node: id, signed: kind.is_signed() };
                self.intervals.insert(atom, interval);
                self.info[id as usize].linear = atom.into();
                self.info[id as usize].is_exact = true;
            }
        }
        self.add_relations(id, &node);
        self.info[id as usize].interval = Some(self.bounds(&self.info[id as usize].linear));
    }

    fn congruent(&self, id: Id) -> Linear {
        self.info[id as usize].linear.clone()
    }

    /// The power of two that a shift by a literal amount stands for.
    fn shift_factor(&self, node: &Node) -> Option<i128> {
        let amount = self.node(node.args[1]).literal_bits()?;
        Some(1 << (amount as u32 & (node.kind.bits() - 1)))
    }

    /// The divisor of a division or a right shift, if it is a positive constant.
    fn constant_divisor(&self, node: &Node) -> Option<i128> {
        match node.op {
            Op::Shr => self.shift_factor(node),
            _ => self.own_value(node.args[1]).as_constant().filter(|&divisor| divisor > 0),
        }
    }

    /// Wrapping sums and multiples keep their operands' congruence.
    fn as_sum(&self, node: &Node) -> Option<Linear> {
        let [a, b, _] = node.args;
        let scaled =
            |id, factor: i128| (factor.abs() < 1 << 28).then(|| self.congruent(id) * factor);
        match node.op {
            Op::Literal => Some(node.kind.integer(node.literal_bits()?).into()),
            Op::Add => Some(self.congruent(a) + self.congruent(b)),
            Op::Sub => Some(self.congruent(a) - self.congruent(b)),
            Op::Neg => Some(-self.congruent(a)),
            Op::Shl => scaled(a, self.shift_factor(node)?),
            Op::Mul => match self.congruent(a).as_constant() {
                Some(factor) => scaled(b, factor),
                None => scaled(a, self.congruent(b).as_constant()?),
            },
            Op::WithVariance => Some(self.congruent(a)),
            Op::Bounded => {
                self.bounds(&self.congruent(a)).fits(node.kind).then(|| self.congruent(a))
            }
            Op::Cast if self.kind(a).is_integer() => {
                Some(match self.kind(a).bytes() < node.kind.bytes() {
                    true => self.own_value(a),
                    false => self.congruent(a),
                })
            }
            _ => None,
        }
    }

    /// The bounds of a `Select`. Each choice counts only where it is taken, so that
    /// `if x > 0 { x - 1 } else { x }` is known not to wrap.
    fn of_choices(&mut self, node: &Node) -> Option<Interval> {
        let &Node { op: Op::Select, args: [condition, then, otherwise], .. } = node else {
            return None;
        };
        let [then, otherwise] = [(true, then), (false, otherwise)].map(|(truth, choice)| {
            self.blocks.push(Default::default());
            self.learn(condition, truth);
            let bounds = self.bounds(&self.congruent(choice));
            self.close();
            bounds
        });
        Some(Interval { min: then.min.min(otherwise.min), max: then.max.max(otherwise.max) })
    }

    fn as_interval(&self, node: &Node) -> Option<Interval> {
        let [a, b, _] = node.args;
        let up_to = |max: i128| Some(Interval { min: 0, max });
        let congruent = |id| self.bounds(&self.congruent(id));
        let natural = |id| Some(self.bounds(&self.own_value(id))).filter(|own| own.min >= 0);
        match node.op {
            Op::Argument => up_to(1 << node.arg(1)?),
            Op::GroupId => up_to((1 << b) - 1),
            Op::GlobalId => up_to((1 << b) + LARGEST_GROUP),
            Op::LocalId => up_to(i128::from(b) - 1),
            Op::CountOnes | Op::LeadingZeros => up_to(64),
            Op::Cast if self.kind(a) == Kind::Bool => up_to(1),
            Op::Bounded => up_to(natural(b)?.max - 1),
            Op::Mul => {
                let (a, b) = (congruent(a), congruent(b));
                let corners = [(a.min, b.min), (a.min, b.max), (a.max, b.min), (a.max, b.max)];
                let products = corners.map(|(a, b)| a.saturating_mul(b));
                Some(Interval {
                    min: products.into_iter().min()?,
                    max: products.into_iter().max()?,
                })
            }
            Op::Div | Op::Shr => {
                let dividend = natural(a)?;
                match self.constant_divisor(node) {
                    Some(by) => Some(Interval { min: dividend.min / by, max: dividend.max / by }),
                    None if node.op == Op::Shr || natural(b).is_some() => up_to(dividend.max),
                    None => None,
                }
            }
            // `x % 0` is `x`.
            Op::Rem => match (natural(a)?, natural(b)) {
                (dividend, Some(by)) if by.min > 0 => up_to(dividend.max.min(by.max - 1)),
                (dividend, _) => up_to(dividend.max),
            },
            Op::And => up_to([a, b].into_iter().filter_map(natural).map(|own| own.max).min()?),
            Op::Or | Op::Xor => {
                let largest = natural(a)?.max.max(natural(b)?.max);
                up_to((largest.max(0) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            _ => None,
        }
    }

    /// Notes how a result relates to its operands.
    fn add_relations(&mut self, id: Id, node: &Node) {
        let [a, b, c] = node.args;
        let is_natural = |sum: &Linear| self.lower_bound(sum) >= 0;
        let own = || self.own_value(id);
        let facts = match node.op {
            Op::Bounded => vec![self.own_value(b) - own() - 1],
            Op::Rem if is_natural(&(self.own_value(b) - 1)) => vec![self.own_value(b) - own() - 1],
            Op::Div | Op::Shr if is_natural(&self.own_value(a)) => {
                let Some(divisor) = self.constant_divisor(node).filter(|&by| by < 1 << 28) else {
                    return;
                };
                let remainder = self.own_value(a) - own() * divisor;
                vec![-remainder.clone() + (divisor - 1), remainder]
            }
            Op::Select => {
                let test = self.node(a);
                let [less, greater, _] = test.args;
                let sign = match test.op {
                    Op::Less | Op::LessOrEqual if (less, greater) == (b, c) => 1,
                    Op::Less | Op::LessOrEqual if (less, greater) == (c, b) => -1,
                    _ => return,
                };
                // A minimum is at most each of the two, and a maximum at least.
                [b, c].map(|choice| (self.own_value(choice) - own()) * sign).into()
            }
            _ => return,
        };
        facts.into_iter().for_each(|fact| self.add_fact(fact));
    }
}
