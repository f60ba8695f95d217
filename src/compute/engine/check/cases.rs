//! The expressions that a driver is checked with. Each one lengthens the check's build.

use super::term::Term;
use crate::compute::ir::{
    Kind::{self, I8, I16, I32, I64, U8, U16, U32, U64},
    Op::{self, *},
};

pub(super) const INTEGERS: [Kind; 8] = [I8, I16, I32, I64, U8, U16, U32, U64];

/// The cases for the integers and these float types. Single operations come before the expressions
/// that contain them.
pub(super) fn cases(floats: &[Kind]) -> Vec<Term> {
    let kinds = [&INTEGERS[..], floats].concat();
    let mut cases = Vec::new();
    for &kind in &kinds {
        let a = Term::Input(kind, 0);
        cases.extend(kinds.iter().filter(|&&to| to != kind).map(|&to| a.cast(to)));
        cases.extend(operations(kind).iter().map(|&op| on_inputs(op, kind)));
    }
    for &kind in &kinds {
        cases.extend(if kind.is_float() { float_folds(kind) } else { integer_folds(kind, floats) });
    }
    cases
}

/// The operations of a type. Narrow integers are computed as 32 bits, so they are checked only
/// where their width or sign matters.
pub(super) fn operations(kind: Kind) -> Vec<Op> {
    let all = [Less, Equal, Add, Mul, Div];
    let own: &[Op] = match kind {
        U8 | U16 => &[Shl, Shr, CountOnes, LeadingZeros],
        I8 | I16 | I32 | I64 => &[LessOrEqual, Rem, Neg, Abs, Shr],
        U32 | U64 => {
            &[LessOrEqual, Sub, Rem, Pow, And, Or, Xor, Not, Shl, Shr, CountOnes, LeadingZeros]
        }
        _ => &[LessOrEqual, Sub, Neg, Abs, Sqrt, Fma, Copysign, Floor, Ceil, Round, Rint, Trunc],
    };
    [&all, own].concat()
}

fn on_inputs(op: Op, kind: Kind) -> Term {
    with_operands(op, &Term::Input(kind, 0), &Term::Input(kind, 1))
}

/// `op` of as many operands as it takes.
pub(super) fn with_operands(op: Op, a: &Term, b: &Term) -> Term {
    match op {
        Neg | Abs | Not | CountOnes | LeadingZeros | Sqrt => Term::apply(op, [a]),
        Floor | Ceil | Round | Rint | Trunc => Term::apply(op, [a]),
        Pow => Term::apply(op, [a, &b.cast(U32)]),
        Fma => Term::apply(op, [a, b, b]),
        _ => Term::apply(op, [a, b]),
    }
}

/// What an optimiser likes to rewrite: constant operands, and operations that follow a cast.
fn integer_folds(kind: Kind, floats: &[Kind]) -> Vec<Term> {
    let (a, b) = (&Term::Input(kind, 0), &Term::Input(kind, 1));
    let seven = &Term::literal(kind, 7.0);
    let mut cases = vec![
        Term::apply(Div, [a, seven]),
        Term::apply(Select, [&Term::apply(Less, [a, b]), b, seven]),
        Term::apply(Less, [a, &Term::apply(Add, [a, &Term::literal(kind, 1.0)])]),
    ];
    for wide in [I32, I64].into_iter().filter(|wide| wide.bytes() > kind.bytes()) {
        cases.push(Term::apply(Less, [&a.cast(wide), &Term::literal(wide, 5.0)]));
        cases.extend(kind.is_signed().then(|| Term::apply(Abs, [&a.cast(wide)])));
    }
    if let Some(&float) = floats.first() {
        cases.push(Term::apply(Mul, [&a.cast(float), &Term::literal(float, 2.0)]).cast(kind));
    }
    cases
}

/// The rewrites that hold for real numbers, but not for NaN, infinity, -0.0 or rounded results.
fn float_folds(kind: Kind) -> Vec<Term> {
    let (a, b) = (&Term::Input(kind, 0), &Term::Input(kind, 1));
    let (zero, minus_one) = (&Term::literal(kind, 0.0), &Term::literal(kind, -1.0));
    let mut cases = Vec::from_iter([Add, Sub, Mul, Div].map(|op| Term::apply(op, [zero, a])));
    cases.extend([Sub, Div, Equal].map(|op| Term::apply(op, [a, a])));
    cases.extend([
        Term::apply(Div, [a, zero]),
        Term::apply(Fma, [a, zero, b]),
        Term::apply(Select, [&Term::apply(Less, [a, minus_one]), minus_one, a]),
        Term::apply(Add, [&Term::apply(Mul, [a, b]), a]),
        Term::apply(Sub, [&Term::apply(Add, [a, b]), b]),
    ]);
    cases
}
