//! Rust closures that run in a queue's order.

#![allow(unsafe_code)]

mod arguments;
mod task;

pub use self::{
    arguments::{NativeArg, NativeArgs},
    task::NativeTask,
};
