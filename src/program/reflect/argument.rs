//! The types of arguments.

use std::fmt;

use crate::element::{Element, ElementType, type_of};

/// What the type check needs to know about an argument.
#[derive(Clone, Copy, Debug)]
pub enum ArgType {
    Value(&'static ElementType),
    /// A buffer, a view, shared virtual memory or a null pointer.
    Pointer {
        element: &'static ElementType,
        writes: bool,
    },
    Local(&'static ElementType),
    Object(&'static ObjectType),
}

/// An image, a sampler or a pipe, as borrowed for a launch.
#[derive(Debug)]
pub struct ObjectType {
    /// Such as `image2d_t` or `sampler_t`; `pipe` for a pipe.
    pub(crate) opencl_name: &'static str,
    /// What errors call the argument, such as `Image2d`.
    pub(crate) rust_name: &'static str,
    /// Whether the borrow lets the kernel write.
    pub(crate) writable: bool,
    /// A pipe's packet.
    pub(crate) packet: Option<&'static ElementType>,
}

impl ArgType {
    #[inline]
    pub(crate) const fn pointer<T: Element>(writes: bool) -> Self {
        Self::Pointer { element: type_of::<T>(), writes }
    }

    /// The type of the value, of what is pointed to, or of a pipe's packets.
    pub(crate) fn element(self) -> Option<&'static ElementType> {
        match self {
            Self::Value(element) | Self::Pointer { element, .. } | Self::Local(element) => {
                Some(element)
            }
            Self::Object(object) => object.packet,
        }
    }

    /// A non-zero word that is equal only for equal types, whether they are written or not.
    #[inline]
    pub(crate) fn key(self) -> usize {
        // Descriptions are aligned to at least 4, which leaves room for the variant.
        match self {
            Self::Value(element) => std::ptr::from_ref(element).addr(),
            Self::Pointer { element, .. } => std::ptr::from_ref(element).addr() | 1,
            Self::Local(element) => std::ptr::from_ref(element).addr() | 2,
            Self::Object(object) => std::ptr::from_ref(object).addr() | 3,
        }
    }
}

impl fmt::Display for ArgType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(element) => write!(f, "`{element}`"),
            Self::Pointer { element, .. } => write!(f, "`Buffer<{element}>`"),
            Self::Local(element) => write!(f, "`Local<{element}>`"),
            Self::Object(object) => {
                write!(f, "`&{}{}`", if object.writable { "mut " } else { "" }, object.rust_name)
            }
        }
    }
}
