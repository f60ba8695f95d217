//! The untyped device memory behind a buffer.

use std::{
    ffi::c_void,
    ptr::null_mut,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use super::host_backed::HostBacking;
use crate::{
    device::Device,
    error::Result,
    ffi::{self, EnqueueArgs, Handle, MapAccess, Mapping, ObjectRef, Raw, kind, sys},
    runtime::{
        Access, Block, ByteRange, ContextState, QueueState, Reservation, Resource, SubBuffer, Usage,
    },
};

/// A block while a buffer owns it. It goes back to the pool when dropped.
pub(crate) struct Allocation {
    /// `None` if empty, since drivers refuse empty buffers.
    block: Option<Block>,
    /// Foreign code may have a reference, so the block must not be reused.
    exposed: AtomicBool,
    pub(super) host: Option<Box<HostBacking>>,
    pub(crate) resource: Resource,
}

impl Allocation {
    fn with_block(context: &Arc<ContextState>, block: Option<Block>) -> Self {
        Self {
            block,
            exposed: AtomicBool::new(false),
            host: None,
            resource: Resource::new(context, "buffer"),
        }
    }

    /// At least `bytes` bytes, which may hold another buffer's old data.
    pub(crate) fn new(queue: &QueueState, bytes: u128) -> Result<Self> {
        let context = &queue.context;
        context.check()?;
        if bytes == 0 {
            return Ok(Self::with_block(context, None));
        }
        let capacity = context.pool.capacity_for(bytes)?;
        if let Some((block, usage)) = context.pool.take(capacity, &queue.raw, &context.queues) {
            let mut reused = Self::with_block(context, Some(block));
            *reused.resource.usage.get_mut() = usage;
            return Ok(reused);
        }
        Reservation::make_rounded(context, bytes as usize, capacity, |reservation| {
            Self::create(queue, reservation, sys::CL_MEM_READ_WRITE, None)
        })
    }

    /// Exactly `bytes` bytes with flags of their own, which the pool does not keep.
    pub(crate) fn with_flags(queue: &QueueState, bytes: u128, flags: u64) -> Result<Self> {
        if bytes == 0 {
            return Self::new(queue, 0);
        }
        Reservation::make(&queue.context, bytes, |reservation| {
            Self::create(queue, reservation, flags, None).inspect(Self::expose)
        })
    }

    /// A new block that the driver fills with `contents` on this thread, if there is room.
    pub(crate) fn try_copy(queue: &QueueState, contents: &[u8]) -> Result<Option<Self>> {
        queue.context.check()?;
        Reservation::attempt(&queue.context, contents.len(), |reservation| {
            let copy = Self::create(queue, reservation, sys::CL_MEM_READ_WRITE, Some(contents));
            // Such blocks never come from the pool, so they would only fill it up.
            copy.inspect(Self::expose)
        })
    }

    /// `contents` has as many bytes as are reserved.
    fn create(
        queue: &QueueState,
        reservation: Reservation,
        flags: u64,
        contents: Option<&[u8]>,
    ) -> Result<Self> {
        let context = &queue.context;
        let flags = flags | context.allocation_flags();
        let memory = match contents {
            Some(contents) => context.handle.create_buffer_with(flags, contents)?,
            None => context.handle.create_buffer(flags, reservation.bytes())?,
        };
        let allocation =
            Self::with_block(context, Some(Block::new(memory, reservation.into_bytes())));
        if queue.device.bugs().allocates_lazily && contents.is_none() {
            allocation.commit(queue).inspect_err(|_| allocation.expose())?;
        }
        Ok(allocation)
    }

    /// Makes a lazy driver allocate now, while running out can still be handled.
    fn commit(&self, queue: &QueueState) -> Result<()> {
        queue.submit_fill("allocate", self.resource.write(), 1, |args| {
            args.fill_buffer(self.memory(), 0, 1, &[0])
        })
    }

    /// Wraps foreign memory, which the pool neither counts nor keeps.
    pub(crate) fn adopt(context: &Arc<ContextState>, memory: Handle<kind::Memory>) -> Self {
        let adopted = Self::with_block(context, Some(Block::new(memory, 0)));
        adopted.expose();
        adopted
    }

    /// Keeps the block from ever being reused.
    pub(crate) fn expose(&self) {
        self.exposed.store(true, Relaxed);
    }

    #[inline]
    fn block(&self) -> &Block {
        self.block.as_ref().expect("no command is enqueued for an empty allocation")
    }

    /// The allocation must not be empty.
    #[inline]
    pub(crate) fn memory(&self) -> &Handle<kind::Memory> {
        &self.block().memory
    }

    /// Null if empty.
    #[inline]
    pub(crate) fn object(&self) -> ObjectRef<'_> {
        self.block.as_ref().map_or(ObjectRef::NULL, |block| (&block.memory).into())
    }

    /// The `cl_mem`, or null if empty.
    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.block.as_ref().map_or(null_mut(), |block| block.memory.raw())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let reusable = self.resource.unmap().is_ok() && !*self.exposed.get_mut();
        if let Some(owner) = self.host.take().and_then(|host| host.owner) {
            self.resource.context.release_after_commands(Arc::new((self.block.take(), owner)));
        } else if let Some(block) = self.block.take() {
            let (capacity, usage) = (block.capacity, std::mem::take(self.resource.usage.get_mut()));
            let (context, mut block) = (&self.resource.context, Some((block, usage)));
            let mut freed = context.pool.give_back(capacity, block.take_if(|_| reusable));
            freed.extend(block);
            free_in_time(context, freed);
        }
    }
}

/// Freeing a block can wait for the users of its sub-buffers. Past the deadline, a helper thread does.
fn free_in_time(context: &Arc<ContextState>, blocks: Vec<(Block, Usage)>) {
    if blocks.is_empty() || !context.limits_waits() {
        return;
    }
    let context = context.clone();
    ffi::clean_up(move || {
        let mut busy =
            Vec::from_iter(blocks.iter().flat_map(|(block, _)| block.sub_buffers.users()));
        busy.retain(|queue| context.finish_in_time(queue).is_err());
        context.clean_up_later(&busy, move || drop(blocks));
    });
}

/// A range of bytes that lies within an allocation.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub(crate) allocation: &'a Allocation,
    pub(crate) offset: usize,
    pub(crate) bytes: usize,
}

impl<'a> Span<'a> {
    #[inline]
    pub(crate) fn read(self) -> Access<'a> {
        self.access(false)
    }

    #[inline]
    pub(crate) fn write(self) -> Access<'a> {
        self.access(true)
    }

    #[inline]
    pub(crate) fn access(self, writes: bool) -> Access<'a> {
        let range = ByteRange { start: self.offset, end: self.offset + self.bytes };
        self.allocation.resource.access(range, writes)
    }

    /// Whether the driver may map the span. OpenCL forbids commands on a buffer while any of it is
    /// mapped, which is harmless only where a mapping is the buffer's own memory.
    pub(crate) fn may_map(self) -> bool {
        let resource = &self.allocation.resource;
        let devices = &resource.context.devices;
        let maps_parts = |device: &Device| {
            device.is_host() && (devices.len() == 1 || !device.bugs().unmaps_overtake_kernels)
        };
        !resource.is_split() || devices.iter().all(maps_parts)
    }

    /// Whether the driver's buffer is known to have just these bytes.
    pub(crate) fn fills_allocation(self) -> bool {
        self.bytes > 0 && self.bytes == self.allocation.block().capacity
    }

    /// The part that starts `offset` bytes in.
    pub(crate) fn part(self, offset: usize, bytes: usize) -> Self {
        assert!(offset <= self.bytes && bytes <= self.bytes - offset);
        Self { offset: self.offset + offset, bytes, ..self }
    }

    /// The buffer and offset at which the span starts. It must not be empty.
    #[inline]
    pub(crate) fn start(self) -> (&'a Handle<kind::Memory>, usize) {
        (self.allocation.memory(), self.offset)
    }

    /// Enqueues the mapping of the span, which must not be empty.
    pub(crate) fn enqueue_map(self, args: EnqueueArgs, access: MapAccess) -> Result<Mapping> {
        args.map_buffer(self.allocation.memory(), self.offset, self.bytes, access)
    }

    /// A `cl_mem` of just this span, which must not be empty, if the driver allows one.
    pub(crate) fn sub_buffer(self, queue: &QueueState) -> Result<Option<SubBuffer>> {
        let block = self.allocation.block();
        let accepted = queue.context.devices.iter().all(|device| {
            let alignment = device.mem_base_addr_align() as usize / 8;
            let bugs = device.bugs();
            !bugs.frees_used_sub_buffers
                && (device.tuning().unaligned_sub_buffers || self.offset.is_multiple_of(alignment))
        });
        // An adopted buffer may be a sub-buffer itself, and those cannot be nested.
        let nested = block.capacity == 0
            && block.memory.info::<Raw>(sys::CL_MEM_ASSOCIATED_MEMOBJECT)? != Raw::NULL;
        if accepted && !nested {
            block.sub_buffers.get(queue, &block.memory, (self.offset, self.bytes))
        } else {
            Ok(None)
        }
    }
}

impl PartialEq for Span<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.allocation, other.allocation)
            && (self.offset, self.bytes) == (other.offset, other.bytes)
    }
}

impl std::fmt::Debug for Span<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes at {} of {:?}", self.bytes, self.offset, self.allocation.raw())
    }
}
