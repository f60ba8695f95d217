//! The private state behind contexts, queues and memory.
//!
//! Locks are taken in this order, and none is held while waiting for a device: a context's
//! map_lock, a resource's mapping, the pool, a usage or a block's sub-buffers, the roster. All the
//! others are leaves.

#![allow(unsafe_code)]

mod allocation;
mod attachments;
mod context_state;
mod fence;
mod ordering;
mod pinned;
mod pool;
mod profiler;
mod queue_state;
mod reservation;
mod resource;
mod retained;
mod roster;
mod staging;
mod sub_buffers;
mod submit;
mod waiter;

pub(crate) use self::{
    allocation::{Allocation, Span},
    context_state::{ContextState, ImageFormats},
    fence::{RawQueue, TrackedEvent},
    pinned::PinnedBlock,
    queue_state::QueueState,
    reservation::Reservation,
    resource::{Access, KernelAccess, Resource},
    retained::Retained,
    staging::Direction,
    sub_buffers::SubBuffer,
    submit::{Command, Completion},
    waiter::Waiting,
};
pub use self::{fence::Timing, pool::PoolStats, profiler::CommandRecord};
pub(crate) use crate::ffi::{EnqueueArgs, enqueue};
