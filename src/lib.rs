//! Safe, idiomatic OpenCL at the cost of bare C.
//!
//! ```
//! use safecl::{Buffer, Context, Device, Program, Queue};
//!
//! let context = Context::new(&Device::best()?)?;
//! let queue = Queue::new(&context)?;
//! let source = "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }";
//! let twice = Program::build(&context, source)?.kernel("twice")?;
//!
//! let mut x = Buffer::from_slice(&queue, &[1.0f32, 2.0, 3.0])?;
//! // SAFETY: each work-item touches its own element of `x`.
//! unsafe { twice.launch(&queue, x.len(), (&mut x,))? };
//! assert_eq!(x.to_vec(&queue)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), safecl::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | find a device, and send it work | [`Device`], [`Context`], [`Queue`] |
//! | hold and move data | [`Buffer`], [`Pinned`], [`Image`], [`Svm`] |
//! | build and run OpenCL C | [`Program`], [`Kernel`] |
//! | compute with no OpenCL C and no `unsafe` | `Buffer::iter`, `Buffer::sort` (feature `algorithms`) |
//! | use several devices | [`QueuePool`] |
//! | find out what happened | [`Error`], [`LogLevel`], [`Profile`] |
//!
//! Code without `unsafe` cannot corrupt memory, crash, hang or silently get a wrong value through
//! this crate. It cannot vouch for OpenCL C that you wrote, so [`Kernel::launch`] is `unsafe`.
//! The manual is in the repository's `docs` folder.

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

#[cfg(all(doctest, feature = "algorithms", feature = "half", feature = "image"))]
#[cfg(all(feature = "ndarray", feature = "serde"))]
mod manual;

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
