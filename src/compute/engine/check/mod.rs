//! Finds out whether a driver computes correctly, before generated code first runs on it.
//!
//! One program computes a few hundred expressions on edge values, and the host compares the results
//! with its own. Only what OpenCL guarantees is compared: no subnormal numbers, no last digits of a
//! quotient, and no long routines such as `sin`.
//!
//! If a result is wrong, the same expressions run again with their values hidden from the optimiser
//! (see [`semantics`](crate::compute::ir::semantics)), as all generated code then does. An
//! operation that is still wrong is refused. The verdict is kept in the cache folder.

mod cases;
mod probe;
mod reference;
mod term;
#[cfg(test)]
mod tests;
mod verdict;

pub(super) use self::verdict::Verdict;
