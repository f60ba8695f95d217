//! Transfers between a device and host memory, at the rate of the bus.
//!
//! A driver moves ordinary memory through one pinned buffer on one thread, and that copy is far
//! slower than the bus. Here several threads each copy through two pinned chunks in turn, so that
//! their copies overlap each other's and the bus's work.

use std::{
    collections::BTreeMap,
    mem::MaybeUninit,
    ptr::copy_nonoverlapping,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use crate::{
    device::{Capabilities, Device, DeviceKind},
    error::Result,
    ffi::Raw,
    lock::Lock,
    logging::report,
    runtime::{Command, Completion, PinnedBlock, QueueState, Span, TrackedEvent, enqueue},
};

const MAX_CHUNK: usize = 2 << 20;
const MAX_THREADS: usize = 12;
/// Below this, starting threads and a command for each chunk cost more than they save.
const MIN_STAGED_BYTES: usize = 8 << 20;
/// Up to this, half-size chunks get the bus going sooner.
const MAX_MEDIUM_BYTES: usize = 16 << 20;

pub(crate) struct Staging {
    pays: bool,
    threads: AtomicUsize,
    stations: Lock<Stations>,
    /// The end of each user's pinned block, by its start. Such memory needs no staging.
    pinned: Lock<BTreeMap<usize, usize>>,
}

/// A station is the two chunks of one thread.
#[derive(Default)]
struct Stations {
    idle: Vec<PinnedBlock>,
    lent: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Upload,
    Download,
}

impl Staging {
    pub(crate) fn new(devices: &[Device]) -> Self {
        let has_bus = |device: &Device| {
            !device.capabilities().contains(Capabilities::UNIFIED_MEMORY)
                && device.kind() != DeviceKind::Cpu
        };
        let pays = devices.iter().all(has_bus);
        let cores = if pays { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        Self {
            pays,
            threads: AtomicUsize::new(cores.min(MAX_THREADS)),
            stations: Lock::default(),
            pinned: Lock::default(),
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads.load(Relaxed)
    }

    pub(crate) fn set_threads(&self, threads: usize) {
        self.threads.store(threads.clamp(1, MAX_THREADS), Relaxed);
        self.trim();
    }

    pub(crate) fn trim(&self) {
        let idle = std::mem::take(&mut self.stations.lock().idle);
        drop(idle);
    }

    pub(crate) fn add_pinned(&self, block: &PinnedBlock) {
        self.pinned.lock().insert(block.start().addr(), block.start().addr() + block.bytes);
    }

    pub(crate) fn remove_pinned(&self, block: &PinnedBlock) {
        self.pinned.lock().remove(&block.start().addr());
    }

    fn is_pinned(&self, host: Raw) -> bool {
        let address = host.0.addr();
        self.pinned.lock().range(..=address).next_back().is_some_and(|(_, end)| address < *end)
    }

    /// How many threads may stage this transfer. They count as lent until given back.
    fn lend(&self, host: Raw, bytes: usize) -> usize {
        if bytes < MIN_STAGED_BYTES || !self.pays || self.is_pinned(host) {
            return 0;
        }
        let mut stations = self.stations.lock();
        let count = self.threads().saturating_sub(stations.lent).min(bytes / MAX_CHUNK);
        // One thread does no better than the driver.
        let count = if count < 2 { 0 } else { count };
        stations.lent += count;
        count
    }
}

impl QueueState {
    /// Blocks until `host` may be changed again.
    pub(crate) fn upload(&self, span: Span<'_>, host: &[u8]) -> Result<()> {
        assert_eq!(span.bytes, host.len());
        // SAFETY: an upload only reads, and `host` has the span's length.
        unsafe { self.transfer(Direction::Upload, span, Raw(host.as_ptr().cast_mut().cast())) }
    }

    /// Initialises all of `host` if it succeeds, and never makes any of it uninitialised.
    pub(crate) fn download(&self, span: Span<'_>, host: &mut [MaybeUninit<u8>]) -> Result<()> {
        assert_eq!(span.bytes, host.len());
        // SAFETY: `host` is ours to write, and has the span's length.
        unsafe { self.transfer(Direction::Download, span, Raw(host.as_mut_ptr().cast())) }
    }

    /// Submits a transfer that is not staged.
    ///
    /// # Safety
    ///
    /// Until the event has ended, `host` must be readable for the span's length, and for a download
    /// also writable and left alone.
    pub(crate) unsafe fn start(
        &self,
        direction: Direction,
        span: Span<'_>,
        host: *mut u8,
    ) -> Result<Arc<TrackedEvent>> {
        if span.bytes == 0 {
            return self.prepare_access(&[span.read()]).and_then(|()| self.marker());
        }
        // SAFETY: the caller's promise.
        let event = unsafe { self.enqueue(direction, span, host, Completion::WithEvent)? };
        Ok(event.expect("the command was submitted with an event"))
    }

    unsafe fn enqueue(
        &self,
        direction: Direction,
        span: Span<'_>,
        host: *mut u8,
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        let (memory, host, Span { offset, bytes, .. }) = (span.allocation.raw(), host.cast(), span);
        let (label, access) = match direction {
            Direction::Upload => ("write", span.write()),
            Direction::Download => ("read", span.read()),
        };
        // SAFETY: the span lies within its allocation, and the caller vouches for `host`.
        self.submit(Command::new(label, &[access]).completion(completion), |s| unsafe {
            match direction {
                Direction::Upload => {
                    enqueue!(s.clEnqueueWriteBuffer(memory, s.blocking, offset, bytes, host))
                }
                Direction::Download => {
                    enqueue!(s.clEnqueueReadBuffer(memory, s.blocking, offset, bytes, host))
                }
            }
        })
    }

    unsafe fn transfer(&self, direction: Direction, span: Span<'_>, host: Raw) -> Result<()> {
        if span.bytes == 0 {
            return self.prepare_access(&[span.read()]);
        }
        let staging = &self.context.staging;
        let threads = staging.lend(host, span.bytes);
        if threads > 0 {
            let chunk = if span.bytes <= MAX_MEDIUM_BYTES { MAX_CHUNK / 2 } else { MAX_CHUNK };
            let job = Job { queue: self, direction, span, host, chunk, next: AtomicUsize::new(0) };
            let outcome = job.run(threads);
            staging.stations.lock().lent -= threads;
            outcome?;
            if job.next.into_inner() > 0 {
                return Ok(());
            }
        }
        // SAFETY: the call blocks, and `host` is borrowed until it returns.
        unsafe { self.enqueue(direction, span, host.0.cast(), Completion::Blocking).map(drop) }
    }
}

/// One staged transfer. Its threads use the same allocation at once, which the ordering allows
/// because all their commands have ended before the transfer returns.
struct Job<'a> {
    queue: &'a QueueState,
    direction: Direction,
    span: Span<'a>,
    host: Raw,
    chunk: usize,
    /// The offset of the first byte that no thread has claimed.
    next: AtomicUsize,
}

/// A chunk on the bus.
struct InFlight {
    event: Arc<TrackedEvent>,
    offset: usize,
    bytes: usize,
}

impl Job<'_> {
    /// Moves everything, or nothing if no memory can be pinned.
    fn run(&self, threads: usize) -> Result<()> {
        report!(Debug, "staging {} bytes on {threads} threads", self.span.bytes);
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || self.work()).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let own = self.work();
            let joined = helpers.into_iter().map(|helper| helper.join());
            joined
                .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .fold(own, Result::and)
        })
    }

    fn work(&self) -> Result<()> {
        let context = &self.queue.context;
        let idle = context.staging.stations.lock().idle.pop();
        let pin = || PinnedBlock::try_new(context, 2 * MAX_CHUNK).ok().flatten();
        let Some(station) = idle.or_else(pin) else {
            report!(Warning, "a transfer runs on fewer threads, as no memory could be pinned");
            return Ok(());
        };
        let mut flights = [None, None];
        let outcome = self.pump(&station, &mut flights);
        let still_in_use = flights
            .iter()
            .flatten()
            .any(|flight| context.wait(&flight.event).is_err() && !flight.event.has_ended());
        if still_in_use {
            std::mem::forget(station);
        } else {
            context.staging.stations.lock().idle.push(station);
        }
        outcome
    }

    /// Uses the station's chunks in turn. After an error, `flights` holds what may be running.
    fn pump(&self, station: &PinnedBlock, flights: &mut [Option<InFlight>; 2]) -> Result<()> {
        let host = self.host.0.cast::<u8>();
        for side in [0, 1].into_iter().cycle() {
            let chunk = station.start().wrapping_add(side * MAX_CHUNK);
            if let Some(InFlight { event, offset, bytes }) = &flights[side] {
                self.queue.context.wait(event)?;
                if self.direction == Direction::Download {
                    // SAFETY: the device has filled the chunk, and this thread alone claimed that
                    // part of `host`.
                    unsafe { copy_nonoverlapping(chunk, host.add(*offset), *bytes) };
                }
                flights[side] = None;
            }
            let offset = self.next.fetch_add(self.chunk, Relaxed);
            if offset < self.span.bytes {
                let bytes = self.chunk.min(self.span.bytes - offset);
                // SAFETY: the range lies within `host`, no command uses the chunk now, and the
                // station is kept until the new one has ended.
                let event = unsafe {
                    if self.direction == Direction::Upload {
                        copy_nonoverlapping(host.add(offset), chunk, bytes);
                    }
                    self.queue.start(self.direction, self.span.part(offset, bytes), chunk)?
                };
                event.set_going();
                flights[side] = Some(InFlight { event, offset, bytes });
            } else if flights.iter().all(Option::is_none) {
                break;
            }
        }
        Ok(())
    }
}
