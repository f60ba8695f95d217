//! Shared virtual memory: addresses that mean the same on the host and on a device.

mod access;
mod grain;
mod slice;

pub use self::{
    grain::{Coarse, Fine, FineSvm, Grain, Svm},
    slice::SharedSlice,
};
