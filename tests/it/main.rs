//! Tests of the public API on real drivers.

#[cfg(feature = "algorithms")]
mod algorithm;
mod extras;
mod program;
#[cfg(feature = "algorithms")]
mod sort;
mod support;
