//! Whether an argument's type fits a kernel's parameter.
//!
//! Drivers report a parameter's type by name. Built-in names need nothing more; what any other name
//! means is asked of the compiler, when an argument is first passed for it.

mod argument;
mod compare;
mod declarations;
mod device_type;
mod name;
mod oracle;
mod probe;

use std::collections::HashSet;

pub use self::argument::{ArgType, ObjectType};
use self::{
    compare::{Mismatch, Passing},
    device_type::DeviceType,
    name::TypeName,
};
pub(super) use self::{
    declarations::{defined_name, tokens},
    oracle::Types,
    probe::{Answer, Answers},
};
use super::{AddressSpace, ImageAccess, Parameter, Program, Signature};
use crate::{element::ElementType, error::LaunchProblem, logging::report};

/// The kernel's position, the argument's position and its type's key, of arguments that fit.
type Accepted = HashSet<(usize, usize, usize)>;

impl Program {
    /// Checks one argument of the kernel at `kernel` in `Built::signatures`. No lock is held, and a
    /// kernel asks only when the type differs from the last one that was accepted.
    pub(crate) fn check_argument(
        &self,
        kernel: usize,
        index: usize,
        found: ArgType,
    ) -> Result<(), LaunchProblem> {
        let (accepted, verdict) = (&self.built.types.accepted, (kernel, index, found.key()));
        if accepted.lock().contains(&verdict) {
            return Ok(());
        }
        let signature = &self.built.signatures[kernel];
        match signature.parameters() {
            Some(known) => {
                Check { program: self, signature, parameter: &known[index], found }.run()?
            }
            None => report!(
                Warning,
                "kernel `{}`, argument {index}: the driver does not describe the parameter, so \
                 {found} is not checked",
                signature.name()
            ),
        }
        accepted.lock().insert(verdict);
        Ok(())
    }
}

struct Check<'a> {
    program: &'a Program,
    signature: &'a Signature,
    parameter: &'a Parameter,
    found: ArgType,
}

impl Check<'_> {
    fn run(&self) -> Result<(), LaunchProblem> {
        let element = match self.found {
            ArgType::Value(element) | ArgType::Pointer(element) | ArgType::Local(element) => {
                Some(element)
            }
            ArgType::Object(object) => object.packet,
        };
        let name = TypeName::of(self.parameter);
        let types = &self.program.built.types;
        let meanings = types.meanings(&self.program.context, self.signature, &name, element);
        // A name has several meanings if linked sources disagree. Any of them may be the kernel's.
        let mut refusal = None;
        for meaning in &meanings {
            match self.fits(meaning, element) {
                Ok(()) => {
                    if *meaning == DeviceType::Unknown {
                        report!(
                            Warning,
                            "kernel `{}`: cannot find out what the type of `{}` is, so only the \
                             kind of {} is checked",
                            self.signature.name(),
                            self.parameter,
                            self.found
                        );
                    }
                    return Ok(());
                }
                Err(mismatch) => refusal = refusal.or(Some((meaning, mismatch))),
            }
        }
        refusal.map_or(Ok(()), |(meaning, Mismatch(detail))| {
            let (expected, found) = (self.expected(&name, meaning), self.found.to_string());
            Err(LaunchProblem::Type { expected, found, detail })
        })
    }

    fn fits(&self, meaning: &DeviceType, element: Option<&ElementType>) -> Result<(), Mismatch> {
        let Parameter { address_space, access, is_pipe, .. } = *self.parameter;
        let is_object = access.is_some() || is_pipe || matches!(meaning, DeviceType::Object(_));
        let passing = match (self.found, address_space) {
            (ArgType::Object(object), _) if self.is_kind_of(object, meaning) => {
                let writes =
                    matches!(access, Some(ImageAccess::WriteOnly | ImageAccess::ReadWrite));
                if writes && !object.writable {
                    return Err(Mismatch("; the kernel writes to it, so pass `&mut`".into()));
                }
                Passing::Packet
            }
            (ArgType::Value(_), AddressSpace::Private) if !is_object => Passing::Value,
            (ArgType::Pointer(_), AddressSpace::Global | AddressSpace::Constant)
            | (ArgType::Local(_), AddressSpace::Local)
                if !is_object =>
            {
                Passing::Pointer
            }
            _ => return Err(Mismatch::default()),
        };
        element.map_or(Ok(()), |element| compare::compare(element, meaning, passing))
    }

    fn is_kind_of(&self, object: &ObjectType, meaning: &DeviceType) -> bool {
        match meaning {
            _ if self.parameter.is_pipe => object.opencl_name == "pipe",
            DeviceType::Object(name) => object.opencl_name == *name,
            DeviceType::Unknown if self.parameter.access.is_some() => {
                object.opencl_name.starts_with("image")
            }
            DeviceType::Unknown => {
                object.opencl_name == "sampler_t"
                    && self.parameter.address_space == AddressSpace::Private
            }
            _ => false,
        }
    }

    fn expected(&self, name: &TypeName, meaning: &DeviceType) -> String {
        let pipe = self.parameter.is_pipe;
        let element = match (meaning, meaning.innermost().rust_name()) {
            (DeviceType::Object(object), _) => return format!("`{object}`"),
            _ if self.parameter.access.is_some() && !pipe => return "an image".into(),
            (DeviceType::Void, _) => "_".to_owned(),
            (_, Some(rust_name)) => rust_name,
            (_, None) => {
                let holder = match self.parameter.address_space {
                    _ if pipe => "a pipe of ",
                    AddressSpace::Private => "",
                    AddressSpace::Local => "`Local` memory of ",
                    _ => "a buffer of ",
                };
                return format!("{holder}the kernel's `{}`", name.base);
            }
        };
        match self.parameter.address_space {
            _ if pipe => format!("`Pipe<{element}>`"),
            AddressSpace::Private => format!("`{element}`"),
            AddressSpace::Local => format!("`Local<{element}>`"),
            _ => format!("`Buffer<{element}>`"),
        }
    }
}
