//! Leaves to the host the reciprocal of each divisor that follows from the arguments.

use std::collections::HashMap;

use super::{Formula, Kernel, rewrite::Rewriter};
use crate::compute::ir::{Kind, Node, Op, reciprocal, reciprocal_kind};

impl Kernel {
    /// The host knows the first `known` argument words, and can pass `spare` more.
    pub(crate) fn with_reciprocals(&self, known: usize, spare: usize) -> Self {
        let (mut rewriter, mut words) = (Rewriter::new(self), HashMap::new());
        for (id, &node) in self.ids().zip(&self.nodes) {
            let divisor = node.args[1];
            if node.divides_integers()
                && self.node(divisor).op != Op::Literal
                && !words.contains_key(&divisor)
                && words.len() < spare
                && let Some(formula) = Formula::of(&self.nodes, divisor)
                && formula.value(&vec![0; known]).is_some()
            {
                words.insert(divisor, rewriter.new.argument_words as u32);
                rewriter.new.argument_words += 1;
                rewriter.new.divisors.push((node.kind, formula));
            }
            let Some(&word) = words.get(&divisor).filter(|_| node.divides_integers()) else {
                rewriter.copy(id);
                continue;
            };
            let op = if matches!(node.op, Op::Div | Op::PlainDiv) { Op::Div } else { Op::Rem };
            let [a, b, _] = node.map_operands(|operand| rewriter.moved(operand)).args;
            let argument = Node::new(Op::Argument, reciprocal_kind(node.kind), &[word]);
            let operands = [a, b, rewriter.push(argument)];
            let new = rewriter.push(Node::new(op, node.kind, &operands));
            rewriter.replace(id, new);
        }
        rewriter.new
    }
}

/// The word that follows from one of [`Kernel::divisors`].
#[inline]
pub(crate) fn reciprocal_word((kind, divisor): &(Kind, Formula), arguments: &[u64]) -> u64 {
    reciprocal(*kind, divisor.value(arguments).expect("the words that it needs come first"))
}
