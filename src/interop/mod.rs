//! Working with C libraries and with other crates.

mod foreign;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
mod raw;
mod user_event;

#[cfg(feature = "half")]
pub use self::half::{Half2, Half3, Half4, Half8, Half16};
#[cfg(feature = "image")]
pub use self::image::ImagePixel;
pub use self::user_event::UserEvent;
