//! The C API, once: the only code that calls the driver or uses `opencl-sys`.
//!
//! `functions` lists every OpenCL function, and `api` makes from that list the table and a checked
//! method for each. The files that are named after OpenCL's objects wrap those methods in typed
//! functions, which are all that the rest of the crate sees. To add a call, list it in `functions`
//! and wrap it in its object's file.

#![allow(unsafe_code)]

#[macro_use]
mod functions;

mod api;
mod call;
mod callback;
mod context;
mod device;
mod enqueue;
mod event;
#[cfg(test)]
pub(crate) mod fake;
mod graphics;
mod handle;
mod image;
mod info;
mod kernel;
mod loader;
mod memory;
mod migrate;
mod native;
mod nvidia;
#[cfg(unix)]
pub(crate) mod os;
mod platform;
mod process;
mod program;
mod queue;
mod raw;
mod svm;
mod user_event;

pub(crate) use opencl_sys as sys;

pub use self::kernel::WorkGroupInfo;
pub(crate) use self::{
    api::Api,
    call::Calls,
    callback::{DeferredCleanUp, as_callback, check_not_in_callback, clean_up, in_callback},
    device::{DeviceId, Partition},
    enqueue::{EnqueueArgs, EventRef},
    graphics::{GlObject, GraphicsApi, SemaphoreHandle},
    handle::{Handle, Kind, kind},
    image::{Colour, HostPixels, Region},
    info::InfoValue,
    kernel::{ObjectRef, RawArgument, WorkSizes, run_and_read},
    loader::load,
    memory::{Direction, MapAccess, Mapping, RectLayout},
    platform::PlatformId,
    process::{DriverInUse, exit},
    raw::Raw,
};
use self::{
    enqueue::enqueue,
    handle::check_not_null,
    info::{list, query},
};
