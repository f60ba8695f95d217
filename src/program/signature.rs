//! What the driver says about a program's kernels and their parameters.

use std::fmt;

use crate::{
    context::Context,
    error::{Error, Result, Status},
    ffi::{Handle, kind, sys},
};

/// A kernel's name and parameters. It displays as a declaration in OpenCL C.
///
/// ```
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// let program = safecl::Program::build(&context, "kernel void k(global const float* x) {}")?;
/// let kernel = program.kernel("k")?;
/// assert_eq!(kernel.signature().to_string(), "kernel void k(global const float* x)");
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The name that the driver knows the kernel by.
    pub(crate) symbol: String,
    /// How much of `symbol` the driver has added.
    prefix_len: usize,
    pub(super) parameter_count: usize,
    pub(super) parameters: Option<Vec<Parameter>>,
}

/// One parameter of a kernel. It displays as its declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type as the driver spells it, without qualifiers and with typedefs unresolved. An integer
    /// of SPIR-V, which may be signed or not, is spelt like `signless int`.
    pub type_name: String,
    /// Where a pointer points; `Private` for a value.
    pub address_space: AddressSpace,
    /// What the kernel may do with an image or a pipe.
    pub access: Option<ImageAccess>,
    /// Whether it points to `const` data.
    pub is_const: bool,
    /// Whether it is a pipe, of which `type_name` is the packet.
    pub is_pipe: bool,
}

/// One of OpenCL C's address spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpace {
    /// Memory that all work-items share.
    Global,
    /// Read-only memory that all work-items share.
    Constant,
    /// Memory that a work-group shares.
    Local,
    /// A work-item's own memory.
    Private,
}

/// What a kernel may do with an image or a pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageAccess {
    /// `read_only`
    ReadOnly,
    /// `write_only`
    WriteOnly,
    /// `read_write`
    ReadWrite,
}

impl Signature {
    pub(super) fn new(
        symbol: String,
        parameter_count: usize,
        parameters: Option<Vec<Parameter>>,
    ) -> Self {
        Self { symbol, prefix_len: 0, parameter_count, parameters }
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.symbol[self.prefix_len..]
    }

    /// How many arguments the kernel takes.
    pub fn parameter_count(&self) -> usize {
        self.parameter_count
    }

    /// The parameters, unless the driver does not describe them.
    pub fn parameters(&self) -> Option<&[Parameter]> {
        self.parameters.as_deref()
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = match self.parameters() {
            Some(known) => known.iter().map(Parameter::to_string).collect(),
            None => vec!["?".to_owned(); self.parameter_count],
        };
        write!(f, "kernel void {}({})", self.name(), parameters.join(", "))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.access, self.address_space) {
            (Some(ImageAccess::ReadOnly), _) => "read_only ",
            (Some(ImageAccess::WriteOnly), _) => "write_only ",
            (Some(ImageAccess::ReadWrite), _) => "read_write ",
            (None, AddressSpace::Global) if self.is_const => "global const ",
            (None, AddressSpace::Global) => "global ",
            (None, AddressSpace::Constant) => "constant ",
            (None, AddressSpace::Local) => "local ",
            (None, AddressSpace::Private) => "",
        })?;
        write!(f, "{}{} {}", if self.is_pipe { "pipe " } else { "" }, self.type_name, self.name)
    }
}

/// Gives kernels the names that they have in the source, and sorts them by those.
pub(super) fn restore_names(context: &Context, signatures: &mut [Signature]) {
    const PREFIX: &str = "_cl_";
    if !context.device().bugs().renames_kernels_like_built_ins {
        return;
    }
    for index in 0..signatures.len() {
        let name = signatures[index].symbol.strip_prefix(PREFIX);
        if name.is_some_and(|name| signatures.iter().all(|other| other.symbol != name)) {
            signatures[index].prefix_len = PREFIX.len();
        }
    }
    signatures.sort_by(|a, b| a.name().cmp(b.name()));
}

/// Starts the name of an integer type that may also be the unsigned one.
pub(super) const SIGNLESS: &str = "signless ";

/// SPIR-V's integers have no sign, and drivers call them signed unless the module says more.
pub(super) fn forget_signs(signatures: &mut [Signature]) {
    for parameter in signatures.iter_mut().flat_map(|kernel| &mut kernel.parameters).flatten() {
        let stem = parameter.type_name.trim_end_matches(|c: char| c == '*' || c.is_ascii_digit());
        if matches!(stem, "char" | "short" | "int" | "long") {
            parameter.type_name.insert_str(0, SIGNLESS);
        }
    }
}

/// Creates every kernel to ask about it. `CL_PROGRAM_KERNEL_NAMES` would be quicker, but crashes
/// NVIDIA's driver if there are none.
pub(super) fn read_all(program: &Handle<kind::Program>) -> Result<Vec<Signature>> {
    let kernels = match program.create_all_kernels() {
        Err(Error::Call { status: Status::INVALID_PROGRAM_EXECUTABLE, .. }) => Vec::new(),
        other => other?,
    };
    let mut signatures = kernels.iter().map(read).collect::<Result<Vec<_>>>()?;
    signatures.sort_by(|a, b| a.symbol.cmp(&b.symbol));
    Ok(signatures)
}

fn read(kernel: &Handle<kind::Kernel>) -> Result<Signature> {
    let count: u32 = kernel.info(sys::CL_KERNEL_NUM_ARGS)?;
    let parameters = match (0..count).map(|index| read_parameter(kernel, index)).collect() {
        Err(Error::Call { status: Status::KERNEL_ARG_INFO_NOT_AVAILABLE, .. }) => None,
        other => Some(other?),
    };
    Ok(Signature::new(kernel.info(sys::CL_KERNEL_FUNCTION_NAME)?, count as usize, parameters))
}

fn read_parameter(kernel: &Handle<kind::Kernel>, index: u32) -> Result<Parameter> {
    // This is 64 bits wide in C, whatever `opencl-sys` says.
    let qualifiers: u64 = kernel.argument_info(index, sys::CL_KERNEL_ARG_TYPE_QUALIFIER)?;
    let type_name: String = kernel.argument_info(index, sys::CL_KERNEL_ARG_TYPE_NAME)?;
    Ok(Parameter {
        name: kernel.argument_info(index, sys::CL_KERNEL_ARG_NAME)?,
        address_space: match kernel.argument_info(index, sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER)? {
            sys::CL_KERNEL_ARG_ADDRESS_GLOBAL => AddressSpace::Global,
            sys::CL_KERNEL_ARG_ADDRESS_CONSTANT => AddressSpace::Constant,
            sys::CL_KERNEL_ARG_ADDRESS_LOCAL => AddressSpace::Local,
            _ => AddressSpace::Private,
        },
        access: match kernel.argument_info(index, sys::CL_KERNEL_ARG_ACCESS_QUALIFIER)? {
            // Intel's GPUs describe a buffer of a binary like this, with the access of an image.
            _ if type_name.starts_with("__opaque_ptr") => None,
            sys::CL_KERNEL_ARG_ACCESS_READ_ONLY => Some(ImageAccess::ReadOnly),
            sys::CL_KERNEL_ARG_ACCESS_WRITE_ONLY => Some(ImageAccess::WriteOnly),
            sys::CL_KERNEL_ARG_ACCESS_READ_WRITE => Some(ImageAccess::ReadWrite),
            _ => None,
        },
        type_name,
        is_const: qualifiers & u64::from(sys::CL_KERNEL_ARG_TYPE_CONST) != 0,
        is_pipe: qualifiers & u64::from(sys::CL_KERNEL_ARG_TYPE_PIPE) != 0,
    })
}
