//! The private state behind contexts, queues and memory.
//!
//! `schedule` decides when commands run, `alloc` where memory comes from, and `transfer` moves bytes
//! with both. There is no lock on a queue: the borrows guarantee that commands which are submitted
//! at the same time share bytes only to read them.
//!
//! Locks are taken in this order: a context's `map_lock`, a resource's mappings, the context's
//! `split_lock`, the pool, a usage or
//! a block's sub-buffers, the registry, a profiler. All the others are leaves. None is held while
//! waiting for a device, except `map_lock` where a driver's faults make the host wait before a
//! command (see `prepare_map`).
//!
//! The reaper's lock is held while it frees memory, and so comes before those.
//!
//! A [`KernelCache`] entry's lock comes before all of them. It is held for a whole build, which may
//! include the compute layer's check of the driver, in a context of its own.

mod alloc;
mod context_state;
mod image_formats;
mod kernel_cache;
mod queue_state;
mod recent_programs;
mod schedule;
mod transfer;

#[cfg(feature = "algorithms")]
pub(crate) use self::kernel_cache::CachedKernels;
pub use self::{
    alloc::PoolStats,
    schedule::{CommandRecord, Timing, with_deadline, with_timeout},
};
pub(crate) use self::{
    alloc::*,
    context_state::ContextState,
    image_formats::{ImageFormats, KernelAccess},
    kernel_cache::{InternalKernel, KernelCache},
    queue_state::QueueState,
    recent_programs::RecentPrograms,
    schedule::*,
    transfer::{HostRect, Staging, Transfer},
};
