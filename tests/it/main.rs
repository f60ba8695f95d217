//! Tests of the public API on real drivers.

#[cfg(feature = "algorithms")]
mod algorithm;
mod device;
mod extras;
mod kernel;
mod logging;
mod memory;
mod model;
mod program;
mod queue;
#[cfg(feature = "algorithms")]
mod random;
#[cfg(feature = "algorithms")]
mod sort;
mod support;
