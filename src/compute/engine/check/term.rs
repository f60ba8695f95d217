//! Small expressions that can be both printed as OpenCL C and evaluated on the host.

use super::reference::{evaluate, from_float, from_integer};
use crate::compute::ir::{Kind, Op, semantics};

/// How many edge values each type has. Each work-item takes one pair of them.
pub(super) const EDGES: usize = 12;

/// The bits of the values at which operations tend to go wrong. None is subnormal.
pub(super) fn edge_value(kind: Kind, index: usize) -> u64 {
    const INFINITY: f64 = f64::INFINITY;
    const FLOATS: [f64; EDGES] = [
        0.0,
        -0.0,
        1.0,
        -1.5,
        2.5,
        0.1,
        -200.7,
        2_147_483_648.0,
        -1e19,
        INFINITY,
        -INFINITY,
        f64::NAN,
    ];
    if kind.is_float() {
        return from_float(kind, FLOATS[index]);
    }
    let (bits, top_bit) = (i128::from(kind.bits()), 1 << (kind.bits() - 1));
    let integers = [0, 1, 2, 3, 7, bits, -1, -3, -100, top_bit, top_bit - 1, 0x9e37_79b9_7f4a_7c15];
    from_integer(kind, integers[index])
}

#[derive(Clone, Debug)]
pub(super) enum Term {
    /// The first or second edge value of the work-item, known only at run time.
    Input(Kind, usize),
    Literal(Kind, u64),
    Apply(Op, Kind, Vec<Term>),
}

impl Term {
    pub fn literal(kind: Kind, value: f64) -> Self {
        match kind.is_float() {
            true => Self::Literal(kind, from_float(kind, value)),
            false => Self::Literal(kind, from_integer(kind, value as i128)),
        }
    }

    pub fn apply<const N: usize>(op: Op, operands: [&Self; N]) -> Self {
        let kind = match op {
            Op::Less | Op::LessOrEqual | Op::Equal => Kind::Bool,
            Op::CountOnes | Op::LeadingZeros => Kind::U32,
            Op::Select => operands[1].kind(),
            _ => operands[0].kind(),
        };
        Self::Apply(op, kind, operands.map(Self::clone).into())
    }

    pub fn cast(&self, to: Kind) -> Self {
        Self::Apply(Op::Cast, to, vec![self.clone()])
    }

    pub fn kind(&self) -> Kind {
        let (Self::Input(kind, _) | Self::Literal(kind, _) | Self::Apply(_, kind, _)) = self;
        *kind
    }

    /// The bits of its value for the edge values at these indices, if OpenCL guarantees them.
    pub fn expected(&self, edges: [usize; 2]) -> Option<u64> {
        match self {
            Self::Input(kind, input) => Some(edge_value(*kind, edges[*input])),
            Self::Literal(_, bits) => Some(*bits),
            Self::Apply(op, kind, operands) => {
                let mut bits = [0; 3];
                for (bits, operand) in bits.iter_mut().zip(operands) {
                    *bits = operand.expected(edges)?;
                }
                evaluate(*op, *kind, operands[0].kind(), bits)
            }
        }
    }

    /// Appends a statement for each operation, as generated code has them, and returns the name of
    /// the variable that holds the value.
    pub fn print(&self, statements: &mut Vec<String>, opaque: bool) -> String {
        let value = match self {
            Self::Input(kind, input) => return format!("{}_{input}", kind.c_name()),
            Self::Literal(kind, bits) => semantics::literal(*kind, *bits, opaque),
            Self::Apply(op, kind, operands) => {
                let names = Vec::from_iter(operands.iter().map(|x| x.print(statements, opaque)));
                semantics::operation(*op, *kind, operands[0].kind(), &names, opaque)
            }
        };
        let name = format!("v{}", statements.len());
        statements.push(format!("const {} {name} = {value};", self.kind().c_name()));
        name
    }
}
