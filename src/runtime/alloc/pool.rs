//! Keeps the memory of dropped buffers for the next ones, since drivers allocate slowly.
//!
//! A block comes back together with the commands that may still use it, so its next owner is
//! ordered after them as after any others.

use std::{collections::VecDeque, sync::Arc};

use crate::{
    device::Device,
    error::{Error, OutOfMemory},
    fork,
    lock::Lock,
    logging::report,
    runtime::{Block, QueueRegistry, RawQueue, Usage},
};

const MAX_BLOCKS: usize = 512;
const MAX_DEFAULT_LIMIT: u64 = 4 << 30;
/// With fewer busy blocks of a size than this, allocating beats waiting for another queue.
const MAX_BUSY_BLOCKS: usize = 4;

/// What a context's memory pool holds, and how well it works.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let buffer = safecl::Buffer::<u8>::zeroed(&queue, 1 << 20)?;
/// assert_eq!(queue.context().pool_stats().used_bytes, 1 << 20);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// Bytes that back live buffers.
    pub used_bytes: u64,
    /// Bytes kept for reuse.
    pub held_bytes: u64,
    /// Blocks kept for reuse.
    pub held_blocks: usize,
    /// The most bytes that are kept.
    pub limit: u64,
    /// Allocations that reused a block.
    pub hits: u64,
    /// Allocations that went to the driver.
    pub misses: u64,
}

pub(crate) struct Pool {
    /// The device with the least memory, whose limits hold for all.
    smallest: Device,
    max_allocation: u64,
    free: Lock<FreeList>,
}

struct FreeList {
    /// Oldest first.
    blocks: VecDeque<(Block, Usage)>,
    stats: PoolStats,
}

impl Pool {
    pub(crate) fn new(devices: &[Device]) -> Self {
        let smallest = devices.iter().min_by_key(|device| device.global_mem_size());
        let smallest = smallest.expect("a context has a device").clone();
        let limit = if smallest.is_simulator() {
            0
        } else {
            (smallest.global_mem_size() / 8).min(MAX_DEFAULT_LIMIT)
        };
        let stats = PoolStats { limit, ..PoolStats::default() };
        Self {
            smallest,
            max_allocation: (devices.iter().map(Device::max_mem_alloc_size))
                .fold(isize::MAX as u64, u64::min),
            free: Lock::new(FreeList { blocks: VecDeque::new(), stats }),
        }
    }

    pub(crate) fn stats(&self) -> PoolStats {
        if fork::is_child() {
            return PoolStats::default();
        }
        let free = self.free.lock();
        PoolStats { held_blocks: free.blocks.len(), ..free.stats }
    }

    pub(crate) fn set_limit(&self, bytes: u64) {
        if fork::is_child() {
            return;
        }
        self.free.lock().stats.limit = bytes;
        self.shrink_to(bytes);
    }

    /// Frees the oldest blocks until at most `bytes` are held.
    pub(crate) fn shrink_to(&self, bytes: u64) {
        // Freeing can wait for the device, so it happens after the lock is released.
        let evicted = self.free.lock().evict(bytes);
        drop(evicted);
    }

    /// Refuses a size that no allocation may have.
    pub(crate) fn check_size(&self, bytes: u128) -> Result<usize, Error> {
        if bytes <= self.max_allocation.into() {
            Ok(bytes as usize)
        } else {
            Err(self.out_of_memory(bytes))
        }
    }

    /// The size of the block for a request: rounded up by less than an eighth, so that similar
    /// requests share blocks.
    pub(crate) fn capacity_for(&self, bytes: u128) -> Result<usize, Error> {
        let bytes = self.check_size(bytes)? as u64;
        let rounded = bytes.next_multiple_of(1 << (bytes / 8).max(1).ilog2());
        let poolable = rounded <= self.max_allocation.min(self.free.lock().stats.limit);
        Ok(if poolable { rounded } else { bytes } as usize)
    }

    /// A held block of this size, by preference one that `queue` need not wait for.
    pub(crate) fn take(
        &self,
        capacity: usize,
        queue: &Arc<RawQueue>,
        queues: &QueueRegistry,
    ) -> Option<(Block, Usage)> {
        let mut free = self.free.lock();
        let (mut busy, mut chosen) = (0, None);
        for (index, (block, usage)) in free.blocks.iter_mut().enumerate().rev() {
            if block.capacity != capacity {
                continue;
            }
            usage.catch_up(queues);
            if queues.has_single_queue() {
                usage.forget();
            }
            if usage.is_free_for(queue) {
                chosen = Some(index);
                break;
            }
            busy += 1;
            chosen = (busy >= MAX_BUSY_BLOCKS).then_some(index);
        }
        let taken = free.blocks.remove(chosen?)?;
        free.stats.held_bytes -= capacity as u64;
        free.stats.used_bytes += capacity as u64;
        free.stats.hits += 1;
        report!(Debug, "pool: reusing a block of {capacity} bytes");
        Some(taken)
    }

    /// Counts a new block as used, if the device has room for it. CPU drivers would hand out
    /// more than there is, and leave the process to be killed when it is touched.
    pub(crate) fn reserve(&self, capacity: usize) -> bool {
        let stats = &mut self.free.lock().stats;
        let fits = stats.used_bytes + stats.held_bytes + capacity as u64
            <= self.smallest.global_mem_size();
        if fits {
            stats.used_bytes += capacity as u64;
            stats.misses += 1;
            report!(Debug, "pool: allocating a block of {capacity} bytes");
        }
        fits
    }

    /// Ends the use of a block, keeping it if one is given and there is room. Returns the
    /// blocks to free.
    pub(crate) fn give_back(
        &self,
        capacity: usize,
        block: Option<(Block, Usage)>,
    ) -> Vec<(Block, Usage)> {
        // Another thread of the parent may have held the lock at the fork.
        if fork::is_child() {
            return Vec::new();
        }
        let mut free = self.free.lock();
        free.stats.used_bytes -= capacity as u64;
        let limit = free.stats.limit;
        match block {
            Some(block) if capacity as u64 <= limit => {
                free.blocks.push_back(block);
                free.stats.held_bytes += capacity as u64;
                free.evict(limit)
            }
            too_large => too_large.into_iter().collect(),
        }
    }

    #[cold]
    pub(crate) fn out_of_memory(&self, requested: u128) -> Error {
        Error::from(OutOfMemory::Device {
            device: self.smallest.name().to_owned(),
            requested,
            max_allocation: self.max_allocation,
            total: self.smallest.global_mem_size(),
            in_use: self.stats().used_bytes,
        })
    }
}

impl FreeList {
    fn evict(&mut self, limit: u64) -> Vec<(Block, Usage)> {
        let mut evicted = Vec::new();
        while self.stats.held_bytes > limit || self.blocks.len() > MAX_BLOCKS {
            let Some(oldest) = self.blocks.pop_front() else { break };
            report!(Debug, "pool: freeing a block of {} bytes", oldest.0.capacity);
            self.stats.held_bytes -= oldest.0.capacity as u64;
            evicted.push(oldest);
        }
        evicted
    }
}
