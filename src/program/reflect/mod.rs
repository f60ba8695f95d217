//! What a program's kernels take, and whether an argument fits.
//!
//! Drivers report a parameter's type by name. Built-in names need nothing more. The meaning of any
//! other name is asked of the compiler with a probe program, when an argument is first passed for
//! it. The source only suggests what to ask, so macros and conditions hide nothing.

mod argument;
mod check;
mod compare;
mod device_type;
mod members;
mod probe;
mod scalars;
mod scope;
mod type_name;
mod types;
mod words;

pub use self::argument::{ArgType, ObjectType};
pub(super) use self::{probe::Answer, types::Types};
