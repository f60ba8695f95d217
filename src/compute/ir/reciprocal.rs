//! The host's part of dividing by a value that is known before a launch. See `divide.cl`.

use super::{
    kind::Kind,
    node::{Node, Op},
};

/// The functions that divisions with a reciprocal call.
pub(crate) const DIVIDE: &str = include_str!("divide.cl");

/// The type in which integers of this type are divided, and which their reciprocal has.
pub(crate) fn reciprocal_kind(kind: Kind) -> Kind {
    if kind.bytes() == 1 { Kind::I16 } else { kind }
}

/// The bits of the reciprocal of the integer with these bits. Its leading 1 is left out.
pub(crate) fn reciprocal(kind: Kind, bits: u64) -> u64 {
    let (size, kind) = (kind.integer(bits).unsigned_abs(), reciprocal_kind(kind));
    if size == 0 {
        return 0;
    }
    let scaled = match (size.next_power_of_two(), kind.is_signed()) {
        (power, false) => (power - size) << kind.bits(),
        (power, true) => power.max(2) << (kind.bits() - 1),
    };
    kind.truncate((scaled / size + 1) as u64)
}

impl Node {
    /// Whether it is the quotient or the remainder of integers.
    pub fn divides_integers(&self) -> bool {
        matches!(self.op, Op::Div | Op::Rem | Op::PlainDiv | Op::PlainRem) && self.kind.is_integer()
    }

    pub fn has_reciprocal(&self) -> bool {
        self.divides_integers() && self.arg(2).is_some()
    }
}
