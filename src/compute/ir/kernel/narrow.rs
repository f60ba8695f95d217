//! Computes in 32 bits the 64-bit integers that are known to be small, and with C's own operators
//! whatever is known not to overflow.
//!
//! A `usize` has 64 bits, as on the host, but most are positions. GPUs are twice as fast on `int`,
//! and compilers simplify addresses only where they may assume that nothing wraps.

use super::{Kernel, builder::Info, rewrite::Rewriter};
use crate::compute::ir::{Id, Kind, Node, Op};

pub(super) fn narrow(kernel: &Kernel, info: &[Info]) -> Kernel {
    let mut pass = Narrower { kernel, info, rewriter: Rewriter::new(kernel) };
    for id in kernel.ids() {
        let node = pass.narrowed(id);
        let is_copy = node.op == Op::Cast && pass.rewriter.new.node(node.args[0]).kind == node.kind;
        let new = if is_copy { node.args[0] } else { pass.rewriter.push(node) };
        pass.rewriter.replace(id, new);
    }
    pass.rewriter.new
}

struct Narrower<'a> {
    kernel: &'a Kernel,
    info: &'a [Info],
    rewriter: Rewriter<'a>,
}

impl Narrower<'_> {
    fn fits(&self, id: Id, kind: Kind) -> bool {
        self.info[id as usize].interval.is_some_and(|range| range.fits(kind))
    }

    fn is_at_least(&self, id: Id, least: i128) -> bool {
        self.info[id as usize].interval.is_some_and(|range| range.min >= least)
    }

    /// The narrowest of the types that hold all these values exactly.
    fn holding(&self, ids: &[Id], kinds: &[Kind]) -> Option<Kind> {
        kinds.iter().copied().find(|&kind| ids.iter().all(|&id| self.fits(id, kind)))
    }

    /// The narrowest of the types in which an operation cannot overflow. A result that has wrapped
    /// fits its own type too, so its bounds alone do not tell.
    fn without_overflow(&self, id: Id, kinds: &[Kind]) -> Option<Kind> {
        let [a, b, _] = self.kernel.node(id).args;
        self.holding(&[id, a, b], kinds).filter(|_| self.info[id as usize].is_exact)
    }

    /// The new node for `old`, converted to `kind`. Any conversion of it keeps the low 64 bits.
    fn operand(&mut self, old: Id, kind: Kind) -> Id {
        let new = self.rewriter.moved(old);
        let node = self.rewriter.new.node(new);
        match node.literal_bits() {
            _ if node.kind == kind => new,
            Some(bits) => self.rewriter.push(Node::literal(kind, node.kind.integer(bits) as u64)),
            None => self.rewriter.push(Node::new(Op::Cast, kind, &[new])),
        }
    }

    /// `node` as an operation on, and with a result of, the type `kind`.
    fn retyped(&mut self, node: Node, op: Op, kind: Kind) -> Node {
        Node { op, kind, ..node.map_operands(|id| self.operand(id, kind)) }
    }

    fn narrowed(&mut self, id: Id) -> Node {
        let node = self.kernel.node(id);
        let [a, b, c] = node.args;
        match node.op {
            // An index has its exact value in any type, and a jump names a loop, not its counter.
            Op::Element | Op::Break | Op::Continue | Op::LeaveOnFault | Op::SkipOnFault => {
                return node.map_operands(|id| self.rewriter.moved(id));
            }
            Op::Less | Op::InBounds | Op::LessOrEqual | Op::Equal if self.is_wide(a) => {
                if let Some(kind) = self.comparable(a, b) {
                    return node.map_operands(|id| self.operand(id, kind));
                }
            }
            Op::Cast if self.is_wide(a) && self.fits(a, self.kernel.node(a).kind) => {
                let kind = if self.is_wide(id) {
                    self.rewriter.new.node(self.rewriter.moved(a)).kind
                } else {
                    node.kind
                };
                return Node::new(Op::Cast, kind, &[self.rewriter.moved(a)]);
            }
            _ => {}
        }
        if self.is_wide(id) {
            let small = self.holding(&[id], &[Kind::I32, Kind::U32]);
            let all = [Kind::I32, Kind::U32, Kind::I64];
            match (node.op, small) {
                (Op::Add | Op::Sub | Op::Mul, _) => {
                    if let Some(kind) = self.without_overflow(id, &all) {
                        return self.retyped(node, plain(node.op), kind);
                    }
                }
                (Op::Div | Op::Rem, _) if self.is_at_least(a, 0) && self.is_at_least(b, 0) => {
                    if let Some(kind) = self.holding(&[a, b], &[Kind::U32, node.kind]) {
                        let op = if self.is_at_least(b, 1) { plain(node.op) } else { node.op };
                        return self.retyped(node, op, kind);
                    }
                }
                (Op::Loop, _) => {
                    if let Some(kind) = self.holding(&[a, b], &[Kind::I32, Kind::U32])
                        && self.holding(&[a, b], &[node.kind]).is_some()
                    {
                        return self.retyped(node, node.op, kind);
                    }
                }
                (Op::Argument | Op::GlobalId | Op::GroupId | Op::LocalId, Some(kind)) => {
                    return Node { kind, ..node };
                }
                (Op::And | Op::Or | Op::Xor, Some(kind)) => {
                    return self.retyped(node, node.op, kind);
                }
                (Op::WithVariance, Some(kind)) => return self.retyped(node, node.op, kind),
                // Cutting an index down to a `uint` would hide from a compiler how it grows.
                (Op::Bounded, Some(kind @ Kind::I32)) => {
                    return Node::new(Op::Cast, kind, &[self.operand(a, kind)]);
                }
                (Op::Select, Some(kind)) => {
                    let operands =
                        [self.rewriter.moved(a), self.operand(b, kind), self.operand(c, kind)];
                    return Node::new(Op::Select, kind, &operands);
                }
                (Op::Cast, Some(kind)) if !self.kernel.node(a).kind.is_float() => {
                    return Node::new(Op::Cast, kind, &[self.rewriter.moved(a)]);
                }
                _ => {}
            }
        }
        let op = match (node.op, node.kind) {
            (Op::Add | Op::Sub | Op::Mul, Kind::U32 | Kind::U64) => plain(node.op),
            (Op::Add | Op::Sub | Op::Mul, Kind::I32)
                if self.without_overflow(id, &[Kind::I32]).is_some() =>
            {
                plain(node.op)
            }
            (Op::Div | Op::Rem, Kind::U32 | Kind::I32)
                if self.is_at_least(b, 1) && self.fits(b, node.kind) =>
            {
                plain(node.op)
            }
            (op, _) => op,
        };
        Node { op, ..node.map_operands(|id| self.restored(id)) }
    }

    fn is_wide(&self, id: Id) -> bool {
        matches!(self.kernel.node(id).kind, Kind::I64 | Kind::U64)
    }

    /// The new node for `old`, in its old type.
    fn restored(&mut self, old: Id) -> Id {
        self.operand(old, self.kernel.node(old).kind)
    }

    /// A 32-bit type in which two 64-bit values compare as they do in their own.
    fn comparable(&self, a: Id, b: Id) -> Option<Kind> {
        match self.holding(&[a, b], &[Kind::I32, Kind::U32])? {
            // As unsigned numbers, the negative ones come last in either width.
            Kind::I32 if self.holding(&[a, b], &[self.kernel.node(a).kind]).is_none() => {
                Some(Kind::U32)
            }
            kind => Some(kind),
        }
    }
}

fn plain(op: Op) -> Op {
    match op {
        Op::Add => Op::PlainAdd,
        Op::Sub => Op::PlainSub,
        Op::Mul => Op::PlainMul,
        Op::Div => Op::PlainDiv,
        _ => Op::PlainRem,
    }
}
