//! The pinned memory and the threads that large transfers may use. See `runtime/transfer.rs`.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use super::PinnedBlock;
use crate::{
    device::{Capabilities, Device, DeviceKind},
    lock::Lock,
};

/// A staging block is two chunks of this size, for one thread.
pub(crate) const MAX_CHUNK: usize = 2 << 20;
const MAX_THREADS: usize = 12;
/// Below this, starting threads and a command for each chunk cost more than they save.
const MIN_STAGED_BYTES: usize = 8 << 20;

pub(crate) struct Staging {
    /// Whether the devices have memory of their own. Otherwise staging only adds a copy.
    across_bus: bool,
    threads: AtomicUsize,
    busy_threads: Lock<usize>,
    /// At most one for each thread.
    pub(crate) idle_blocks: Lock<Vec<PinnedBlock>>,
    /// The end of each user's pinned block, by its start. Such memory needs no staging.
    pinned: Lock<BTreeMap<usize, usize>>,
}

impl Staging {
    pub(crate) fn new(devices: &[Device]) -> Self {
        let has_bus = |device: &Device| {
            !device.capabilities().contains(Capabilities::UNIFIED_MEMORY)
                && device.kind() != DeviceKind::Cpu
        };
        let across_bus = devices.iter().all(has_bus);
        let cores =
            if across_bus { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        Self {
            across_bus,
            threads: AtomicUsize::new(cores.min(MAX_THREADS)),
            busy_threads: Lock::default(),
            idle_blocks: Lock::default(),
            pinned: Lock::default(),
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads.load(Relaxed)
    }

    pub(crate) fn set_threads(&self, threads: usize) {
        self.threads.store(threads.clamp(1, MAX_THREADS), Relaxed);
        if !crate::fork::is_child() {
            self.trim();
        }
    }

    pub(crate) fn trim(&self) {
        let idle = std::mem::take(&mut *self.idle_blocks.lock());
        drop(idle);
    }

    pub(crate) fn add_pinned(&self, block: &PinnedBlock) {
        self.pinned.lock().insert(block.start().addr(), block.start().addr() + block.bytes);
    }

    pub(crate) fn remove_pinned(&self, block: &PinnedBlock) {
        self.pinned.lock().remove(&block.start().addr());
    }

    fn is_pinned(&self, address: usize) -> bool {
        self.pinned.lock().range(..=address).next_back().is_some_and(|(_, end)| address < *end)
    }

    /// How many threads may stage a transfer of the host's memory at `address`. They count as busy
    /// until they are [released](Self::release_threads).
    pub(crate) fn reserve_threads(&self, address: usize, bytes: usize) -> usize {
        if bytes < MIN_STAGED_BYTES || !self.across_bus || self.is_pinned(address) {
            return 0;
        }
        let mut busy = self.busy_threads.lock();
        let count = self.threads().saturating_sub(*busy).min(bytes / MAX_CHUNK);
        // One thread does no better than the driver.
        let count = if count < 2 { 0 } else { count };
        *busy += count;
        count
    }

    pub(crate) fn release_threads(&self, count: usize) {
        *self.busy_threads.lock() -= count;
    }
}
