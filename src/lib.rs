//! Safe OpenCL.

#![deny(unsafe_code)]

#[cfg(feature = "algorithms")]
mod algorithm;
#[cfg(feature = "algorithms")]
mod expr;

#[cfg(feature = "algorithms")]
pub use self::{algorithm::*, expr::*};
