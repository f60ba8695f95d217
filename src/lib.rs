//! Safe, idiomatic OpenCL. Write kernels as Rust functions and launch them without `unsafe`, or bring
//! your own OpenCL C.
//!
//! ```
//! # #[cfg(feature = "kernels")] {
//! use safecl::{Buffer, Context, Device, Queue, compute::{Item, Out}};
//!
//! #[safecl::kernel]
//! fn scale(item: Item, y: Out<f32>, x: &[f32], factor: f32) {
//!     y.set(factor * x[item.index()]);
//! }
//!
//! let queue = Queue::new(&Context::new(&Device::best()?)?)?;
//! let x = Buffer::from_slice(&queue, &[1.0, 2.0, 3.0])?;
//! let mut y = Buffer::zeroed(&queue, 3)?;
//! scale(&queue, x.len(), &mut y, &x, 2.0)?;
//! assert_eq!(y.to_vec(&queue)?, [2.0, 4.0, 6.0]);
//! # }
//! # Ok::<(), safecl::Error>(())
//! ```
//!
//! | To | Start at | In the [`manual`] |
//! |---|---|---|
//! | find a device, and send it work | [`Device`], [`Context`], [`Queue`] | [Guide](manual::guide) |
//! | hold and move data | [`Buffer`], [`Pinned`], [`Image2d`] | [Guide](manual::guide#buffers), [images](manual::images) |
//! | write a kernel in Rust | `#[safecl::kernel]` | [Safe kernels](manual::kernels) |
//! | map, sum, scan and sort | `Buffer::iter`, `Buffer::sort` | [Algorithms](manual::algorithms) |
//! | build and run OpenCL C | [`Program`], [`Kernel`] | [Programs](manual::programs) |
//! | use several devices | [`QueuePool`] | [Devices](manual::devices) |
//! | give up on a long kernel | [`with_timeout`], [`Flag`] | [Services](manual::services) |
//! | find out what happened | [`Error`], [`LogLevel`] | [Drivers](manual::drivers) |
//!
//! On a driver that works, code without `unsafe` cannot corrupt memory or silently get a wrong value
//! through this crate, and leaves the rest of the process alone. A driver that is known, or found, to
//! compute wrongly is worked around or refused. The crate cannot vouch for OpenCL C that you wrote, so
//! [`Kernel::launch`] is `unsafe`. See [the safety model](manual::safety).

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

#[cfg(feature = "doctor")]
pub mod doctor;
// The attributes of its safe kernels name this crate.
#[cfg(feature = "doctor")]
extern crate self as safecl;

#[cfg(test)]
mod fault_tests;

// The code in its pages needs the default features.
#[cfg(all(doc, any(not(doctest), all(feature = "embed", feature = "kernels"))))]
pub mod manual;

/// Makes a function callable from [safe kernels](macro@kernel). It stays an ordinary function too.
///
/// Its body follows a kernel's rules. It may be generic, take references and closures, and return
/// a value, but it may not call itself.
///
/// ```
/// #[safecl::device]
/// fn smoothstep(t: f32) -> f32 {
///     let t = t.clamp(0.0, 1.0);
///     t * t * (3.0 - 2.0 * t)
/// }
///
/// assert_eq!(smoothstep(0.5), 0.5);
/// ```
#[cfg(feature = "kernels")]
#[doc(inline)]
pub use safecl_macros::device;
#[cfg(feature = "embed")]
#[doc(hidden)]
pub use safecl_macros::embedded_files;
/// Turns a Rust function into a kernel that is launched without `unsafe`.
///
/// The function's first parameter is an [`Item`](compute::Item) or a [`Group`](compute::Group). What
/// the attribute leaves under its name takes a [`Queue`], the size of the range, and then an
/// [argument](compute::Parameter) for each other parameter. It enqueues the kernel and returns.
/// [The manual](manual::kernels) describes the language.
///
/// ```
/// use safecl::{Buffer, compute::{Item, Out}};
///
/// #[safecl::kernel]
/// fn saxpy(item: Item, y: Out<f32>, x: &[f32], a: f32) {
///     y.set(a * x[item.index()] + y.get());
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let x = Buffer::from_slice(&queue, &[1.0, 2.0, 3.0])?;
/// let mut y = Buffer::filled(&queue, 3, 0.5)?;
/// saxpy(&queue, x.len(), &mut y, &x, 2.0)?;
/// assert_eq!(y.to_vec(&queue)?, [2.5, 4.5, 6.5]);
/// println!("{}", saxpy::source(&queue)?);
/// # Ok::<(), safecl::Error>(())
/// ```
///
/// | Option | Meaning |
/// |---|---|
/// | `group = 256`, `group = [16, 16]` | the size of a group; a kernel that takes a `Group` needs it |
/// | `halo = [1, 1]` | groups overlap by this many work-items on each side, which own no outputs |
#[cfg(feature = "kernels")]
#[doc(inline)]
pub use safecl_macros::kernel;

/// Lets the closure of an algorithm use ordinary Rust: `<`, `&&`, `if`, `match`, `as` and loops.
///
/// The closure sees plain values in the place of [`Expr`]s, and a slice in the place of a table. It
/// may capture values, and use all that a [`kernel`](macro@kernel) may, `#[safecl::device]` functions included.
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// use safecl::closure;
///
/// let x = Buffer::from_slice(&queue, &[-4.0f32, 9.0, 400.0, 16.0])?;
/// let limit = 100.0;
/// let roots = (x.iter().filter(closure!(|x| x < limit && !x.is_nan())))
///     .map(closure!(|x| if x < 0.0 { 0 } else { x.sqrt() as u32 }));
/// assert_eq!(roots.collect(&queue)?.to_vec(&queue)?, [0, 3, 4]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[cfg(feature = "kernels")]
#[doc(inline)]
pub use safecl_macros::closure;

#[cfg(feature = "algorithms")]
#[doc(inline)]
pub use self::compute::{Expr, ExprOf, Iter, Random, range};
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
    memory::{Buffer, Flag, Pinned, View, ViewMut, image::Image2d},
    program::Program,
    queue::{Event, Queue, QueuePool, with_deadline, with_timeout},
};
// These can be named from the root too. The reference lists them in their modules only, so that its
// front page stays short.
#[doc(hidden)]
pub use self::{
    device::{DeviceInfo, DeviceKind, Version},
    element::{bytemuck, vector::*},
    error::{Refused, Unsupported},
    interop::UserEvent,
    kernel::{Args, BoundKernel, In, InOut, SameAs, TypedKernel},
    logging::set_log_level,
    memory::{
        Mapped, Pending, Pipe, Window,
        image::{
            Addressing, Coordinates, Dim2, Filter, Image, Image1d, Image1dArray, Image1dBuffer,
            Image2dArray, Image2dBuffer, Image3d, ImageFormat, MappedImage, Pixel, Sampler, pixel,
        },
        svm::{FineSvm, Svm},
    },
    program::{
        BuildOption, DefineValue, EmbeddedFolder, ProgramBuilder, ProgramCache, ProgramObject,
    },
    queue::Timing,
};
