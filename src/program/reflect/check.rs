//! Whether an argument's type fits a kernel's parameter.

use super::{
    ArgType, ObjectType,
    compare::{self, Mismatch, Passing},
    device_type::DeviceType,
    type_name::TypeName,
    types::Types,
};
use crate::{
    context::Context,
    element::ElementType,
    error::LaunchProblem,
    logging::report,
    program::{AddressSpace, ImageAccess, Parameter, Signature},
};

impl Types {
    /// Checks arguments, each with its position, of the program's kernel number `kernel`.
    /// They come together so that one probe program answers for all of them.
    pub(crate) fn check_arguments(
        &self,
        context: &Context,
        kernel: usize,
        signature: &Signature,
        arguments: &[(usize, ArgType)],
    ) -> Result<(), (usize, LaunchProblem)> {
        let key = |&(index, found): &(usize, ArgType)| (kernel, index, found.key());
        let is_new = |argument: &&_| !self.accepted.lock().contains(&key(argument));
        let new: Vec<_> = arguments.iter().filter(is_new).copied().collect();
        if let Some(parameters) = signature.parameters() {
            let passed = new.iter().map(|&(index, found)| (&parameters[index], found.element()));
            self.learn(context, signature, passed);
        }
        for (index, found) in new {
            match signature.parameters() {
                Some(known) => Check { types: self, signature, parameter: &known[index], found }
                    .run()
                    .map_err(|problem| (index, problem))?,
                None => report!(
                    Warning,
                    "kernel `{}`, argument {index}: the driver does not describe the parameter, \
                     so {found} is not checked",
                    signature.name()
                ),
            }
            self.accepted.lock().insert(key(&(index, found)));
        }
        Ok(())
    }

    /// The size of a checked parameter without the padding at its end, unless its type is built in.
    pub(crate) fn unpadded_size(&self, signature: &Signature, index: usize) -> Option<usize> {
        let name = TypeName::of(&signature.parameters()?[index]);
        if name.builtin().is_some() {
            return None;
        }
        let meanings = self.meanings(signature, &name);
        meanings.iter().filter_map(DeviceType::unpadded_size).max()
    }
}

struct Check<'a> {
    types: &'a Types,
    signature: &'a Signature,
    parameter: &'a Parameter,
    found: ArgType,
}

impl Check<'_> {
    fn run(&self) -> Result<(), LaunchProblem> {
        let (element, name) = (self.found.element(), TypeName::of(self.parameter));
        let meanings = self.types.meanings(self.signature, &name);
        // A name has several meanings if linked sources disagree. Any of them may be the kernel's.
        let mut refusal = None;
        for meaning in &meanings {
            match self.fits(meaning, element) {
                Ok(()) => {
                    self.warn_if_unknown(meaning);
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

    fn warn_if_unknown(&self, meaning: &DeviceType) {
        let checked = match meaning {
            DeviceType::Unknown => "kind",
            DeviceType::Record(record)
                if record.members.is_empty() && record.unnamed.is_empty() =>
            {
                "size"
            }
            _ => return,
        };
        report!(
            Warning,
            "kernel `{}`: cannot find out what the type of `{}` is, so only the {checked} of {} \
             is checked",
            self.signature.name(),
            self.parameter,
            self.found
        );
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
            (ArgType::Pointer { .. }, AddressSpace::Global | AddressSpace::Constant)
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
