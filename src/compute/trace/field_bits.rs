//! The fields of any traced value as plain bits.

use super::{recorder, traced::Traced, value::Expr};
use crate::compute::ir::{Kind, Op};

/// The type of each field, and its bits extended with zeros.
pub(crate) fn field_bits(value: impl Traced) -> Vec<(Kind, Expr<u64>)> {
    let mut fields = Vec::new();
    value.for_each_field(&mut |kind, field| {
        let bits = match kind {
            Kind::Bool => field,
            _ => recorder::apply(Op::Reinterpret, kind.unsigned(), &[field]),
        };
        fields.push((kind, Expr::apply(Op::Cast, &[bits])));
    });
    fields
}

/// The value whose [`field_bits`] `next` gives in turn.
pub(crate) fn from_field_bits<V: Traced>(mut next: impl FnMut(Kind) -> Expr<u64>) -> V {
    V::from_fields(&mut |kind| match next(kind) {
        bits if kind == Kind::Bool => bits.ne(Expr::literal(0)).handle,
        bits => {
            let narrow = recorder::apply(Op::Cast, kind.unsigned(), &[bits.handle]);
            recorder::apply(Op::Reinterpret, kind, &[narrow])
        }
    })
}
