//! Tests of the public API on real drivers.

#[cfg(feature = "algorithms")]
mod compute;
mod device;
#[cfg(feature = "doctor")]
mod doctor;
mod element;
mod interop;
mod kernel;
mod logging;
mod memory;
mod model;
mod program;
mod queue;
mod support;
