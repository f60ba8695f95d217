//! The thin unsafe layer, and the one user of `opencl-sys`.

#![allow(unsafe_code)]

#[macro_use]
mod functions;

mod api;
mod call;
mod callback;
mod context;
mod device;
mod enqueue;
#[cfg(test)]
pub(crate) mod fake;
mod handle;
mod info;
mod loader;
mod platform;
mod process;

pub(crate) use opencl_sys as sys;

pub(crate) use self::{
    api::Api,
    call::Calls,
    callback::{Leftovers, as_callback, check_not_in_callback, clean_up, in_callback},
    device::{DeviceId, Partition},
    enqueue::{EnqueueArgs, EventRef, enqueue},
    handle::{Handle, Kind, Raw, check_not_null, kind},
    info::{InfoValue, list, query},
    loader::load,
    platform::PlatformId,
    process::{DriverInUse, exit},
};
