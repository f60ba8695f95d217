//! Operators and casts.

use super::{
    Flow, Lowering,
    value::{Form, Value},
};
use crate::compute::{
    ir::{Id, Kind, Op, Type},
    kernel::syntax::BinaryOp,
};

impl Lowering {
    pub(super) fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Flow<Value> {
        use BinaryOp::*;
        let (left, right) = (self.owned(left)?, self.owned(right)?);
        Ok(Value::Scalar(match op {
            Eq => self.equal(&left, &right)?,
            Ne => {
                let equal = self.equal(&left, &right)?;
                self.not(equal)
            }
            Lt | Le | Gt | Ge => {
                let (low, high) = if matches!(op, Lt | Le) { (left, right) } else { (right, left) };
                let Value::Scalar(low) = low else {
                    return self
                        .refuse("a kernel can order only numbers; compare the parts in turn");
                };
                let high = self.scalar(&high, self.kind(low))?;
                self.compare(
                    if matches!(op, Lt | Gt) { Op::Less } else { Op::LessOrEqual },
                    low,
                    high,
                )
            }
            _ => {
                return self.lanewise(&[left, right], &mut |this, ids| {
                    this.arithmetic(op, ids[0], ids[1])
                });
            }
        }))
    }

    fn arithmetic(&mut self, op: BinaryOp, a: Id, b: Id) -> Flow<Id> {
        let (kind, other) = (self.kind(a), self.kind(b));
        let (numbers, bits) =
            (kind == other && kind != Kind::Bool, kind == other && !kind.is_float());
        let integers = kind.is_integer() && other.is_integer();
        let op = match op {
            BinaryOp::Add if numbers => Op::Add,
            BinaryOp::Sub if numbers => Op::Sub,
            BinaryOp::Mul if numbers => Op::Mul,
            BinaryOp::Div if numbers => Op::Div,
            BinaryOp::Rem if numbers => Op::Rem,
            BinaryOp::BitAnd if bits => Op::And,
            BinaryOp::BitOr if bits => Op::Or,
            BinaryOp::BitXor if bits => Op::Xor,
            BinaryOp::Shl if integers => Op::Shl,
            BinaryOp::Shr if integers => Op::Shr,
            _ => return self.unsupported("this operator"),
        };
        Ok(self.apply(op, a, b))
    }

    /// Applies `each` to numbers, or to the matching lanes of vectors. A number goes with every lane.
    pub(super) fn lanewise(
        &mut self,
        values: &[Value],
        each: &mut dyn FnMut(&mut Self, &[Id]) -> Flow<Id>,
    ) -> Flow<Value> {
        let values: Vec<_> = values.iter().map(|value| self.owned(value)).collect::<Flow<_>>()?;
        let lanes = values.iter().find_map(|value| match value {
            Value::Parts(Form::Vector, lanes) => Some(lanes.len()),
            _ => None,
        });
        let mut results = Vec::new();
        for lane in 0..lanes.unwrap_or(1) {
            let operands = values.iter().map(|value| match value {
                Value::Parts(Form::Vector, lanes) if lane < lanes.len() => {
                    self.number(&lanes[lane])
                }
                _ => self.number(value),
            });
            let operands: Vec<_> = operands.collect::<Flow<_>>()?;
            results.push(each(self, &operands)?);
        }
        Ok(if lanes.is_some() {
            Value::scalars(Form::Vector, results)
        } else {
            Value::Scalar(results[0])
        })
    }

    pub(super) fn equal(&mut self, left: &Value, right: &Value) -> Flow<Id> {
        let (left, right) = (self.owned(left)?, self.owned(right)?);
        if let (Some((a_is_some, a)), Some((b_is_some, b))) = (left.as_option(), right.as_option())
        {
            let (same, is_none) = (self.equal(a, b)?, self.not(a_is_some));
            let agree =
                [self.compare(Op::Equal, a_is_some, b_is_some), self.apply(Op::Or, is_none, same)];
            return Ok(self.all(agree));
        }
        match (&left, &right) {
            (&Value::Scalar(a), &Value::Scalar(b)) if self.kind(a) == self.kind(b) => {
                Ok(self.compare(Op::Equal, a, b))
            }
            (Value::Parts(_, a), Value::Parts(_, b)) if a.len() == b.len() => {
                let parts: Vec<_> =
                    a.iter().zip(&b[..]).map(|(a, b)| self.equal(a, b)).collect::<Flow<_>>()?;
                Ok(self.all(parts))
            }
            _ => self.unsupported("`==`"),
        }
    }

    /// `-` or `!`.
    pub(super) fn unary(&mut self, op: Op, value: Value) -> Flow<Value> {
        self.lanewise(&[value], &mut |this, ids| match (op, this.kind(ids[0])) {
            (Op::Neg, Kind::Bool) | (Op::Not, Kind::F32 | Kind::F64) => {
                this.unsupported("this operator")
            }
            (_, kind) => Ok(this.op(op, kind, ids)),
        })
    }

    /// `as`, `from` and `into`, between numbers or between vectors and arrays.
    pub(super) fn convert(&mut self, value: &Value, ty: &Type) -> Flow<Value> {
        match (self.owned(value)?, ty) {
            // `0.5f64.cast()` must not need a device that has `f64`.
            (Value::Scalar(id), Type::Scalar(Kind::F32))
                if self.kind(id) == Kind::F64
                    && let Some(bits) = self.known(id) =>
            {
                Ok(Value::Scalar(
                    self.literal(Kind::F32, (f64::from_bits(bits) as f32).to_bits().into()),
                ))
            }
            (Value::Scalar(id), &Type::Scalar(kind))
                if kind != Kind::Bool || self.kind(id) == kind =>
            {
                Ok(Value::Scalar(self.cast(id, kind)))
            }
            (array @ Value::Parts(Form::Array | Form::Vector, _), &Type::Vector(kind, lanes)) => {
                Ok(Value::scalars(Form::Vector, self.numbers(&array, kind, lanes)?))
            }
            (Value::Parts(Form::Vector, lanes), Type::Array(..)) => {
                Ok(Value::Parts(Form::Array, lanes))
            }
            _ => self.unsupported("this conversion"),
        }
    }
}
