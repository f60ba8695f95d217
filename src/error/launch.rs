//! Why a launch was refused.

use std::fmt;

use super::Status;

/// A launch that was refused before the driver saw it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct LaunchError {
    /// The kernel's name.
    pub kernel: String,
    /// The index, from 0, of the argument at fault, and its parameter's declaration if known.
    pub argument: Option<(usize, Option<String>)>,
    /// What was wrong.
    pub problem: LaunchProblem,
}

impl fmt::Display for LaunchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}`", self.kernel)?;
        match &self.argument {
            Some((index, Some(declaration))) => write!(f, ", argument {index} (`{declaration}`)")?,
            Some((index, None)) => write!(f, ", argument {index}")?,
            None => {}
        }
        write!(f, ": {}", self.problem)
    }
}

/// What was wrong with a launch.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum LaunchProblem {
    /// Too few or too many arguments.
    #[error("expected {expected} arguments{parameters}, found {found}")]
    ArgumentCount { expected: usize, found: usize, parameters: String },

    /// An argument with a name that no parameter has.
    #[error("it has no parameter `{name}`; its parameters are `{}`", parameters.join("`, `"))]
    UnknownName { name: String, parameters: Vec<String> },

    /// Parameters that were neither named nor bound.
    #[error("no argument is given for `{}`", names.join("`, `"))]
    MissingArguments { names: Vec<String> },

    /// Two arguments of one name.
    #[error("it is given twice")]
    RepeatedName,

    /// More or fewer names than arguments.
    #[error("found {names} names for {values} arguments")]
    NameCount { names: usize, values: usize },

    /// A name, where the driver does not tell those of the parameters.
    #[error("the driver does not tell the names of its parameters; give the arguments in order")]
    UnnamedParameters,

    /// A `SameAs` that points past the last parameter, or to a `SameAs`.
    #[error("`SameAs` points to argument {original}, which does not exist or is a `SameAs` too")]
    NoOriginal { original: usize },

    /// An argument of the wrong kind or type. `detail` is empty, or lines that compare layouts.
    #[error("expected {expected}, found {found}{detail}")]
    Type { expected: String, found: String, detail: String },

    /// `&mut` for a `const` pointer, together with `&` of the same type for a pointer that lacks it.
    #[error(
        "it is swapped with argument {other} (`{declaration}`): `&mut` is passed for the pointer \
         that is `const`, and `&` for the one that is not"
    )]
    Swapped { other: usize, declaration: String },

    /// An image whose format the device has only for other kinds of access.
    #[error("the device does not have this image's format for `{qualifier}` images")]
    ImageFormat { qualifier: &'static str },

    /// An argument whose type could not be checked, and which the driver then refused.
    #[error("clSetKernelArg failed with {0}, so its type is not the parameter's")]
    RefusedByDriver(Status),

    /// An argument from another context.
    #[error("it belongs to another context than the kernel")]
    WrongContext,

    /// An argument of a safe kernel whose size does not go with the range.
    #[error("expected {expected}, found {found}")]
    Shape { expected: String, found: String },

    /// A safe kernel that breaks a rule which rustc cannot check.
    #[error("{file}:{line}: {reason}")]
    Untranslatable { file: &'static str, line: u32, reason: String },

    /// A safe kernel whose arguments are too large together.
    #[error(
        "its arguments need {bytes} bytes, and the limit is {limit}; pass large values in a buffer"
    )]
    ArgumentBytes { bytes: usize, limit: usize },

    /// Too much data for a `constant` pointer.
    #[error("{bytes} bytes exceed the device's limit of {limit} for `constant` memory")]
    ConstantMemory { bytes: usize, limit: u64 },

    /// The kernel's own local memory and its `Local` arguments are too much together.
    #[error("needs {bytes} bytes of local memory, but the device has {limit}")]
    LocalMemory { bytes: u128, limit: u64 },

    /// The local size or the offset has another number of dimensions than the global size.
    #[error("the {part} has {found} dimensions, but the global size has {expected}")]
    Dimensions { part: &'static str, expected: usize, found: usize },

    /// More work-items than the device can count.
    #[error("global size {global:?} at offset {offset:?} exceeds the device's limit of {limit}")]
    GlobalSize { global: Vec<usize>, offset: Vec<usize>, limit: usize },

    /// A local size of 0, or one past the device's limit in one dimension.
    #[error("local size {local} in dimension {dimension} is not between 1 and {limit}")]
    LocalSize { dimension: usize, local: usize, limit: usize },

    /// Too many work-items in a group.
    #[error("local size {local:?} exceeds this kernel's limit of {limit} work-items in a group")]
    GroupSize { local: Vec<usize>, limit: usize },

    /// More work-groups than the driver can count.
    #[error("{groups} work-groups exceed the device's limit of {limit}; use a larger local size")]
    GroupCount { groups: usize, limit: usize },

    /// The groups do not tile the range.
    #[error("local size {local} does not divide global size {global} in dimension {dimension}")]
    Indivisible { dimension: usize, global: usize, local: usize },

    /// The range contradicts the kernel's `reqd_work_group_size`.
    #[error("local size {local:?} differs from the kernel's reqd_work_group_size {required:?}")]
    RequiredGroupSize { local: [usize; 3], required: [usize; 3] },
}
