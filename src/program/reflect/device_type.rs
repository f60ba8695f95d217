//! What a type is on the device.

use std::fmt;

use crate::element::ScalarType;

/// Each number of components, and how it ends a type's name.
pub(super) const VECTOR_WIDTHS: [(usize, &str); 6] =
    [(1, ""), (2, "2"), (3, "3"), (4, "4"), (8, "8"), (16, "16")];

pub(super) const IMAGES: [&str; 8] = [
    "image1d_t",
    "image1d_array_t",
    "image1d_buffer_t",
    "image2d_t",
    "image2d_array_t",
    "image3d_t",
    "image2d_depth_t",
    "image2d_array_depth_t",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum DeviceType {
    /// The compiler could not be asked, or gave no answer.
    Unknown,
    Void,
    Bool,
    /// With its size.
    Enum(usize),
    /// With its number of components; a scalar has one.
    Number(ScalarType, usize),
    /// An image, a sampler or a queue, by its built-in name.
    Object(&'static str),
    Array {
        size: usize,
        element: Box<DeviceType>,
    },
    /// A struct, a union, or anything else of which only the size is known.
    Record(Record),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Record {
    pub(super) size: usize,
    pub(super) align: usize,
    pub(super) is_union: bool,
    /// The members whose names are known, in the order of their offsets.
    pub(super) members: Vec<Member>,
    /// The known scalars outside those members, in the order of their offsets.
    pub(super) unnamed: Vec<(usize, ScalarType)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Member {
    pub(super) name: String,
    pub(super) offset: usize,
    pub(super) ty: DeviceType,
}

impl Member {
    pub(super) fn end(&self) -> usize {
        self.offset + self.ty.size().unwrap_or(0)
    }

    pub(super) fn covers(&self, offset: usize) -> bool {
        (self.offset..self.end()).contains(&offset)
    }
}

impl DeviceType {
    pub(super) fn size(&self) -> Option<usize> {
        match *self {
            Self::Unknown | Self::Void | Self::Object(_) => None,
            Self::Bool => Some(1),
            Self::Number(scalar, width) => Some(scalar.size() * width.next_power_of_two()),
            Self::Enum(size) | Self::Array { size, .. } | Self::Record(Record { size, .. }) => {
                Some(size)
            }
        }
    }

    /// The type itself, or what its arrays are made of.
    pub(super) fn innermost(&self) -> &Self {
        if let Self::Array { element, .. } = self { element.innermost() } else { self }
    }

    /// The type of the scalar that covers this byte, if that is certain.
    pub(super) fn scalar_at(&self, offset: usize) -> Option<ScalarType> {
        match self {
            &Self::Number(scalar, width) => (offset < width * scalar.size()).then_some(scalar),
            Self::Array { element, .. } => element.scalar_at(offset.checked_rem(element.size()?)?),
            Self::Record(Record { is_union: false, members, unnamed, .. }) => {
                if let Some(member) = members.iter().find(|member| member.covers(offset)) {
                    return member.ty.scalar_at(offset - member.offset);
                }
                let before = &unnamed[..unnamed.partition_point(|&(start, _)| start <= offset)];
                let &(start, scalar) = before.last()?;
                (offset < start + scalar.size()).then_some(scalar)
            }
            _ => None,
        }
    }

    /// Its size without the padding at its end.
    pub(super) fn unpadded_size(&self) -> Option<usize> {
        match self {
            Self::Array { size, element } => {
                Some(size.checked_sub(element.size()?)? + element.unpadded_size()?)
            }
            Self::Record(Record { size, align, members, unnamed, .. }) => {
                let named = members.iter().filter_map(|m| Some(m.offset + m.ty.unpadded_size()?));
                let end = named.chain(unnamed.iter().map(|(at, scalar)| at + scalar.size())).max();
                // Not every member may be known, but padding is shorter than the alignment.
                Some(end.map_or(*size, |end| end.max((size + 1).saturating_sub(*align))))
            }
            _ => self.size(),
        }
    }

    /// The element type to use for it, if the crate has one.
    pub(super) fn rust_name(&self) -> Option<String> {
        Some(match *self {
            Self::Bool => "u8".to_owned(),
            Self::Enum(size) => format!("i{}", size * 8),
            Self::Number(scalar, 1) => scalar.rust_name().to_owned(),
            Self::Number(ScalarType::Half, width) => {
                format!("[f16; {}]", width.next_power_of_two())
            }
            Self::Number(scalar, width) => format!("{scalar:?}{width}"),
            _ => return None,
        })
    }
}

impl fmt::Display for DeviceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Void => f.write_str("void"),
            Self::Bool => f.write_str("bool"),
            Self::Enum(_) => f.write_str("enum"),
            Self::Number(scalar, 1) => f.write_str(scalar.opencl_name()),
            Self::Number(scalar, width) => write!(f, "{}{width}", scalar.opencl_name()),
            Self::Object(name) => f.write_str(name),
            Self::Array { size, .. } => {
                let element = self.innermost();
                write!(f, "{element}[{}]", size / element.size().unwrap_or(1).max(1))
            }
            Self::Record(record) => f.write_str(if record.is_union { "union" } else { "struct" }),
        }
    }
}
