//! Tests of the public API on real drivers.

#[cfg(feature = "algorithms")]
mod algorithm;
#[cfg(feature = "algorithms")]
mod composed;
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
