//! Atomic operations, and the relaxed loads and stores of memory that work-items share.

use super::{Flow, Lowering, place::Address, value::Value};
use crate::compute::ir::{AtomicOp, Id, Kind, LoopKind, Node, Op, Type};

impl Lowering {
    pub(super) fn atomic_method(
        &mut self,
        address: &Address,
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        let Type::Scalar(kind) = address.ty else { return self.unsupported("an atomic operation") };
        let operands: Vec<_> =
            arguments.iter().map(|value| self.scalar(value, kind)).collect::<Flow<_>>()?;
        if name == "is_raised" {
            let word = self.atomic_method(address, "load", arguments)?;
            let (word, zero) = (self.scalar(&word, kind)?, self.literal(kind, 0));
            return Ok(Value::Scalar(self.compare(Op::Less, zero, word)));
        }
        // A simulator takes every plain access that races for a mistake, so it gets atomic ones.
        let is_watched = self.target.is_simulator && kind.bytes() >= 4;
        let (op, operands) = match (name, &operands[..]) {
            ("load", []) if is_watched => (AtomicOp::Or, vec![self.literal(kind, 0)]),
            ("load", []) => return self.load(address),
            ("store", [_]) if !is_watched => {
                return self.store(address, &arguments[0]).map(|()| Value::unit());
            }
            _ if kind.bytes() < 4 => return self.unsupported(&format!("`{name}`")),
            ("store" | "swap", [_]) => (AtomicOp::Exchange, operands),
            ("fetch_add", [_]) => (AtomicOp::Add, operands),
            _ if kind.is_float() => return self.unsupported(&format!("`{name}`")),
            ("fetch_sub", [_]) => (AtomicOp::Sub, operands),
            ("fetch_min", [_]) => (AtomicOp::Min, operands),
            ("fetch_max", [_]) => (AtomicOp::Max, operands),
            ("fetch_and", [_]) => (AtomicOp::And, operands),
            ("fetch_or", [_]) => (AtomicOp::Or, operands),
            ("fetch_xor", [_]) => (AtomicOp::Xor, operands),
            ("compare_and_swap", [_, _]) => (AtomicOp::CompareExchange, operands),
            _ => return self.unsupported(&format!("`{name}`")),
        };
        let old = self.branch(
            address.valid,
            |this| match op {
                AtomicOp::Add if kind.is_float() => this.add_float(address.id, operands[0]),
                _ => Ok(Value::Scalar(this.atomic(address.id, op, &operands))),
            },
            |this| this.zero(&address.ty),
        )?;
        Ok(if name == "store" { Value::unit() } else { old })
    }

    /// Floats take part as their bits.
    fn atomic(&mut self, address: Id, op: AtomicOp, operands: &[Id]) -> Id {
        let kind = self.kind(operands[0]);
        let word = if kind.is_float() { kind.unsigned() } else { kind };
        let words = Vec::from_iter(operands.iter().map(|&operand| self.reinterpret(operand, word)));
        let packed = self.pack(&words);
        let old = self.op(Op::Atomic, word, &[address, packed, op as u32]);
        self.reinterpret(old, kind)
    }

    /// OpenCL has no atomic sum of floats. This tries again until no other work-item came between.
    fn add_float(&mut self, address: Id, term: Id) -> Flow<Value> {
        let (kind, word) = (self.kind(term), self.kind(term).unsigned());
        let first = if self.target.is_simulator {
            self.literal(kind, 0)
        } else {
            self.op(Op::Load, kind, &[address])
        };
        let first = self.reinterpret(first, word);
        let guess = self.push(Node::new(Op::Variable, word, &[first]));
        let attempt = self.open(Node::statement(
            Op::Loop,
            &[Node::UNUSED, Node::UNUSED, LoopKind::Internal as u32],
        ));
        let expected = self.op(Op::Snapshot, word, &[guess]);
        let old = self.reinterpret(expected, kind);
        let sum = self.apply(Op::Add, old, term);
        let sum = self.reinterpret(sum, word);
        let found = self.atomic(address, AtomicOp::CompareExchange, &[expected, sum]);
        self.statement(Op::Assign, &[guess, found]);
        let succeeded = self.op(Op::Equal, Kind::Bool, &[found, expected]);
        self.when(succeeded, |this| Ok(_ = this.statement(Op::Break, &[attempt])))?;
        self.close(attempt, Op::End);
        let old = self.op(Op::Snapshot, word, &[guess]);
        Ok(Value::Scalar(self.reinterpret(old, kind)))
    }
}
