//! Integer and boolean operations on the host, with the meaning that they have on a device.

use super::{
    kind::Kind,
    node::{Node, Op},
};

/// The bits of `node`, given the type and the bits of each operand. `None` if an operand is unknown,
/// or if floats take part: only a device knows how it rounds.
pub(crate) fn evaluate(node: &Node, operand: impl Fn(u32) -> Option<(Kind, u64)>) -> Option<u64> {
    if node.op == Op::Literal {
        return node.literal_bits();
    }
    if node.op < Op::Bounded || node.op == Op::WithVariance || node.kind.is_float() {
        return None;
    }
    let mut values = [0; 3];
    for (value, id) in values.iter_mut().zip(node.operands()) {
        let (kind, bits) = operand(id).filter(|(kind, _)| !kind.is_float())?;
        *value = kind.integer(bits);
    }
    let [a, b, c] = values;
    let (kind, bits) = operand(node.args[0])?;
    let shift = b as u32 & (node.kind.bits() - 1);
    let result = match node.op {
        Op::Select => [c, b][usize::from(a != 0)],
        Op::Bounded | Op::Cast | Op::Reinterpret => a,
        Op::Less | Op::InBounds => (a < b).into(),
        Op::LessOrEqual => (a <= b).into(),
        Op::Equal => (a == b).into(),
        Op::Add | Op::PlainAdd => a + b,
        Op::Sub | Op::PlainSub => a - b,
        Op::Mul | Op::PlainMul => a.wrapping_mul(b),
        Op::Div | Op::PlainDiv => a.checked_div(b).unwrap_or(0),
        Op::Rem | Op::PlainRem => a.checked_rem(b).unwrap_or(a),
        Op::FlatIndex => a.wrapping_mul(b).wrapping_add(c),
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Pow => a.wrapping_pow(b as u32),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not if node.kind == Kind::Bool => a ^ 1,
        Op::Not => !a,
        Op::Shl => a << shift,
        Op::Shr => a >> shift,
        Op::CountOnes => bits.count_ones().into(),
        Op::LeadingZeros => (bits.leading_zeros() - (64 - kind.bits())).into(),
        _ => return None,
    };
    Some(node.kind.truncate(result as u64))
}
