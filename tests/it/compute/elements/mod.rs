//! Structs, vectors and arrays as items.

mod chains;
#[cfg(feature = "kernels")]
mod generic;
mod moving;
mod support;
