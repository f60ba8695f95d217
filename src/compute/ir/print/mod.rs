//! Prints the IR as OpenCL C.

mod body;
#[cfg(feature = "kernels")]
mod closure;
#[cfg(feature = "kernels")]
mod declarations;
#[cfg(feature = "kernels")]
mod faults;
mod functions;
#[cfg(feature = "kernels")]
mod kernel;
#[cfg(feature = "kernels")]
mod layout;
mod names;
mod routines;
#[cfg(feature = "kernels")]
mod style;

pub(crate) use self::functions::struct_bytes;
#[cfg(feature = "kernels")]
pub(crate) use self::{declarations::WORDS_IN_AN_ARGUMENT, layout::unrolled, style::KernelStyle};
use super::Kind;

/// The value of type `kind` whose bits are the low ones of the `ulong` called `word`.
fn from_word(kind: Kind, word: &str) -> String {
    format!("as_{}(({}){word})", kind.c_name(), kind.unsigned().c_name())
}
