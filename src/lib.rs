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

#[cfg(feature = "image")]
pub use self::interop::ImagePixel;
#[cfg(feature = "half")]
pub use self::interop::{Half2, Half3, Half4, Half8, Half16};
#[cfg(feature = "algorithms")]
pub use self::{
    algorithm::{
        Chain, Collect, Equatable, IndexedChain, IntoIter, Iter, Random, RangeIndex, SortKey,
        Strategy, Weights, philox4x32, range,
    },
    error::AlgorithmError,
    expr::{
        Bits, Expr, Float, Integer, IntoTraced, Number, Primitive, Signed, Table, Traced, repeat,
        repeat_while,
    },
};
pub use self::{
    capabilities::Capabilities,
    context::Context,
    device::{
        AffinityDomains, AtomicCapabilities, CacheKind, Device, DeviceEnqueueCapabilities,
        DeviceInfo, DeviceKind, DeviceSelector, FloatConfig, IntegerDotProduct, LocalMemoryKind,
        PartitionScheme, PciAddress, QueueProperties, SvmCapabilities, Timestamps, Uuid,
    },
    element::*,
    error::{
        DeviceLog, Diagnostic, Error, LaunchError, LaunchProblem, MemoryError, OutOfMemory,
        ProgramBuildFailure, Refused, Requirement, Result, Severity, SourceError, Status,
        UnknownKernel, Unsupported,
    },
    event::Event,
    image::{
        Addressing, ChannelOrder, ChannelType, Coordinates, Dim1, Dim1Array, Dim2, Dim2Array, Dim3,
        Filter, Image, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d,
        ImageFormat, ImageKind, MappedImage, Pixel, Sampler, pixel,
    },
    interop::UserEvent,
    kernel::{
        Args, In, InOut, Kernel, KernelArg, KernelArgs, Local, NdRange, Param, Params,
        SubGroupInfo, TypedKernel, WorkGroupInfo,
    },
    logging::{LogLevel, ParseLogLevelError, log_level, set_log_level},
    memory::{
        Buffer, Extent, HostMemory, HostMemoryMut, Mapped, Pending, Pinned, Sink, Source, View,
        ViewMut, Window,
    },
    native::{NativeArg, NativeArgs, NativeTask},
    pipe::Pipe,
    platform::Platform,
    profile::Profile,
    program::{
        AddressSpace, BuildOption, DefineValue, ImageAccess, Parameter, Program, ProgramBuilder,
        ProgramCache, ProgramObject, Signature,
    },
    queue::{Queue, QueueBuilder},
    queue_pool::{DeviceError, PoolOutcome, PoolResults, QueuePool},
    runtime::{CommandRecord, PoolStats, Timing},
    svm::{Coarse, Fine, FineSvm, Grain, SharedSlice, Svm},
    version::Version,
};
