//! Transfers between a device and host memory, at the rate of the bus.
//!
//! A driver moves ordinary memory through one pinned buffer on one thread, and that copy is far
//! slower than the bus. Here several threads each copy through two pinned chunks in turn, so that
//! their copies overlap each other's and the bus's work.

#![allow(unsafe_code)]

use std::{
    mem::MaybeUninit,
    ptr::copy_nonoverlapping,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use super::{Command, Completion, MAX_CHUNK, PinnedBlock, QueueState, Span, TrackedEvent};
use crate::{
    error::Result,
    ffi::{Direction, Raw},
    logging::report,
};

/// Up to this size, a transfer has half-size chunks, with which the bus starts work sooner.
const MAX_MEDIUM_BYTES: usize = 16 << 20;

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
        let (label, access) = match direction {
            Direction::Upload => ("write", span.write()),
            Direction::Download => ("read", span.read()),
        };
        // SAFETY: the caller vouches for `host`.
        self.submit(
            Command::new(label, &[access]).bytes(span.bytes).completion(completion),
            |args| unsafe {
                args.transfer_buffer(
                    direction,
                    span.allocation.memory(),
                    span.offset,
                    span.bytes,
                    host,
                )
            },
        )
    }

    unsafe fn transfer(&self, direction: Direction, span: Span<'_>, host: Raw) -> Result<()> {
        if span.bytes == 0 {
            return self.prepare_access(&[span.read()]);
        }
        crate::fork::check()?;
        let staging = &self.context.staging;
        let threads = staging.reserve_threads(host.0.addr(), span.bytes);
        if threads > 0 {
            let chunk = if span.bytes <= MAX_MEDIUM_BYTES { MAX_CHUNK / 2 } else { MAX_CHUNK };
            let staged = StagedTransfer {
                queue: self,
                direction,
                span,
                host,
                chunk,
                next: AtomicUsize::new(0),
            };
            let outcome = staged.run(threads);
            staging.release_threads(threads);
            outcome?;
            if staged.next.into_inner() > 0 {
                return Ok(());
            }
        }
        // SAFETY: the call blocks, and `host` is borrowed until it returns.
        unsafe { self.enqueue(direction, span, host.0.cast(), Completion::Blocking).map(drop) }
    }
}

/// One staged transfer. Its threads use the same allocation at once, which the ordering allows
/// because all their commands have ended before the transfer returns.
struct StagedTransfer<'a> {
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

impl StagedTransfer<'_> {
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
        let idle = context.staging.idle_blocks.lock().pop();
        let pin = || PinnedBlock::try_new(context, 2 * MAX_CHUNK).ok().flatten();
        let Some(block) = idle.or_else(pin) else {
            report!(Warning, "a transfer runs on fewer threads, as no memory could be pinned");
            return Ok(());
        };
        let mut in_flight = [None, None];
        let outcome = self.move_chunks(&block, &mut in_flight);
        let still_in_use = in_flight
            .iter()
            .flatten()
            .any(|chunk| context.wait(&chunk.event).is_err() && !chunk.event.has_ended());
        if still_in_use {
            std::mem::forget(block);
        } else {
            context.staging.idle_blocks.lock().push(block);
        }
        outcome
    }

    /// Uses the block's chunks in turn. After an error, `in_flight` holds what may be running.
    fn move_chunks(
        &self,
        block: &PinnedBlock,
        in_flight: &mut [Option<InFlight>; 2],
    ) -> Result<()> {
        let host = self.host.0.cast::<u8>();
        for side in [0, 1].into_iter().cycle() {
            let chunk = block.start().wrapping_add(side * MAX_CHUNK);
            if let Some(InFlight { event, offset, bytes }) = &in_flight[side] {
                self.queue.context.wait(event)?;
                if self.direction == Direction::Download {
                    // SAFETY: the device has filled the chunk, and this thread alone claimed that
                    // part of `host`.
                    unsafe { copy_nonoverlapping(chunk, host.add(*offset), *bytes) };
                }
                in_flight[side] = None;
            }
            let offset = self.next.fetch_add(self.chunk, Relaxed);
            if offset < self.span.bytes {
                let bytes = self.chunk.min(self.span.bytes - offset);
                // SAFETY: the range lies within `host`, no command uses the chunk now, and the
                // block is kept until the new one has ended.
                let event = unsafe {
                    if self.direction == Direction::Upload {
                        copy_nonoverlapping(host.add(offset), chunk, bytes);
                    }
                    self.queue.start(self.direction, self.span.part(offset, bytes), chunk)?
                };
                event.flush_ignoring_errors();
                in_flight[side] = Some(InFlight { event, offset, bytes });
            } else if in_flight.iter().all(Option::is_none) {
                break;
            }
        }
        Ok(())
    }
}
