//! The host's part of dividing by a value that is known before a launch. See `divide.cl`.

use super::{
    kind::Kind,
    node::{Node, Op},
};

/// The functions that divisions with a reciprocal call.
pub(crate) const DIVIDE: &str = include_str!("divide.cl");

/// The type of the reciprocal of an integer of this type.
pub(crate) fn reciprocal_kind(kind: Kind) -> Kind {
    match kind {
        Kind::I8 => Kind::I16,
        Kind::U8 => Kind::U16,
        _ => kind,
    }
}

/// The bits of the reciprocal of the integer with these bits.
pub(crate) fn reciprocal(kind: Kind, bits: u64) -> u64 {
    let size = kind.integer(bits).unsigned_abs();
    if size == 0 {
        return 0;
    }
    if kind == Kind::U8 {
        return u64::from(u16::MAX) / size as u64;
    }
    // It has one bit more than the type. That bit is always 1, and is left out.
    let kind = reciprocal_kind(kind);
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
