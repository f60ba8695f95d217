//! The algorithms against the standard library.

mod expressions;
mod large;
mod loops;
mod maps;
mod misuse;
mod reductions;
mod scans;
pub mod support;
