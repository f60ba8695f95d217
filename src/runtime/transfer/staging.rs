//! The pinned memory and the threads that a context keeps for its transfers.

#![allow(unsafe_code)]

use std::{
    collections::{BTreeMap, VecDeque},
    mem::MaybeUninit,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

use super::{
    HostRect,
    threads::{Helpers, Joined, Posted},
};
use crate::{
    device::{Capabilities, Device, DeviceKind},
    ffi::{Direction, Raw},
    fork,
    lock::Lock,
    logging::report,
    runtime::{ContextState, PinnedBlock, TrackedEvent},
};

const RING_BYTES: usize = 16 << 20;
/// With more transfers than this in progress, the driver does the rest alone.
const MAX_RINGS: usize = 16;
const MAX_THREADS: usize = 12;
/// More than these only get in each other's way.
const MAX_DEFAULT_THREADS: usize = 8;
/// Below this, waking threads and a command for each chunk cost more than they save.
const MIN_STAGED_BYTES: usize = 2 << 20;
/// What a thread copies at a time.
pub(super) const PIECE_BYTES: usize = 64 << 10;

pub(crate) struct Staging {
    /// Whether the devices have memory of their own. Otherwise staging only adds a copy.
    across_bus: bool,
    threads: AtomicUsize,
    helpers: Helpers,
    /// Those that no thread is using. Commands may still be.
    rings: Lock<Vec<Ring>>,
    /// Each ring has a clone.
    ring_count: Arc<()>,
    /// Each marker that stands for small writes has a clone.
    pub(super) marker_count: Arc<()>,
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
            // Helpers spin, so they leave half of the cores to the program.
            threads: AtomicUsize::new((cores / 2).clamp(2, MAX_DEFAULT_THREADS).min(cores)),
            helpers: Helpers::default(),
            rings: Lock::default(),
            ring_count: Arc::default(),
            marker_count: Arc::default(),
            pinned: Lock::default(),
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads.load(Relaxed)
    }

    pub(crate) fn set_threads(&self, threads: usize) {
        self.threads.store(threads.clamp(1, MAX_THREADS), Relaxed);
        if !fork::is_child() {
            self.trim();
        }
    }

    /// Ends the threads and frees the memory, except those of transfers in progress.
    pub(crate) fn trim(&self) {
        self.helpers.dismiss();
        let idle: Vec<_> = self.rings.lock().extract_if(.., |ring| ring.is_idle()).collect();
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

    /// Whether staging pays for so many bytes at `start`. One thread does no better than the driver.
    #[inline]
    pub(super) fn suits(&self, start: *const u8, bytes: usize) -> bool {
        self.across_bus
            && bytes >= MIN_STAGED_BYTES
            && self.threads() > 1
            && !fork::is_child()
            && !self.is_pinned(start.addr())
    }

    /// `None` if there are too many, or no memory can be pinned.
    pub(super) fn take_ring(&self, context: &ContextState) -> Option<Ring> {
        let mut rings = self.rings.lock();
        if let Some(index) = rings.iter_mut().rposition(|ring| ring.is_idle()) {
            return Some(rings.remove(index));
        }
        let counted =
            (Arc::strong_count(&self.ring_count) <= MAX_RINGS).then(|| self.ring_count.clone())?;
        drop(rings);
        let Ok(Some(block)) = PinnedBlock::try_new(context, RING_BYTES) else {
            report!(Warning, "a transfer is left to the driver, as no memory could be pinned");
            return None;
        };
        Some(Ring {
            runner: None,
            block: Some(block),
            in_flight: VecDeque::new(),
            _counted: counted,
        })
    }

    pub(super) fn give_back(&self, ring: Ring) {
        self.rings.lock().push(ring);
    }

    pub(super) fn wake_helpers(&self) {
        self.helpers.wake(self.threads() - 1);
    }

    /// Starts to [copy](HostRect::copy) all of `host`.
    ///
    /// # Safety
    ///
    /// The same, until the result is dropped.
    pub(super) unsafe fn copy(
        &self,
        direction: Direction,
        host: HostRect,
        packed: HostRect,
    ) -> Posted {
        let (bytes, step) = (host.bytes(), PIECE_BYTES);
        self.helpers.post(self.threads() - 1, bytes.div_ceil(step), move |piece| {
            // SAFETY: the caller's promise, and each piece is copied by one thread.
            unsafe { host.copy(direction, packed, piece * step..bytes.min((piece + 1) * step)) }
        })
    }

    /// Has the system back new memory that a download is about to fill. The threads of a copy work
    /// side by side, and would all wait for the same huge page.
    pub(crate) fn fault_in(&self, memory: &mut [MaybeUninit<u8>]) {
        const PAGE: usize = 4 << 10;
        const HUGE_PAGE: usize = 2 << 20;
        let (start, bytes) = (Raw(memory.as_mut_ptr().cast()), memory.len());
        if self.suits(start.0.cast(), bytes) {
            drop(self.helpers.post(self.threads() - 1, bytes.div_ceil(HUGE_PAGE), move |piece| {
                for offset in (piece * HUGE_PAGE..bytes.min((piece + 1) * HUGE_PAGE)).step_by(PAGE)
                {
                    // SAFETY: the byte lies in `memory`, which is borrowed until the job is done.
                    unsafe { { start }.0.cast::<u8>().add(offset).write_volatile(0) };
                }
            }));
        }
    }
}

type Task = Box<dyn FnOnce() + Send>;

/// The pinned memory through which one transfer's chunks pass in turn.
pub(super) struct Ring {
    /// A thread for transfers that the caller does not wait for. It ends with its channel.
    runner: Option<(mpsc::Sender<Task>, Joined)>,
    /// `None` only during the drop.
    block: Option<PinnedBlock>,
    /// The commands that may be using the memory, oldest first.
    pub(super) in_flight: VecDeque<Arc<TrackedEvent>>,
    _counted: Arc<()>,
}

impl Ring {
    pub(super) fn block(&self) -> &PinnedBlock {
        self.block.as_ref().expect("a ring has its block until it is dropped")
    }

    /// Where to send a task for the ring's thread. `None` if that cannot start.
    pub(super) fn runner(&mut self) -> Option<mpsc::Sender<Task>> {
        if self.runner.is_none() {
            let (sender, tasks) = mpsc::channel::<Task>();
            let run = move || tasks.into_iter().for_each(|task| task());
            self.runner = Some((sender, Joined::spawn("safecl-transfer", run)?));
        }
        self.runner.as_ref().map(|(sender, _)| sender.clone())
    }

    fn is_idle(&mut self) -> bool {
        while self.in_flight.pop_front_if(|event| event.has_ended()).is_some() {}
        self.in_flight.is_empty()
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        if fork::is_child() {
            // The channel has a lock, which a thread of the parent may have held.
            std::mem::forget(self.runner.take());
        }
        let (block, in_flight) = (self.block.take(), std::mem::take(&mut self.in_flight));
        crate::ffi::clean_up(move || {
            if !in_flight.iter().all(|event| event.has_ended()) {
                std::mem::forget(block);
            }
        });
    }
}
