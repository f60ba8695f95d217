//! What each operation must give, computed on the host.

use crate::compute::ir::{self, Kind, Node, Op};

/// The bits that `op` makes of its operands' bits, or `None` if OpenCL leaves a device some
/// freedom. The first operand has the type `operand`.
pub(super) fn evaluate(op: Op, result: Kind, operand: Kind, [a, b, c]: [u64; 3]) -> Option<u64> {
    match op {
        Op::Select => Some(if a != 0 { b } else { c }),
        Op::Cast => Some(cast(operand, result, a)),
        _ if operand.is_float() => {
            float(op, operand, [a, b, c].map(|bits| to_float(operand, bits)))
        }
        _ => {
            // The second operand of these is a count, whatever the type of the first.
            let second =
                if matches!(op, Op::Shl | Op::Shr | Op::Pow) { Kind::U32 } else { operand };
            let operands = [(operand, a), (second, second.truncate(b))];
            ir::evaluate(&Node::new(op, result, &[0, 1]), |id| Some(operands[id as usize]))
        }
    }
}

/// Compares bits, except that all NaNs are alike.
pub(super) fn is_same(kind: Kind, a: u64, b: u64) -> bool {
    a == b || (kind.is_float() && to_float(kind, a).is_nan() && to_float(kind, b).is_nan())
}

/// Wraps around.
pub(super) fn from_integer(kind: Kind, value: i128) -> u64 {
    kind.truncate(value as u64)
}

pub(super) fn to_float(kind: Kind, bits: u64) -> f64 {
    if kind == Kind::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Rounds to nearest.
pub(super) fn from_float(kind: Kind, value: f64) -> u64 {
    if kind == Kind::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn cast(from: Kind, to: Kind, bits: u64) -> u64 {
    match (from.is_float(), to) {
        (true, Kind::F32 | Kind::F64) => from_float(to, to_float(from, bits)),
        (true, _) => {
            let min = -i128::from(to.sign_bit());
            let max = min + (1 << to.bits()) - 1;
            from_integer(to, (to_float(from, bits) as i128).clamp(min, max))
        }
        (false, Kind::F32) => (from.integer(bits) as f32).to_bits().into(),
        (false, Kind::F64) => (from.integer(bits) as f64).to_bits(),
        (false, _) => from_integer(to, from.integer(bits)),
    }
}

/// An `f64` has so many more digits than an `f32` that rounding twice changes only an `fma`.
fn float(op: Op, kind: Kind, [a, b, c]: [f64; 3]) -> Option<u64> {
    let value = match op {
        Op::Less => return Some((a < b).into()),
        Op::LessOrEqual => return Some((a <= b).into()),
        Op::Equal => return Some((a == b).into()),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        // These two need not round correctly, so only their zeros, infinities and NaNs are known.
        Op::Div => Some(a / b).filter(|quotient| !quotient.is_normal())?,
        Op::Sqrt => Some(a.sqrt()).filter(|root| !root.is_normal())?,
        // MinGW's `fma` is not exact, and the driver would get the blame.
        Op::Fma if cfg!(all(windows, target_env = "gnu")) => return None,
        Op::Fma if kind == Kind::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
        Op::Fma => a.mul_add(b, c),
        Op::Neg => -a,
        Op::Abs => a.abs(),
        // The sign of a NaN is unspecified.
        Op::Copysign => (!b.is_nan()).then(|| a.copysign(b))?,
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Round => a.round(),
        Op::Rint => a.round_ties_even(),
        Op::Trunc => a.trunc(),
        _ => unreachable!("{op:?} of floats is not checked"),
    };
    // A device may flush what is too small to be a normal `f32`.
    (value == 0.0 || value.is_nan() || value.abs() >= f32::MIN_POSITIVE.into())
        .then(|| from_float(kind, value))
}
