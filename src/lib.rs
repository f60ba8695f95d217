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
//! | find out what happened | [`Error`], [`LogLevel`], [`Profile`](queue::Profile) |
//!
//! On a driver that works, code without `unsafe` cannot corrupt memory or silently get a wrong value
//! through this crate, and leaves the rest of the process alone. A driver that is known, or found, to
//! compute wrongly is worked around or refused. The crate cannot vouch for OpenCL C that you wrote, so
//! [`Kernel::launch`] is `unsafe`.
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
pub mod element;
pub mod logging;
mod version;

pub mod error;
mod fork;
mod lock;

mod ffi;

pub mod device;

mod runtime;

mod context;

pub mod queue;

pub mod memory;

pub mod program;

pub mod kernel;

pub mod interop;

#[cfg(feature = "algorithms")]
pub mod compute;

#[cfg(test)]
mod fault_tests;

#[cfg(all(doctest, feature = "algorithms", feature = "half", feature = "image"))]
#[cfg(all(feature = "ndarray", feature = "serde"))]
mod manual;

#[cfg(feature = "algorithms")]
#[doc(inline)]
pub use self::compute::{Expr, Iter, Random, range};
#[cfg(feature = "half")]
#[doc(hidden)]
pub use self::interop::{Half2, Half3, Half4, Half8, Half16};
#[cfg(feature = "algorithms")]
#[doc(hidden)]
pub use self::{
    compute::{Strategy, Weights, philox4x32, repeat, repeat_while},
    error::AlgorithmError,
};
#[doc(inline)]
pub use self::{
    context::Context,
    device::{Capabilities, Device, Platform},
    element::Element,
    error::{Error, ProgramBuildFailure, Result},
    kernel::{Kernel, Local, NdRange},
    logging::LogLevel,
    memory::{Buffer, Pinned, View, ViewMut, image::Image2d},
    program::Program,
    queue::{Event, Queue, QueuePool},
};
// These can be named from the root too. The reference lists them in their modules only, so that its
// front page stays short.
#[doc(hidden)]
pub use self::{
    device::{DeviceInfo, DeviceKind, Version},
    element::{bytemuck, vector::*},
    error::{Refused, Unsupported},
    interop::UserEvent,
    kernel::{Args, In, InOut, TypedKernel},
    logging::set_log_level,
    memory::{
        Mapped, Pending, Pipe, Window,
        image::{
            Addressing, Coordinates, Dim2, Filter, Image, Image1d, Image1dArray, Image1dBuffer,
            Image2dArray, Image3d, ImageFormat, MappedImage, Pixel, Sampler, pixel,
        },
        svm::{FineSvm, Svm},
    },
    program::{BuildOption, DefineValue, ProgramBuilder, ProgramCache, ProgramObject},
    queue::Timing,
};
