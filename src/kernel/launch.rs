//! Sets a launch's arguments, and enqueues it.

use std::{ptr::null, sync::Arc};

use smallvec::SmallVec;

use super::{Arg, Kernel, KernelArgs, NdRange, Value, range::CheckedRange};
use crate::{
    error::Result,
    event::Event,
    ffi::{Handle, Raw, kind},
    logging::report,
    memory,
    queue::Queue,
    runtime::{Allocation, Command, Completion, Fence, Slot, Span, enqueue},
};

impl Kernel {
    /// Enqueues the kernel over `range`, and returns without waiting for it.
    ///
    /// Before the driver sees anything, this checks the number, address space, type and context of
    /// the arguments, the work sizes, the kernel's required group size and its local memory.
    /// A refused launch leaves everything as it was.
    ///
    /// # Safety
    ///
    /// The crate cannot vouch for OpenCL C, which on a CPU device runs inside this process. For
    /// this range and these arguments, the device code must:
    ///
    /// - stay within the bounds of every buffer, view, image and `local` array, and not follow a
    ///   null pointer or that of an empty buffer;
    /// - write only to memory that was passed as `&mut` or as a [`ViewMut`](crate::ViewMut). `&` is
    ///   accepted for a pointer that lacks `const`, since most kernels omit it;
    /// - have no data race, no barrier that only part of a group reaches, and no other undefined
    ///   behaviour, such as reading uninitialised `local` memory;
    /// - come to an end.
    ///
    /// Where the driver does not [describe the parameters](crate::Signature::parameters), the
    /// arguments must also be of the kernel's types.
    #[inline]
    #[doc(alias = "clEnqueueNDRangeKernel", alias = "clSetKernelArg")]
    pub unsafe fn launch(
        &self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: impl KernelArgs,
    ) -> Result<()> {
        let range = range.into();
        // SAFETY: the caller keeps the contract.
        args.with_args(|args| unsafe { self.enqueue(queue, &range, args, Completion::Unobserved) })
            .map(drop)
    }

    /// Like [`launch`](Self::launch), and gives an event to wait for, await or time. Ordering needs
    /// no event, and one makes a launch slower.
    ///
    /// # Safety
    ///
    /// The contract of [`launch`](Self::launch).
    pub unsafe fn launch_with_event(
        &self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: impl KernelArgs,
    ) -> Result<Event> {
        let range = range.into();
        let fence = args.with_args(|args| {
            // SAFETY: the caller keeps the contract.
            unsafe { self.enqueue(queue, &range, args, Completion::Fenced) }
        });
        match fence? {
            Some(fence) => Ok(Event::new(&queue.state.context, fence)),
            None => queue.marker(),
        }
    }

    unsafe fn enqueue(
        &self,
        queue: &Queue,
        range: &NdRange,
        args: &[Arg<'_>],
        completion: Completion,
    ) -> Result<Option<Arc<Fence>>> {
        let range = self.check(queue, range, args)?;
        if range.is_empty() {
            return queue.state.admit(&[]).map(|()| None);
        }

        let mut stand_ins = SmallVec::<[_; 32]>::new();
        let mut copies = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            if let Value::Memory { span, writes } = arg.value
                && span.bytes > 0
                && (span.offset > 0 || self.is_constant(index))
            {
                if can_be_sub_buffer(queue, span) {
                    stand_ins
                        .push((index, StandIn::SubBuffer(span.sub_buffer(&queue.state.lane)?)));
                } else {
                    stand_ins.push((index, StandIn::Copy(copies.len())));
                    copies.push(AlignedCopy::new(queue, span, writes)?);
                }
            }
        }
        let mut accesses = SmallVec::<[_; 32]>::new();
        accesses.extend(args.iter().filter_map(|arg| arg.value.access()));
        accesses.extend(copies.iter().map(|copy| copy.allocation.resource.write()));

        let command = Command::new(self.name(), &accesses).completion(completion);
        let fence = queue.state.submit(command, |slot| {
            let _alone = self.0.setting_arguments.lock();
            let mut stand_ins = stand_ins.iter().peekable();
            for (index, arg) in args.iter().enumerate() {
                let memory =
                    stand_ins.next_if(|stand_in| stand_in.0 == index).map(|found| match &found.1 {
                        StandIn::SubBuffer(sub_buffer) => Raw(sub_buffer.raw()),
                        StandIn::Copy(copy) => Raw(copies[*copy].allocation.raw()),
                    });
                self.set_argument(index, &arg.value, memory)?;
            }
            // SAFETY: all the arguments are set, and the caller vouches for the device code.
            unsafe { self.enqueue_range(slot, &range) }
        })?;
        // Without its copy, a view would silently miss what the kernel wrote.
        let copied_back = copies.iter().try_for_each(|copy| copy.write_back(queue));
        copied_back.map_err(|cause| queue.state.context.poison(&cause))?;
        Ok(fence)
    }

    /// `stand_in` replaces the buffer of a `Memory` value.
    #[inline]
    fn set_argument(&self, index: usize, value: &Value<'_>, stand_in: Option<Raw>) -> Result<()> {
        let (api, kernel) = (self.0.handle.api(), self.as_raw());
        // SAFETY: the kernel's lock is held, `pointer` is null or has `size` bytes, and the value's
        // kind was checked against the parameter.
        let set = |size, pointer: *const u8| unsafe {
            api.clSetKernelArg(kernel, index as u32, size, pointer.cast())
        };
        let set_handle = |handle: Raw| set(size_of::<Raw>(), (&raw const handle).cast());
        match *value {
            Value::Bytes(bytes) => set(bytes.len(), bytes.as_ptr()),
            Value::Memory { span, .. } => {
                set_handle(stand_in.unwrap_or(Raw(span.allocation.raw())))
            }
            Value::Null => set_handle(Raw::NULL),
            Value::Local { bytes } => set(bytes as usize, null()),
            Value::Object { handle, .. } => set_handle(handle),
            // SAFETY: as above, and the pointer is into live memory of this context.
            Value::Svm { pointer, .. } => unsafe {
                api.clSetKernelArgSVMPointer(kernel, index as u32, pointer.0)
            },
        }
        .map_err(|error| self.explain_refusal(index, error))
    }

    #[inline]
    unsafe fn enqueue_range(&self, s: Slot, range: &CheckedRange) -> Result<()> {
        let pointer =
            |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |sizes| sizes.as_ptr());
        let (offset, global, local) =
            (pointer(&range.offset), range.global.as_ptr(), pointer(&range.local));
        // SAFETY: each array has three sizes, and the caller vouches for the rest.
        unsafe {
            enqueue!(s.clEnqueueNDRangeKernel(
                self.as_raw(),
                range.dimensions,
                offset,
                global,
                local
            ))
        }
    }
}

/// What a kernel gets in the place of a view that does not start where its buffer does.
enum StandIn {
    SubBuffer(Arc<Handle<kind::Memory>>),
    /// The position among the launch's aligned copies.
    Copy(usize),
}

fn can_be_sub_buffer(queue: &Queue, span: Span<'_>) -> bool {
    queue.context().devices().iter().all(|device| {
        let alignment = device.mem_base_addr_align() as usize / 8;
        device.quirks().unaligned_sub_buffers || span.offset.is_multiple_of(alignment)
    })
}

/// A temporary copy of a view that is not aligned well enough to be a sub-buffer.
struct AlignedCopy<'a> {
    allocation: Allocation,
    original: Span<'a>,
    writes: bool,
}

impl<'a> AlignedCopy<'a> {
    #[cold]
    fn new(queue: &Queue, original: Span<'a>, writes: bool) -> Result<Self> {
        report!(
            Warning,
            "copying a view of {} bytes for a launch, as its byte offset {} is not a multiple of {}",
            original.bytes,
            original.offset,
            queue.device().mem_base_addr_align() / 8
        );
        let copy = Self {
            allocation: Allocation::new(&queue.state, original.bytes as u128)?,
            original,
            writes,
        };
        memory::copy(queue, original, copy.span())?;
        Ok(copy)
    }

    fn span(&self) -> Span<'_> {
        Span { allocation: &self.allocation, offset: 0, bytes: self.original.bytes }
    }

    fn write_back(&self, queue: &Queue) -> Result<()> {
        if self.writes { memory::copy(queue, self.span(), self.original) } else { Ok(()) }
    }
}
