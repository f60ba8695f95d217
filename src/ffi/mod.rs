//! The thin unsafe layer, and the one user of `opencl-sys`.

#![allow(unsafe_code)]

#[macro_use]
mod functions;

mod api;
mod callback;
mod enqueue;
#[cfg(test)]
pub(crate) mod fake;
mod handle;
mod info;
mod loader;

pub(crate) use opencl_sys as sys;

pub(crate) use self::{
    api::{Api, Calls},
    callback::{Leftovers, as_callback, check_not_in_callback, clean_up, in_callback},
    enqueue::{EnqueueArgs, EventRef, enqueue},
    handle::{Handle, Kind, Raw, kind},
    info::{InfoValue, query},
    loader::load,
};
