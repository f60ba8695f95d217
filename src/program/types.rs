//! Whether an argument's type fits a kernel's parameter.

use std::fmt;

use super::{AddressSpace, ImageAccess, Parameter, Program};
use crate::{
    element::{ElementType, ScalarType, Shape},
    error::LaunchProblem,
};

/// All that the check needs to know about an argument.
#[derive(Clone, Copy, Debug)]
pub enum ArgType {
    Value(&'static ElementType),
    /// A buffer, a view, shared virtual memory or a null pointer.
    Pointer(&'static ElementType),
    Local(&'static ElementType),
    Object(&'static ObjectType),
}

/// An image, a sampler or a pipe, as borrowed for a launch.
#[derive(Debug)]
pub struct ObjectType {
    /// Such as `image2d_t` or `sampler_t`; `pipe` for a pipe.
    pub(crate) opencl_name: &'static str,
    /// What errors call the argument, such as `&Image2d`.
    pub(crate) rust_name: &'static str,
    /// Whether the borrow lets the kernel write.
    pub(crate) writable: bool,
    /// A pipe's packet.
    pub(crate) packet: Option<&'static ElementType>,
}

impl ArgType {
    /// A non-zero word that is equal only for equal types, by which a kernel remembers a verdict.
    #[inline]
    pub(crate) fn key(self) -> usize {
        // Descriptions are aligned to at least 4, which leaves room for the variant.
        match self {
            Self::Value(element) => std::ptr::from_ref(element).addr(),
            Self::Pointer(element) => std::ptr::from_ref(element).addr() | 1,
            Self::Local(element) => std::ptr::from_ref(element).addr() | 2,
            Self::Object(object) => std::ptr::from_ref(object).addr() | 3,
        }
    }
}

impl fmt::Display for ArgType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(element) => write!(f, "`{element}`"),
            Self::Pointer(element) => write!(f, "`Buffer<{element}>`"),
            Self::Local(element) => write!(f, "`Local<{element}>`"),
            Self::Object(object) => write!(f, "`{}`", object.rust_name),
        }
    }
}

impl Program {
    /// Checks one argument of the kernel at `kernel` in `Built::kernels`. No lock is held, and a
    /// kernel asks only when the type differs from the last one that was accepted.
    pub(crate) fn check_argument(
        &self,
        kernel: usize,
        index: usize,
        found: ArgType,
    ) -> Result<(), LaunchProblem> {
        let Some(parameters) = self.built.kernels[kernel].signature.parameters() else {
            return Ok(());
        };
        let parameter = &parameters[index];
        let base = parameter.type_name.trim_end_matches('*');
        let is_object = parameter.access.is_some() || parameter.is_pipe || base == "sampler_t";
        let builtin = builtin(base);
        let element_fits = |element| builtin.is_none_or(|shape| fits(element, shape));
        let accepted = match (found, parameter.address_space) {
            (ArgType::Object(object), _) => {
                is_object
                    && object_fits(object, parameter)
                    && object.packet.is_none_or(element_fits)
            }
            (ArgType::Value(element), AddressSpace::Private)
            | (ArgType::Pointer(element), AddressSpace::Global | AddressSpace::Constant)
            | (ArgType::Local(element), AddressSpace::Local) => !is_object && element_fits(element),
            _ => false,
        };
        if accepted {
            return Ok(());
        }
        let element = match builtin {
            Some(Shape::Scalar(scalar)) => scalar.rust_name().to_owned(),
            Some(Shape::Vector(scalar, lanes)) => format!("{scalar:?}{lanes}"),
            _ => base.to_owned(),
        };
        let expected = match parameter.address_space {
            _ if is_object => format!("`{base}`"),
            AddressSpace::Private => format!("`{element}`"),
            AddressSpace::Local => format!("`Local<{element}>`"),
            _ => format!("`Buffer<{element}>`"),
        };
        Err(LaunchProblem::Type { expected, found: found.to_string(), detail: String::new() })
    }
}

fn object_fits(object: &ObjectType, parameter: &Parameter) -> bool {
    let name = if parameter.is_pipe { "pipe" } else { &parameter.type_name };
    let writes = matches!(parameter.access, Some(ImageAccess::WriteOnly | ImageAccess::ReadWrite));
    object.opencl_name == name && (object.writable || !writes)
}

fn builtin(name: &str) -> Option<Shape> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let scalar = ScalarType::ALL.into_iter().find(|scalar| scalar.opencl_name() == stem)?;
    match &name[stem.len()..] {
        "" => Some(Shape::Scalar(scalar)),
        lanes @ ("2" | "3" | "4" | "8" | "16") => Some(Shape::Vector(scalar, lanes.parse().ok()?)),
        _ => None,
    }
}

fn fits(element: &ElementType, expected: Shape) -> bool {
    element.shape() == expected
}
