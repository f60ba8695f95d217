//! Leaves to the host the checks that it can make for all work-items at once.
//!
//! `x[item.index()]` is in bounds if `x` is at least as long as the range. The kernel is optimised as
//! if that were so, and a launch for which it is not uses a translation that assumes nothing.

use super::{builder::Builder, linear::Linear};
use crate::compute::ir::{Id, Kind, Op};

/// How many facts the search for one precondition may try.
const SEARCH_STEPS: usize = 32;
/// A larger constant comes from the limits of a type, and no launch would meet it.
const LARGEST_CONSTANT: i128 = 1 << 20;

/// A sum of multiples of argument words that must not be negative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Precondition {
    constant: i128,
    /// The number of a word, the type to read it as, and its factor.
    terms: Vec<(usize, Kind, i128)>,
}

impl Precondition {
    #[inline]
    pub(crate) fn holds(&self, arguments: &[u64]) -> bool {
        let add = |sum, &(word, kind, factor): &(usize, Kind, i128)| {
            Some(sum + factor * kind.integer(kind.truncate(*arguments.get(word)?)))
        };
        self.terms.iter().try_fold(self.constant, add).is_some_and(|sum| sum >= 0)
    }
}

impl Builder<'_> {
    /// Adds the preconditions under which an index is in bounds, if there are any.
    pub fn leave_to_host(&mut self, condition: Id) -> Option<()> {
        let node = Some(self.node(condition)).filter(|node| node.op == Op::InBounds)?;
        self.source.preconditions.as_ref()?;
        let mut open = self.requirements(&node)?;
        open.retain(|sum| self.lower_bound(sum) < 0);
        let sufficient = open.into_iter().map(|sum| self.in_arguments(sum, &mut { SEARCH_STEPS }));
        for sum in sufficient.collect::<Option<Vec<_>>>()? {
            let terms = sum.terms.iter().map(|&(atom, factor)| {
                let argument = self.node(atom.node);
                let kind = argument.kind;
                let kind = if atom.signed { kind.signed() } else { kind.unsigned() };
                (argument.args[0] as usize, kind, factor)
            });
            self.preconditions
                .push(Precondition { constant: sum.constant, terms: terms.collect() });
            self.at_depth(0, |kernel| kernel.add_fact(sum));
        }
        self.learn(condition, true);
        Some(())
    }

    /// A sum of arguments alone, such that `sum` is not negative if it is not. Of several, the one
    /// that is most likely to hold.
    fn in_arguments(&self, sum: Linear, steps: &mut usize) -> Option<Linear> {
        let &(atom, factor) = sum.terms.last().filter(|_| sum.is_small())?;
        let op = self.node(atom.node).op;
        if sum.terms.iter().all(|(atom, _)| self.node(atom.node).op == Op::Argument) {
            let can_hold = sum.terms.iter().any(|term| term.1 > 0);
            return (can_hold && sum.constant > -LARGEST_CONSTANT).then_some(sum);
        }
        let facts = self.blocks.iter().filter_map(|block| block.facts.get(&(atom, factor > 0)));
        let mut smaller = Vec::from_iter(facts.flatten().take(*steps).map(|fact| {
            let weight = fact.terms.last().expect("facts have atoms").1.abs();
            sum.clone() * weight - fact.clone() * factor.abs()
        }));
        *steps -= smaller.len();
        // Data seldom takes the largest value of its type, so that would ask too much of a length.
        if factor > 0 || matches!(op, Op::LocalId | Op::Loop) {
            let interval = self.interval_of(atom);
            let worst = if factor > 0 { interval.min } else { interval.max };
            smaller.push(sum.clone() - Linear::from(atom) * factor + worst * factor);
        }
        let found = smaller.into_iter().filter_map(|sum| self.in_arguments(sum, steps));
        found.max_by_key(|sum| self.in_the_middle(sum))
    }
}
