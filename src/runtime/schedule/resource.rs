//! What the runtime knows about any memory that commands use: buffer, image or other.

#![allow(unsafe_code)]

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use crate::{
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
    /// Kept here, since the guard that lends it to the user may be forgotten.
    mapping: Lock<Option<HostMapping>>,
    mapped: AtomicBool,
}

struct HostMapping {
    queue: Arc<QueueState>,
    mapping: Mapping,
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
            mapping: Lock::new(None),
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

    /// The commands that may be using it, in a context with several queues.
    #[inline]
    pub(super) fn usage(&self) -> Locked<'_, Usage> {
        let mut usage = self.usage.lock();
        usage.catch_up(&self.context.queues);
        usage
    }

    /// Marks the end of the commands so far, so that a command on one part of the resource will not
    /// have to wait for later ones on another. If that fails, they are only ordered more strictly.
    pub(crate) fn end_batches(&self) {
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

    /// Blocks until `enqueue` has mapped this resource for the host, and gives the address.
    ///
    /// # Safety
    ///
    /// The host may use the mapping only while it has the resource's owner borrowed exclusively,
    /// since the next command ends it. The owner must [`unmap`](Self::unmap) before it frees the
    /// memory.
    pub(crate) unsafe fn map(
        &self,
        queue: &Arc<QueueState>,
        label: &str,
        enqueue: impl FnOnce(EnqueueArgs) -> Result<Mapping>,
    ) -> Result<Raw> {
        queue.prepare_map(self)?;
        let mut start = Raw::NULL;
        queue.submit(
            Command::new(label, &[self.write()]).completion(Completion::Blocking),
            |args| {
                let mapping = enqueue(args)?;
                start = mapping.start;
                *self.mapping.lock() = Some(HostMapping { queue: queue.clone(), mapping });
                self.mapped.store(true, Ordering::Release);
                Ok(())
            },
        )?;
        Ok(start)
    }

    /// Ends the host's mapping, if there is one. After an error it is still mapped.
    #[inline]
    pub(crate) fn unmap(&self) -> Result<()> {
        if self.mapped.load(Ordering::Acquire) { self.end_mapping() } else { Ok(()) }
    }

    #[cold]
    fn end_mapping(&self) -> Result<()> {
        crate::fork::check()?;
        let mut mapping = self.mapping.lock();
        if let Some(HostMapping { queue, mapping }) = &*mapping {
            // SAFETY: the promise made to `map`.
            let unmap = |args: EnqueueArgs| unsafe { args.unmap(*mapping) };
            queue.submit_unchecked(Command::new("unmap", &[self.write()]), unmap)?;
        }
        let ended = mapping.take();
        self.mapped.store(false, Ordering::Release);
        drop(mapping);
        // This may be the queue's last handle, whose drop waits.
        drop(ended);
        Ok(())
    }
}
