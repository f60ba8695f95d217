//! The private state behind contexts, queues and memory.
//!
//! Locks are taken in this order, and none is held while waiting for a device: a context's
//! map_lock, a resource's mapping, the pool, a usage or a block's sub-buffers, the registry. All the
//! others are leaves.

mod alloc;
mod context_state;
mod kernel_cache;
mod queue_state;
mod schedule;
mod transfer;

#[cfg(feature = "algorithms")]
pub(crate) use self::kernel_cache::CachedKernels;
pub use self::{
    alloc::PoolStats,
    schedule::{CommandRecord, Timing},
};
pub(crate) use self::{
    alloc::*,
    context_state::{ContextState, ImageFormats},
    kernel_cache::{InternalKernel, KernelCache},
    queue_state::QueueState,
    schedule::*,
};
