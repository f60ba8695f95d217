//! Tests through [`Fake`], a function table in front of the real driver.
//!
//! A test belongs here only if a real driver cannot be made to show what it needs: a call that
//! fails, another vendor's name or limits, or a count of calls and objects. All others go in `tests`.
//! Put it in the file for the thing that it tests, workarounds included; `support` has the helpers.

#![allow(unsafe_code)]

mod buffer;
mod context;
mod device;
#[cfg(feature = "doctor")]
mod doctor;
mod graphics;
mod heap;
mod image;
mod kernel;
mod queue;
mod queue_pool;
mod staging;
mod support;
mod svm;
mod vendors;
mod views;

pub(crate) use self::support::{device, fail_each_call, queue};
pub(crate) use crate::ffi::fake::Fake;
