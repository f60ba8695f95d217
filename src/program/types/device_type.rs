//! What a type is on the device.

use std::fmt;

use crate::element::ScalarType;

/// Each number of lanes, and how it ends a type's name.
pub(super) const LANES: [(usize, &str); 6] =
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
    /// With its lanes; a scalar has one.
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
    /// Those that are known, in the order of their offsets.
    pub(super) members: Vec<Member>,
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
}

impl DeviceType {
    pub(super) fn size(&self) -> Option<usize> {
        match *self {
            Self::Unknown | Self::Void | Self::Object(_) => None,
            Self::Bool => Some(1),
            Self::Number(scalar, lanes) => Some(scalar.size() * lanes.next_power_of_two()),
            Self::Enum(size) | Self::Array { size, .. } | Self::Record(Record { size, .. }) => {
                Some(size)
            }
        }
    }

    /// The type itself, or what its arrays are made of.
    pub(super) fn innermost(&self) -> &Self {
        if let Self::Array { element, .. } = self { element.innermost() } else { self }
    }

    /// The element type to use for it, if the crate has one.
    pub(super) fn rust_name(&self) -> Option<String> {
        Some(match *self {
            Self::Bool => "u8".to_owned(),
            Self::Enum(size) => format!("i{}", size * 8),
            Self::Number(scalar, 1) => scalar.rust_name().to_owned(),
            Self::Number(ScalarType::Half, lanes) => {
                format!("[f16; {}]", lanes.next_power_of_two())
            }
            Self::Number(scalar, lanes) => format!("{scalar:?}{lanes}"),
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
            Self::Number(scalar, lanes) => write!(f, "{}{lanes}", scalar.opencl_name()),
            Self::Object(name) => f.write_str(name),
            Self::Array { size, .. } => {
                let element = self.innermost();
                write!(f, "{element}[{}]", size / element.size().unwrap_or(1).max(1))
            }
            Self::Record(record) => write!(f, "({} bytes)", record.size),
        }
    }
}
