//! The types of values that lie in memory.

use std::sync::Arc;

use super::kind::Kind;

/// A type with C's layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(unnameable_types, reason = "sealed traits name it")]
pub enum Type {
    Scalar(Kind),
    Vector(Kind, usize),
    Array(Arc<Type>, usize),
    /// The name and the fields. Tuples and options are structs too.
    Struct(&'static str, Arc<[(&'static str, Type)]>),
}

impl Type {
    pub(crate) fn align(&self) -> usize {
        match self {
            Self::Scalar(_) | Self::Vector(..) => self.size(),
            Self::Array(element, _) => element.align(),
            Self::Struct(_, fields) => fields.iter().map(|(_, ty)| ty.align()).max().unwrap_or(1),
        }
    }

    /// The size in bytes. C has nothing of size zero.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Scalar(kind) => kind.bytes(),
            Self::Vector(kind, lanes) => kind.bytes() * lanes.next_power_of_two(),
            Self::Array(element, len) => element.size().saturating_mul(*len.max(&1)),
            Self::Struct(_, fields) => {
                let round = |end: usize, align| end.checked_next_multiple_of(align).unwrap_or(end);
                let add =
                    |end, (_, ty): &(_, Self)| round(end, ty.align()).saturating_add(ty.size());
                round(fields.iter().fold(0, add).max(1), self.align())
            }
        }
    }

    /// Whether any number in it has this type.
    pub(crate) fn contains(&self, wanted: Kind) -> bool {
        match self {
            Self::Scalar(kind) | Self::Vector(kind, _) => *kind == wanted,
            Self::Array(element, _) => element.contains(wanted),
            Self::Struct(_, fields) => fields.iter().any(|(_, ty)| ty.contains(wanted)),
        }
    }

    /// Whether a value of one type can be stored as the other. Dereferencing a vector gives an array
    /// that the lowering still takes for a vector.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Vector(kind, lanes), Self::Array(element, len))
            | (Self::Array(element, len), Self::Vector(kind, lanes)) => {
                lanes == len && **element == Self::Scalar(*kind)
            }
            _ => self == other,
        }
    }
}
