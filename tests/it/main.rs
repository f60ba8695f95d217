//! Tests of the public API on real drivers.

#[cfg(feature = "algorithms")]
mod algorithm;
#[cfg(feature = "algorithms")]
mod sort;
