//! Structs, vectors and arrays as items.

mod chains;
mod generic;
mod moving;
mod support;
