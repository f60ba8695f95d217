//! The private state behind contexts, queues and memory.
//!
//! Locks are taken in this order, and none is held while waiting for a device: a context's
//! map_lock, a resource's mapping, the pool, a usage or a block's sub-buffers, the registry. All the
//! others are leaves.

#![allow(unsafe_code)]

mod alloc;
mod attachments;
mod context_state;
mod queue_state;
mod schedule;

pub use self::{
    alloc::PoolStats,
    schedule::{CommandRecord, Timing},
};
pub(crate) use self::{
    alloc::*,
    context_state::{ContextState, ImageFormats},
    queue_state::QueueState,
    schedule::*,
};
pub(crate) use crate::ffi::{EnqueueArgs, enqueue};
