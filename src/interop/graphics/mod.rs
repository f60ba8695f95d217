//! Memory that a graphics API owns, and that OpenCL borrows in turns.

#![allow(unsafe_code)]

mod external;
mod gl;
mod shared;
#[cfg(feature = "wgpu")]
mod wgpu;

#[cfg(feature = "wgpu")]
pub use self::wgpu::WgpuBuffer;
pub use self::{
    external::{ExternalHandle, Semaphore},
    gl::GlContext,
    shared::{Acquired, Shareable, Shared},
};
