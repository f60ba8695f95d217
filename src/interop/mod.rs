//! Working with C libraries and with other crates.
//!
//! Every object has `as_raw`, and an `unsafe` `from_raw` that adopts a handle from other code.
//! [`Queue::run_foreign`](crate::Queue::run_foreign) orders a library's commands among the crate's, and
//! a [`UserEvent`] holds commands back until the host lets them go. [`Shared`] is memory of Vulkan or
//! OpenGL. The features `image`, `ndarray`
//! and `half` add conversions and element types.

mod foreign;
mod graphics;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
mod raw;
mod user_event;

#[cfg(feature = "wgpu")]
pub use self::graphics::WgpuBuffer;
#[cfg(feature = "half")]
pub use self::half::{Half2, Half3, Half4, Half8, Half16};
#[cfg(feature = "image")]
pub use self::image::ImagePixel;
pub use self::{
    graphics::{Acquired, ExternalHandle, GlContext, Semaphore, Shareable, Shared},
    user_event::UserEvent,
};
