//! Operations on all the numbers of a traced value, whatever their types.

use super::{
    recorder::{self, Handle},
    traced::{Traced, handles},
    value::Expr,
};
use crate::compute::ir::Op;

/// The value whose numbers are all zero.
pub(crate) fn zeroed<V: Traced>() -> V {
    V::from_fields(&mut |kind| recorder::literal(kind, 0))
}

fn compare(op: Op, a: Handle, b: Handle) -> Expr<bool> {
    Expr::apply(op, &[a, b])
}

/// Whether all the numbers are equal.
pub(crate) fn equal<V: Traced>(a: V, b: V) -> Expr<bool> {
    let each = handles(a).zip(handles(b)).map(|(a, b)| compare(Op::Equal, a, b));
    each.reduce(|all, next| all & next).unwrap_or_else(|| Expr::literal(true))
}

/// Whether `a` is the lesser, or with `greater` the greater, of two keys whose first number counts
/// most. Any number beats NaN. Where neither key is ahead, the result is `tie`.
pub(crate) fn beats<V: Traced>(a: V, b: V, greater: bool, tie: Expr<bool>) -> Expr<bool> {
    let ahead = |a: Handle, b: Handle| {
        let ordered = if greater { compare(Op::Less, b, a) } else { compare(Op::Less, a, b) };
        match a.kind.is_float() {
            true => ordered | (compare(Op::Equal, a, a) & !compare(Op::Equal, b, b)),
            false => ordered,
        }
    };
    let pairs = handles(a).zip(handles(b));
    pairs.rev().fold(tie, |later, (a, b)| ahead(a, b) | (!ahead(b, a) & later))
}
