//! What the runtime knows about any memory that commands use: buffer, image or other.

#![allow(unsafe_code)]

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU8, Ordering},
};

use crate::{
    device::Device,
    error::Result,
    ffi::{EnqueueArgs, Mapping, Raw},
    lock::{Lock, Locked},
    runtime::{Command, Completion, ContextState, KernelAccess, QueueState, Usage},
};

pub(crate) struct Resource {
    pub(crate) context: Arc<ContextState>,
    /// What errors call it, such as `buffer`.
    pub(crate) noun: &'static str,
    pub(crate) kernel_access: KernelAccess,
    pub(crate) usage: Lock<Usage>,
    /// A [`Parts`].
    parts: AtomicU8,
    /// Kept here, since the guards that lend them to the user may be forgotten.
    mappings: Lock<Vec<HostMapping>>,
    mapped: AtomicBool,
}

/// Whether a buffer may have several exclusive borrows, and how their commands are then ordered.
enum Parts {
    One,
    /// Only where their bytes overlap.
    Independent,
    /// One after the other, since a driver moves a whole buffer between devices' memories.
    TakingTurns,
}

struct HostMapping {
    queue: Arc<QueueState>,
    mapping: Mapping,
    range: ByteRange,
}

/// One command's use of one resource.
///
/// While a command is being submitted, no other thread may submit one that writes a byte that it
/// reads, or that uses a byte that it writes. Taking `&` and `&mut` of the owner ensures that.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(crate) resource: &'a Resource,
    pub(crate) writes: bool,
    pub(crate) range: ByteRange,
}

/// A part of a resource. Commands are ordered only where their parts overlap.
#[derive(Clone, Copy)]
pub(crate) struct ByteRange {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl ByteRange {
    pub(crate) const ALL: Self = Self { start: 0, end: usize::MAX };

    #[inline]
    pub(crate) fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    /// The smallest range that contains both.
    pub(crate) fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

impl Resource {
    pub(crate) fn new(context: &Arc<ContextState>, noun: &'static str) -> Self {
        Self {
            context: context.clone(),
            noun,
            kernel_access: KernelAccess::ALL,
            usage: Lock::new(Usage::unused(&context.queues)),
            parts: AtomicU8::new(Parts::One as u8),
            mappings: Lock::default(),
            mapped: AtomicBool::new(false),
        }
    }

    #[inline]
    pub(crate) fn read(&self) -> Access<'_> {
        Access { resource: self, writes: false, range: ByteRange::ALL }
    }

    #[inline]
    pub(crate) fn write(&self) -> Access<'_> {
        Access { resource: self, writes: true, range: ByteRange::ALL }
    }

    /// A use of the bytes in `range`, which counts for all of them unless there are other parts.
    #[inline]
    pub(crate) fn access(&self, range: ByteRange, writes: bool) -> Access<'_> {
        let range = if self.has(Parts::Independent) { range } else { ByteRange::ALL };
        Access { resource: self, writes, range }
    }

    /// Prepares for several exclusive borrows of different bytes.
    pub(crate) fn split(&self) {
        let devices = &self.context.devices;
        let has_one_memory = devices.len() == 1 || devices.iter().all(Device::is_host);
        let parts = if has_one_memory { Parts::Independent } else { Parts::TakingTurns };
        // Whatever hands a part to another thread also orders this before its use.
        self.parts.store(parts as u8, Ordering::Relaxed);
        self.end_batches();
    }

    /// Undoes a [`split`](Self::split). None of its parts may be borrowed any more.
    #[inline]
    pub(crate) fn join(&self) {
        if self.is_split() {
            self.parts.store(Parts::One as u8, Ordering::Relaxed);
        }
    }

    #[inline]
    pub(crate) fn is_split(&self) -> bool {
        !self.has(Parts::One)
    }

    /// Whether threads may submit commands at once that must still be ordered among each other.
    #[inline]
    pub(crate) fn takes_turns(&self) -> bool {
        self.has(Parts::TakingTurns)
    }

    #[inline]
    fn has(&self, parts: Parts) -> bool {
        self.parts.load(Ordering::Relaxed) == parts as u8
    }

    /// The commands that may be using it, in a context with several queues.
    #[inline]
    pub(super) fn usage(&self) -> Locked<'_, Usage> {
        let mut usage = self.usage.lock();
        usage.catch_up(&self.context.queues);
        usage
    }

    /// Marks the end of the commands so far, so that a command on one part of the resource will not
    /// have to wait for later ones on another. If that fails, they are only ordered more strictly.
    fn end_batches(&self) {
        if !crate::fork::is_child() && !self.context.queues.has_single_queue() {
            let queues = self.usage().queues_without_end();
            queues.iter().for_each(|queue| drop(queue.end_batches()));
        }
    }

    /// Blocks until the host may read or write the memory directly, even in a poisoned context.
    /// Returns `false`, with the context poisoned, if a command may still be using it.
    pub(crate) fn wait_until_idle(&self, writes: bool) -> bool {
        if crate::fork::is_child() {
            return false;
        }
        let (context, mut idle) = (&self.context, true);
        if context.queues.has_single_queue() {
            for queue in context.queues.all() {
                context.poison_on_error(queue.finish().inspect_err(|_| idle = false));
            }
        } else {
            let conflicts = self.usage().conflicts(&Access { writes, ..self.read() }, None);
            for event in conflicts.events() {
                idle &= event.is_ok();
                context.poison_on_error(
                    event.and_then(|event| event.wait().inspect_err(|_| idle &= event.has_ended())),
                );
            }
        }
        idle
    }

    /// Blocks until `enqueue` has mapped `range` for the host, and gives the address.
    ///
    /// # Safety
    ///
    /// The host may use the mapping only while it has that range borrowed exclusively, since the
    /// next command there ends it. The owner must [`unmap`](Self::unmap) before it frees the
    /// memory.
    pub(crate) unsafe fn map(
        &self,
        queue: &Arc<QueueState>,
        label: &str,
        range: ByteRange,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<Mapping>,
    ) -> Result<Raw> {
        let access = Access { range, ..self.write() };
        queue.prepare_map(access)?;
        let mut start = Raw::NULL;
        queue.submit(Command::new(label, &[access]).completion(Completion::Blocking), |args| {
            let mapping = enqueue(args)?;
            start = mapping.start;
            let mut mappings = self.mappings.lock();
            mappings.push(HostMapping { queue: queue.clone(), mapping, range });
            self.mapped.store(true, Ordering::Release);
            Ok(())
        })?;
        Ok(start)
    }

    /// Ends all the host's mappings.
    pub(crate) fn unmap(&self) -> Result<()> {
        self.unmap_range(ByteRange::ALL)
    }

    /// Ends the host's mappings that overlap `range`. After an error some are left.
    #[inline]
    pub(crate) fn unmap_range(&self, range: ByteRange) -> Result<()> {
        if self.mapped.load(Ordering::Acquire) { self.end_mappings(range) } else { Ok(()) }
    }

    #[cold]
    fn end_mappings(&self, range: ByteRange) -> Result<()> {
        crate::fork::check()?;
        // Dropped after the lock, as one may have a queue's last handle, whose drop waits.
        let mut ended = Vec::new();
        let mut mappings = self.mappings.lock();
        while let Some(index) = mappings.iter().position(|other| other.range.overlaps(range)) {
            let HostMapping { queue, mapping, range } = &mappings[index];
            let access = Access { range: *range, ..self.write() };
            // SAFETY: the promise made to `map`.
            let unmap = |args: EnqueueArgs| unsafe { args.unmap(*mapping) };
            queue.submit_unchecked(Command::new("unmap", &[access]), unmap)?;
            ended.push(mappings.swap_remove(index));
        }
        self.mapped.store(!mappings.is_empty(), Ordering::Release);
        Ok(())
    }
}
