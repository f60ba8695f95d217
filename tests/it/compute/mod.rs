//! The compute layer against the standard library.

mod collect;
mod deadline;
// These check their results with the arithmetic that safe kernels give the host's vectors.
#[cfg(feature = "kernels")]
mod elements;
mod engine;
mod groups;
mod histogram;
mod iter;
#[cfg(feature = "kernels")]
mod kernel;
#[cfg(target_pointer_width = "64")]
mod large;
mod merge;
mod misuse;
mod permute;
mod random;
mod reduce;
mod scan;
mod search;
mod segments;
mod sort;
mod support;
mod trace;
