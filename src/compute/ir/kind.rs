//! The scalar types, as run-time values.

use crate::element::ScalarType;

/// One of the scalar types that an expression can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Kind {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Kind {
    /// `None` for `half`, with which a device need not compute.
    pub(crate) const fn of(scalar: ScalarType) -> Option<Self> {
        Some(match scalar {
            ScalarType::Char => Self::I8,
            ScalarType::UChar => Self::U8,
            ScalarType::Short => Self::I16,
            ScalarType::UShort => Self::U16,
            ScalarType::Int => Self::I32,
            ScalarType::UInt => Self::U32,
            ScalarType::Long => Self::I64,
            ScalarType::ULong => Self::U64,
            ScalarType::Float => Self::F32,
            ScalarType::Double => Self::F64,
            ScalarType::Half => return None,
        })
    }

    /// The OpenCL C type. A `bool` is a `uchar` that holds 0 or 1, since C's has no fixed size.
    pub(crate) const fn c_name(self) -> &'static str {
        match self {
            Self::I8 => "char",
            Self::I16 => "short",
            Self::I32 => "int",
            Self::I64 => "long",
            Self::Bool | Self::U8 => "uchar",
            Self::U16 => "ushort",
            Self::U32 => "uint",
            Self::U64 => "ulong",
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }

    pub(crate) const fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub(crate) const fn bits(self) -> u32 {
        8 * self.bytes() as u32
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is a signed integer.
    pub(crate) const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The sign's bit, or 0 if there is no sign.
    pub(crate) const fn sign_bit(self) -> u64 {
        ((self.is_signed() || self.is_float()) as u64) << (self.bits() - 1)
    }

    #[cfg(feature = "kernels")]
    pub(crate) const fn is_nan(self, bits: u64) -> bool {
        match self {
            Self::F32 => f32::from_bits(bits as u32).is_nan(),
            Self::F64 => f64::from_bits(bits).is_nan(),
            _ => false,
        }
    }

    pub(crate) const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// The low bits of `word` that a value of this type has.
    pub(crate) const fn truncate(self, word: u64) -> u64 {
        word & (u64::MAX >> (64 - self.bits()))
    }

    /// The integer that has these bits.
    pub(crate) const fn integer(self, bits: u64) -> i128 {
        match bits & self.sign_bit() {
            0 => bits as i128,
            _ => bits as i128 - (1 << self.bits()),
        }
    }

    /// The widest unsigned integer whose size divides `bytes`.
    pub(crate) const fn unsigned_dividing(bytes: usize) -> Self {
        [Self::U8, Self::U16, Self::U32, Self::U64][(bytes | 8).trailing_zeros() as usize]
    }

    /// The signed integer of the same size.
    pub(crate) const fn signed(self) -> Self {
        match self.bytes() {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }

    /// The unsigned integer of the same size.
    pub(crate) const fn unsigned(self) -> Self {
        match self.bytes() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }
}
