//! Shared virtual memory: addresses that mean the same on the host and on a device.
//!
//! Use it for data that holds pointers, such as a tree. The host maps an [`Svm`] to use it, and
//! uses a [`FineSvm`] directly. Without pointers a [`Buffer`](crate::Buffer) does as well, on every
//! device.

mod access;
mod grain;
mod slice;

pub use self::{
    grain::{Coarse, Fine, Grain},
    slice::{FineSvm, SharedSlice, Svm},
};
