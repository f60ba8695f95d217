//! Memory that a graphics API owns, and that OpenCL borrows in turns.

#![allow(unsafe_code)]

mod external;
mod gl;
mod shared;

pub use self::{
    external::{ExternalHandle, Semaphore},
    gl::GlContext,
    shared::{Acquired, Shareable, Shared},
};
