//! Building OpenCL C.
//!
//! [`Program::build`] takes a string and [`Program::from_file`] a path, and an [`EmbeddedFolder`]
//! ships sources inside the executable. A [`ProgramBuilder`] adds
//! headers, defines and options, and can compile [`ProgramObject`]s to be linked. A failure lists
//! the compiler's diagnostics at their places in your own files. A built program describes its
//! kernels by their [`Signature`]s, and is kept in a [`ProgramCache`] on drivers where that pays.

// Each group of modules uses only those above it.
mod diagnostics;
mod signature;

mod cache;
mod source;

mod compile;

mod reflect;

mod built;

mod builder;
mod info;
mod link;
mod load;

#[cfg(test)]
mod fault_tests;

#[cfg(feature = "algorithms")]
pub(crate) use self::cache::DriverRecord;
pub(crate) use self::reflect::{ArgType, ObjectType};
pub use self::{
    builder::ProgramBuilder,
    built::Program,
    cache::ProgramCache,
    compile::options::BuildOption,
    link::ProgramObject,
    signature::{AddressSpace, ImageAccess, Parameter, Signature},
    source::{DefineValue, EmbeddedFolder},
};
