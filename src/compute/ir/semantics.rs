//! The OpenCL C for each operation, written so that no input is undefined and all devices agree.
//!
//! Operands are names of variables, so they may be repeated and need no parentheses.
//!
//! `opaque` is for a driver that computes wrongly. It hides each value from the optimiser, which
//! then has no constants or pairs of operations to fold, and avoids forms that have failed.

use super::{kind::Kind, node::Op};

/// What the text from this module relies on.
pub(crate) const PRELUDE: &str = include_str!("prelude.cl");

/// A constant with exactly these bits.
pub(crate) fn literal(kind: Kind, bits: u64, opaque: bool) -> String {
    hide_if(opaque, kind, constant(kind, bits))
}

fn hide_if(opaque: bool, kind: Kind, value: String) -> String {
    if !opaque {
        return value;
    }
    let (name, unsigned) = (kind.c_name(), kind.unsigned().c_name());
    format!("as_{name}(({unsigned})(as_{unsigned}(({name})({value})) ^ OPAQUE_ZERO))")
}

fn constant(kind: Kind, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match kind {
        Kind::F32 if single.is_normal() || single == 0.0 => format!("{single:?}f"),
        Kind::F64 if double.is_normal() || double == 0.0 => format!("{double:?}"),
        Kind::F32 => format!("as_float({bits:#x}U)"),
        Kind::F64 => format!("as_double({bits:#x}UL)"),
        _ => format!("({}){bits}UL", kind.c_name()),
    }
}

/// The value of type `result` that `op` makes of operands, of which the first has type `operand`.
pub(crate) fn operation(
    op: Op,
    result: Kind,
    operand: Kind,
    operands: &[String],
    opaque: bool,
) -> String {
    let [a, b, c] = [0, 1, 2].map(|i| operands.get(i).map_or("", String::as_str));
    let value = match op {
        // rusticl 22 crashes on a choice between signed bytes of which one is constant.
        Op::Select if result == Kind::I8 => format!("{a} ? (uchar){b} : (uchar){c}"),
        Op::Select => format!("{a} ? {b} : {c}"),
        Op::Less => format!("{a} < {b}"),
        Op::LessOrEqual => format!("{a} <= {b}"),
        Op::Equal => format!("{a} == {b}"),
        Op::Reinterpret => format!("as_{}({a})", result.c_name()),
        Op::PhiloxLow => format!("philox({a}, {b}, {c}, false)"),
        Op::PhiloxHigh => format!("philox({a}, {b}, {c}, true)"),
        Op::Cast => cast(operand, result, a, opaque),
        // A software `fma` may give a zero the wrong sign when a factor is zero.
        Op::Fma if opaque => format!("{a} == 0 || {b} == 0 ? {a} * {b} + {c} : fma({a}, {b}, {c})"),
        Op::Not if result == Kind::Bool => format!("!{a}"),
        _ if operand.is_float() => float(op, operand, operands),
        Op::Div | Op::Rem if !c.is_empty() => {
            let name = if op == Op::Div { "divide" } else { "remainder" };
            let kind = if result == Kind::I8 { Kind::I16 } else { result };
            format!("{name}_{}({a}, {b}, {c})", kind.c_name())
        }
        _ => integer(op, operand, a, b),
    };
    hide_if(opaque, result, value)
}

/// `Pow` of integers or `Powi`, with a literal exponent.
pub(crate) fn fixed_power(kind: Kind, base: &str, exponent: i128) -> String {
    let computed_in = match kind {
        _ if kind.is_float() => kind,
        Kind::I64 | Kind::U64 => Kind::U64,
        _ => Kind::U32,
    };
    let power =
        format!("fixed_power_{}({base}, {}U)", computed_in.c_name(), exponent.unsigned_abs());
    if exponent < 0 { format!("1 / {power}") } else { power }
}

fn cast(from: Kind, to: Kind, a: &str, opaque: bool) -> String {
    let name = to.c_name();
    if !from.is_float() || to.is_float() {
        return format!("({name}){a}");
    }
    // Drivers disagree on what `convert_T_sat` does with NaN. The bounds here are powers of two,
    // which floats hold exactly.
    let magnitude = to.bits() - u32::from(to.is_signed());
    let max = u64::MAX >> (64 - magnitude);
    let (min, lowest) = match to.is_signed() {
        true => (max + 1, format!("-0x1p{magnitude}f")),
        false => (0, "0.0f".to_owned()),
    };
    let (min, max, zero) = (constant(to, min), constant(to, max), constant(to, 0));
    // rusticl 22 mixes up work-items when it converts a float straight to a byte.
    let name = if opaque && to.bytes() < 4 { "int" } else { name };
    format!(
        "{a} >= 0x1p{magnitude}f ? {max} : {a} > {lowest} ? ({name}){a} : {a} == {a} ? {min} : {zero}"
    )
}

/// Signed overflow is undefined, and narrow operands are promoted to `int`. So arithmetic is done
/// in an unsigned type of at least 32 bits, and cut down by the assignment.
fn integer(op: Op, kind: Kind, a: &str, b: &str) -> String {
    let wide = if kind.bytes() == 8 { "ulong" } else { "uint" };
    let (name, unsigned) = (kind.c_name(), kind.unsigned().c_name());
    let amount = format!("((uint){b} & {})", kind.bits() - 1);
    let negated = format!("({name})-({wide}){a}");
    // The divisor itself is made harmless, since a vectorised division runs in all lanes.
    let divisor = match kind.is_signed() {
        true => format!("({b} == 0 || {b} == -1 ? 1 : {b})"),
        false => format!("({b} == 0 ? 1 : {b})"),
    };
    match op {
        Op::Add => format!("({wide}){a} + ({wide}){b}"),
        Op::Sub => format!("({wide}){a} - ({wide}){b}"),
        Op::Mul => format!("({wide}){a} * ({wide}){b}"),
        Op::Div if kind.is_signed() => {
            format!("{b} == 0 ? 0 : {b} == -1 ? {negated} : {a} / {divisor}")
        }
        Op::Div => format!("{b} == 0 ? 0 : {a} / {divisor}"),
        Op::Rem => format!("{b} == 0 ? {a} : {a} % {divisor}"),
        Op::Neg => negated,
        Op::Abs => format!("{a} < 0 ? {negated} : {a}"),
        Op::Pow => format!("power_{wide}({a}, {b})"),
        Op::And => format!("{a} & {b}"),
        Op::Or => format!("{a} | {b}"),
        Op::Xor => format!("{a} ^ {b}"),
        Op::Not => format!("~{a}"),
        Op::Shl => format!("({wide}){a} << {amount}"),
        Op::Shr => format!("{a} >> {amount}"),
        Op::CountOnes => format!("popcount(({wide})({unsigned}){a})"),
        Op::LeadingZeros => {
            let padding = 32_u32.saturating_sub(kind.bits());
            format!("clz(({wide})({unsigned}){a}) - {padding}")
        }
        _ => unreachable!("{op:?} is not offered for integers"),
    }
}

fn float(op: Op, kind: Kind, operands: &[String]) -> String {
    let call = |function: &str| format!("{function}({})", operands.join(", "));
    match op {
        Op::Add => operands.join(" + "),
        Op::Sub => operands.join(" - "),
        Op::Mul => operands.join(" * "),
        Op::Div => operands.join(" / "),
        Op::Neg => call("-"),
        Op::Rem => call("fmod"),
        Op::Abs => call("fabs"),
        Op::Powi => {
            let (name, base, exponent) = (kind.c_name(), &operands[0], &operands[1]);
            let power = |exponent| format!("power_{name}({base}, {exponent})");
            let inverse = power(format!("-(uint){exponent}"));
            format!("{exponent} < 0 ? 1 / {inverse} : {}", power(exponent.clone()))
        }
        // The other operations are named after their built-in functions.
        _ => call(&format!("{op:?}").to_lowercase()),
    }
}
