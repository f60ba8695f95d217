//! The layout of an element, as data.

use std::fmt;

/// One of OpenCL C's number types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are OpenCL C's own names")]
pub enum ScalarType {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl ScalarType {
    /// Every scalar type.
    pub const ALL: [Self; 11] = [
        Self::Char,
        Self::UChar,
        Self::Short,
        Self::UShort,
        Self::Int,
        Self::UInt,
        Self::Long,
        Self::ULong,
        Self::Half,
        Self::Float,
        Self::Double,
    ];

    const fn facts(self) -> (&'static str, &'static str, usize) {
        match self {
            Self::Char => ("char", "i8", 1),
            Self::UChar => ("uchar", "u8", 1),
            Self::Short => ("short", "i16", 2),
            Self::UShort => ("ushort", "u16", 2),
            Self::Int => ("int", "i32", 4),
            Self::UInt => ("uint", "u32", 4),
            Self::Long => ("long", "i64", 8),
            Self::ULong => ("ulong", "u64", 8),
            Self::Half => ("half", "f16", 2),
            Self::Float => ("float", "f32", 4),
            Self::Double => ("double", "f64", 8),
        }
    }

    /// The name in OpenCL C, such as `uint`.
    pub const fn opencl_name(self) -> &'static str {
        self.facts().0
    }

    /// The name in Rust, such as `u32`.
    pub const fn rust_name(self) -> &'static str {
        self.facts().1
    }

    /// The size in bytes.
    pub const fn size(self) -> usize {
        self.facts().2
    }
}

/// The layout of an [`Element`](crate::Element). It displays as the type's name in Rust.
///
/// ```
/// use safecl::{Element, element::Shape};
///
/// let row = <[f32; 3]>::TYPE;
/// assert_eq!((row.size(), row.shape()), (12, Shape::Array(f32::TYPE, 3)));
/// ```
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ElementType {
    name: &'static str,
    size: usize,
    align: usize,
    shape: Shape,
    arguments: &'static [GenericArgument],
}

/// What a generic struct was given for one of its parameters.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GenericArgument {
    Type(&'static ElementType),
    Const(i128),
}

/// What an element is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// One number.
    Scalar(ScalarType),
    /// An OpenCL vector with this many components.
    Vector(ScalarType, usize),
    /// An array of this length.
    Array(&'static ElementType, usize),
    /// A `#[repr(C)]` struct.
    Struct(&'static [Field]),
    /// Bytes of unknown meaning.
    Opaque,
}

/// A field of a struct element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The field's name.
    pub name: &'static str,
    /// Bytes from the start of the struct.
    pub offset: usize,
    /// The field's type.
    pub element: &'static ElementType,
}

impl Field {
    /// Describes a field of type `T`. A raw identifier loses its `r#`.
    pub const fn new<T: super::Element>(name: &'static str, offset: usize) -> Self {
        let name = if let [b'r', b'#', ..] = name.as_bytes() { name.split_at(2).1 } else { name };
        Self { name, offset, element: T::TYPE }
    }
}

impl ElementType {
    /// Describes `T`, under the name that errors should use for it.
    pub const fn new<T>(name: &'static str, shape: Shape) -> Self {
        Self { name, size: size_of::<T>(), align: align_of::<T>(), shape, arguments: &[] }
    }

    #[doc(hidden)]
    pub const fn with_arguments(self, arguments: &'static [GenericArgument]) -> Self {
        Self { arguments, ..self }
    }

    pub(super) const fn arguments(&self) -> &'static [GenericArgument] {
        self.arguments
    }

    /// The name that it was described under.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The size in bytes.
    pub const fn size(&self) -> usize {
        self.size
    }

    /// The alignment in bytes.
    pub const fn align(&self) -> usize {
        self.align
    }

    /// What the type is made of.
    pub const fn shape(&self) -> Shape {
        self.shape
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Array(element, len) => write!(f, "[{element}; {len}]"),
            Shape::Opaque => write!(f, "{} of {} bytes", self.name, self.size),
            _ if self.arguments.is_empty() => f.write_str(self.name),
            _ => {
                let arguments = self.arguments.iter().map(|argument| match argument {
                    GenericArgument::Type(element) => element.to_string(),
                    GenericArgument::Const(value) => value.to_string(),
                });
                write!(f, "{}<{}>", self.name, Vec::from_iter(arguments).join(", "))
            }
        }
    }
}
