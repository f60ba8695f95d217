//! The passes, without a device.

mod draft;
mod interpreter;
mod passes;
mod random;
