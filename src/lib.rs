//! Safe OpenCL.

#![deny(unsafe_code)]

/// Fails to compile unless the types can be shared by threads.
macro_rules! assert_send_sync {
    ($($ty:ty),+) => {
        const _: () = {
            const fn check<T: Send + Sync>() {}
            $(check::<$ty>();)+
        };
    };
}

// Each group of modules uses only those above it.
mod capabilities;
mod logging;
mod version;

mod element;
mod error;
mod lock;

mod ffi;

mod platform;

mod device;

mod runtime;

mod context;
mod event;
mod profile;

mod queue;

mod memory;

mod program;

mod kernel;

mod image;
mod native;
mod pipe;
mod queue_pool;
mod svm;

mod interop;
mod migrate;

#[cfg(feature = "algorithms")]
mod expr;

#[cfg(feature = "algorithms")]
mod algorithm;

#[cfg(test)]
mod fault_tests;

#[cfg(feature = "algorithms")]
#[allow(unused_imports)]
pub use self::{algorithm::*, expr::*};
#[allow(unused_imports)]
pub use self::{
    capabilities::Capabilities,
    context::*,
    device::*,
    element::*,
    error::*,
    event::*,
    image::*,
    interop::*,
    kernel::*,
    logging::{LogLevel, ParseLogLevelError, log_level, set_log_level},
    memory::*,
    native::*,
    pipe::Pipe,
    platform::Platform,
    profile::Profile,
    program::*,
    queue::{Queue, QueueBuilder},
    queue_pool::*,
    runtime::{CommandRecord, PoolStats, Timing},
    svm::*,
    version::Version,
};
