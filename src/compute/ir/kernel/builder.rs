//! Builds a kernel while folding constants, merging equal values and deciding comparisons.

use std::collections::HashMap;

use super::{
    Kernel, Precondition, Sharing,
    linear::{Atom, Interval, Linear},
    root_memory,
};
use crate::compute::ir::{Id, Kind, Node, Op, evaluate};

pub(super) struct Builder<'a> {
    pub source: &'a Kernel,
    /// In the order that they were made. [`Block::statements`] has the order that they run in.
    pub nodes: Vec<Node>,
    pub info: Vec<Info>,
    /// What is known of an atom beyond its type.
    pub intervals: HashMap<Atom, Interval>,
    pub blocks: Vec<Block>,
    pub preconditions: Vec<Precondition>,
}

#[derive(Clone)]
pub(super) struct Info {
    /// For an integer, a sum that equals it, apart from multiples of 2 to the power of its width.
    pub linear: Linear,
    /// The bounds of that sum.
    pub interval: Option<Interval>,
    /// Whether that sum is the operation's result on the sums of its operands, with no wrapping.
    pub is_exact: bool,
    /// The position among the open blocks of the one that holds the node.
    pub depth: usize,
    /// That of the outermost one in which it could be computed.
    pub level: usize,
}

/// An open block, and what is known at its current end.
#[derive(Default)]
pub(super) struct Block {
    pub statements: Vec<Id>,
    pub values: HashMap<Node, Id>,
    pub conditions: HashMap<Id, bool>,
    /// Sums that are not negative, by their latest atom and whether its factor is positive.
    pub facts: HashMap<(Atom, bool), Vec<Linear>>,
    /// For values of inner blocks, the copies that have been made in this one.
    copies: HashMap<Id, Id>,
    pub counted: Option<Counted>,
}

/// The block of a loop with a counter.
pub(super) struct Counted {
    pub counter: Id,
    pub first: Linear,
    pub last: Linear,
    /// If comparisons are being assumed here: the sums that must not be negative for them to hold.
    pub assumptions: Option<Vec<Linear>>,
    /// Whether every iteration runs to its end, so that its checks can be made before the loop.
    pub may_hoist: bool,
    /// The conditions of the checks that were.
    pub hoisted: Vec<Id>,
    /// Whether one of those limits the number of iterations to the length of an array.
    pub bounded_by_array: bool,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Kernel) -> Self {
        let blocks = vec![Block::default()];
        Self {
            source,
            nodes: Vec::new(),
            info: Vec::new(),
            intervals: HashMap::new(),
            blocks,
            preconditions: Vec::new(),
        }
    }

    pub fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    pub fn kind(&self, id: Id) -> Kind {
        self.node(id).kind
    }

    pub fn block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("the kernel's own block stays open")
    }

    /// Closes the innermost block, and gives its statements.
    pub fn close(&mut self) -> Block {
        self.blocks.pop().expect("a block is open")
    }

    /// Builds at the end of an outer block, which is just before the open block within it.
    pub fn at_depth<R>(&mut self, depth: usize, build: impl FnOnce(&mut Self) -> R) -> R {
        let inner = self.blocks.split_off(depth + 1);
        let result = build(self);
        self.blocks.extend(inner);
        result
    }

    /// Adds a node as it is.
    pub fn append(&mut self, node: Node) -> Id {
        let (id, depth) = (self.nodes.len() as Id, self.blocks.len() - 1);
        let level = match node.op.is_pure() && node.op != Op::Bounded {
            true => node.operands().map(|id| self.info[id as usize].level).max().unwrap_or(0),
            false => depth,
        };
        self.nodes.push(node);
        let linear = Atom { node: id, signed: node.kind.is_signed() }.into();
        self.info.push(Info { linear, interval: None, is_exact: false, depth, level });
        self.block().statements.push(id);
        if node.kind.is_integer() {
            self.analyse(id);
        }
        id
    }

    pub fn literal(&mut self, kind: Kind, value: i128) -> Id {
        let node = Node::literal(kind, value as u64);
        self.at_depth(0, |builder| builder.merged(node))
    }

    pub fn op(&mut self, op: Op, kind: Kind, operands: &[Id]) -> Id {
        self.value(Node::new(op, kind, operands))
    }

    /// Adds a node that has a result, unless an earlier one gives that already.
    pub fn value(&mut self, node: Node) -> Id {
        let node = node.map_operands(|operand| self.decided(operand));
        let known = |id| Some((self.kind(id), self.node(id).literal_bits()?));
        if let Some(bits) = evaluate(&node, known) {
            return self.literal(node.kind, bits.into());
        }
        if let Some(truth) = self.decide_node(&node).or_else(|| self.assume(&node)) {
            return self.literal(Kind::Bool, truth.into());
        }
        match self.simplify(node) {
            Ok(same) => same,
            Err(node) if node.op.is_pure() || self.reads_constant_memory(&node) => {
                self.merged(node)
            }
            Err(node) => self.append(node),
        }
    }

    pub fn merged(&mut self, node: Node) -> Id {
        if let Some(&earlier) = self.blocks.iter().find_map(|block| block.values.get(&node)) {
            return earlier;
        }
        let id = self.append(node);
        self.block().values.insert(node, id);
        id
    }

    fn reads_constant_memory(&self, node: &Node) -> bool {
        node.op == Op::Load
            && self.source.memories[root_memory(&self.nodes, node.args[0])].sharing
                == Sharing::ReadOnly
    }

    /// A literal in place of a condition whose outcome is known here.
    pub fn decided(&mut self, id: Id) -> Id {
        match (self.kind(id) == Kind::Bool).then(|| self.decide(id, 4)).flatten() {
            Some(truth) => self.literal(Kind::Bool, truth.into()),
            None => id,
        }
    }

    /// An existing node with the same value, or else the node to add.
    fn simplify(&mut self, node: Node) -> Result<Id, Node> {
        let [a, b, c] = node.args;
        let bits = |id: Option<Id>| self.node(id?).literal_bits();
        let mut operands = node.operands();
        let (left, right) = (bits(operands.next()), bits(operands.next()));
        let ones = Some(if node.kind == Kind::Bool { 1 } else { node.kind.truncate(u64::MAX) });
        match node.op {
            Op::Select if left.is_some() => Ok(if left == Some(0) { c } else { b }),
            Op::Select if b == c => Ok(b),
            // A guarded load gives zero anyway.
            Op::Select
                if self.node(b).op == Op::Load
                    && self.node(b).args[1] == a
                    && bits(Some(c)) == Some(0) =>
            {
                Ok(b)
            }
            Op::Load if right == Some(1) => Err(Node::new(Op::Load, node.kind, &[a])),
            Op::Cast if self.kind(a) == node.kind => Ok(a),
            Op::Not if self.node(a).op == Op::Not => Ok(self.node(a).args[0]),
            _ if node.kind.is_float() => Err(node),
            Op::Add | Op::Or | Op::Xor if left == Some(0) => Ok(b),
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr if right == Some(0) => Ok(a),
            Op::Mul if left == Some(1) => Ok(b),
            Op::Mul | Op::Div if right == Some(1) => Ok(a),
            Op::Mul | Op::And if left == Some(0) => Ok(a),
            Op::Mul | Op::And if right == Some(0) => Ok(b),
            Op::And if left == ones => Ok(b),
            Op::And if right == ones => Ok(a),
            Op::Rem if self.is_below(a, b) => Ok(a),
            _ => Err(node),
        }
    }

    /// Computes a pure value again in the current block, if it lies in one that is not open here.
    pub fn hoist(&mut self, id: Id) -> Id {
        let mut pending = vec![id];
        while let Some(&next) = pending.last() {
            let node = self.node(next);
            if self.copy_of(next).is_some() {
                pending.pop();
            } else if let Some(missing) = node.operands().find(|&id| self.copy_of(id).is_none()) {
                pending.push(missing);
            } else {
                let copy = self.value(node.map_operands(|id| self.copy_of(id).unwrap_or(id)));
                self.block().copies.insert(next, copy);
            }
        }
        self.copy_of(id).expect("it has just been copied")
    }

    /// What stands for a value in the current block, if anything does yet.
    fn copy_of(&self, id: Id) -> Option<Id> {
        match self.info[id as usize].depth < self.blocks.len() {
            true => Some(id),
            false => self.blocks.last()?.copies.get(&id).copied(),
        }
    }

    /// Computes a sum of atoms that are known outside the blocks that are not open here.
    pub fn materialise(&mut self, sum: &Linear, kind: Kind) -> Id {
        let mut total = self.literal(kind, 0);
        for &(atom, factor) in &sum.terms {
            let (value, own) = (self.hoist(atom.node), self.kind(atom.node));
            let value = match own.bytes() {
                8 => value,
                _ => self.op(
                    Op::Cast,
                    if atom.signed { own.signed() } else { own.unsigned() },
                    &[value],
                ),
            };
            let (value, size) =
                (self.op(Op::Cast, kind, &[value]), self.literal(kind, factor.abs()));
            let term = self.op(Op::Mul, kind, &[value, size]);
            total = self.op(if factor < 0 { Op::Sub } else { Op::Add }, kind, &[total, term]);
        }
        let constant = self.literal(kind, sum.constant.abs());
        self.op(if sum.constant < 0 { Op::Sub } else { Op::Add }, kind, &[total, constant])
    }
}
