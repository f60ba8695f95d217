//! Transfers between a device and host memory, at the rate of the bus.
//!
//! A driver moves ordinary memory through one pinned buffer on one thread, and that copy is far
//! slower than the bus. So a large transfer is *staged*: it is cut into chunks, which several
//! threads copy through a ring of pinned memory while the bus moves others. Buffers, rectangles and
//! images differ only in the command that moves a chunk.

#![allow(unsafe_code)]

mod background;
mod host;
mod pipeline;
mod small;
mod staging;
mod threads;

use std::{mem::MaybeUninit, sync::Arc};

pub(crate) use self::{host::HostRect, staging::Staging};
use self::{pipeline::Pipeline, staging::Ring};
use super::{Access, Command, Completion, QueueState, Span, TrackedEvent};
use crate::{
    error::Result,
    ffi::{self, Direction, EnqueueArgs},
};

/// Enqueues the command for the part of a transfer that starts at a corner, with this host memory.
pub(crate) type EnqueuePart<'a> = dyn Fn(EnqueueArgs<'_>, [usize; 3], HostRect) -> Result<()> + 'a;

/// A transfer of a rectangle between the host and any kind of device memory.
pub(crate) struct Transfer<'a> {
    pub(crate) label: &'a str,
    pub(crate) direction: Direction,
    pub(crate) access: Access<'a>,
    pub(crate) host: HostRect,
    /// A row is cut only at multiples of this many bytes.
    pub(crate) element: usize,
    /// The memory that it is given suits the transfer until the command has ended.
    pub(crate) enqueue: &'a EnqueuePart<'a>,
}

impl Transfer<'_> {
    /// Blocks until the host's memory is no longer needed, and with a download, is filled.
    ///
    /// # Safety
    ///
    /// The host's memory must be readable, and for a download also writable and left alone.
    #[inline]
    pub(crate) unsafe fn run(&self, queue: &QueueState) -> Result<()> {
        let (staging, bytes) = (&queue.context.staging, self.host.bytes());
        if self.is_small_write(queue) {
            // SAFETY: the caller's promise.
            return unsafe { self.write_from_copy(queue) };
        }
        let accesses = [self.access];
        if staging.suits(self.host.start(), bytes) {
            queue.wait_for_turn(&accesses)?;
            if let Some(ring) = self.take_ring(queue)? {
                // SAFETY: the caller's promise.
                return unsafe { self.run_staged(queue, ring) };
            }
        }
        let command = Command::new(self.label, &accesses).bytes(bytes);
        let enqueue = |args: EnqueueArgs| (self.enqueue)(args, [0; 3], self.host);
        queue.submit(command.completion(Completion::Blocking), enqueue).map(drop)
    }

    /// Submits the transfer, and gives its end. After an error, nothing uses the host's memory.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run), until the event has ended.
    pub(crate) unsafe fn start(&self, queue: &QueueState) -> Result<Arc<TrackedEvent>> {
        // These would wait for a gate while no other thread can call the driver to open it.
        let bugs = queue.device.bugs();
        if queue.context.staging.suits(self.host.start(), self.host.bytes())
            && !(bugs.parallel_calls_abort || bugs.runs_commands_inline)
            && let Some(ring) = self.take_ring(queue)?
            // SAFETY: the caller's promise.
            && let Some(event) = unsafe { background::start(queue, self, ring)? }
        {
            return Ok(event);
        }
        self.start_part(queue, [0; 3], self.host, &[])
    }

    fn start_part(
        &self,
        queue: &QueueState,
        corner: [usize; 3],
        host: HostRect,
        after: &[Arc<TrackedEvent>],
    ) -> Result<Arc<TrackedEvent>> {
        let accesses = [self.access];
        let command = Command { after, ..Command::new(self.label, &accesses).bytes(host.bytes()) };
        queue.submit_with_event(command, |args| (self.enqueue)(args, corner, host))
    }

    fn take_ring(&self, queue: &QueueState) -> Result<Option<Ring>> {
        ffi::check_not_in_callback()?;
        queue.prepare_access(&[self.access])?;
        Ok(queue.context.staging.take_ring(&queue.context))
    }

    unsafe fn run_staged(&self, queue: &QueueState, mut ring: Ring) -> Result<()> {
        let (context, pipeline) = (&queue.context, Pipeline::new(self, &ring));
        let release = |index| pipeline.submit(queue, self, index, &[]);
        let wait = |event: &TrackedEvent| context.wait(event);
        // SAFETY: the caller vouches for the host's memory, and a command is enqueued at its release.
        let copied = unsafe { pipeline.run(&context.staging, &mut ring, release, wait) };
        let outcome = ring.in_flight.iter().map(|event| wait(event)).fold(copied, Result::and);
        ring.in_flight.retain(|event| !event.was_awaited());
        context.staging.give_back(ring);
        outcome
    }
}

impl QueueState {
    /// Blocks until `host` may be changed again.
    pub(crate) fn upload(&self, span: Span<'_>, host: &[u8]) -> Result<()> {
        assert_eq!(span.bytes, host.len());
        // SAFETY: an upload only reads, and `host` has the span's length.
        unsafe { self.transfer(Direction::Upload, span, host.as_ptr()) }
    }

    /// Initialises all of `host` if it succeeds, and never makes any of it uninitialised.
    pub(crate) fn download(&self, span: Span<'_>, host: &mut [MaybeUninit<u8>]) -> Result<()> {
        assert_eq!(span.bytes, host.len());
        // SAFETY: `host` is ours to write, and has the span's length.
        unsafe { self.transfer(Direction::Download, span, host.as_mut_ptr().cast()) }
    }

    unsafe fn transfer(&self, direction: Direction, span: Span<'_>, host: *const u8) -> Result<()> {
        if span.bytes == 0 {
            return self.prepare_access(&[span.read()]);
        }
        // SAFETY: the caller vouches for `host`.
        with_transfer(direction, span, host, |transfer| unsafe { transfer.run(self) })
    }

    /// Submits a transfer, and gives its end.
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
        with_transfer(direction, span, host, |transfer| unsafe { transfer.start(self) })
    }
}

/// Describes the transfer of a span that is not empty.
#[inline]
fn with_transfer<R>(
    direction: Direction,
    span: Span<'_>,
    host: *const u8,
    submit: impl FnOnce(Transfer<'_>) -> R,
) -> R {
    let (label, access) = match direction {
        Direction::Upload => ("write", span.write()),
        Direction::Download => ("read", span.read()),
    };
    let (memory, offset) = span.start();
    submit(Transfer {
        label,
        direction,
        access,
        host: HostRect::packed(host, [span.bytes, 1, 1]),
        element: 1,
        // SAFETY: a transfer gives memory that lasts until the command has ended.
        enqueue: &|args, [x, ..], host| unsafe {
            args.transfer_buffer(direction, memory, offset + x, host.bytes(), host.start())
        },
    })
}
