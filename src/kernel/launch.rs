//! Sets a launch's arguments, and enqueues it.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Arg, Kernel, KernelArgs, NdRange, Value};
use crate::{
    error::Result,
    ffi::{Raw, RawArgument, WorkSizes},
    logging::report,
    memory::{Relocated, ScopedMappings},
    queue::{Event, Queue},
    runtime::{Access, Command, Completion, Span, SubBuffer, TrackedEvent},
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
    /// - count on no more alignment of a view than its offset gives it;
    /// - write only to memory that was passed as `&mut` or as a [`ViewMut`](crate::ViewMut). `&` is
    ///   accepted for a pointer that lacks `const`, since most kernels omit it;
    /// - have no data race, no barrier that only part of a group reaches, and no other undefined
    ///   behaviour, such as reading uninitialised `local` memory;
    /// - come to an end.
    ///
    /// Where the driver does not [describe the parameters](crate::program::Signature::parameters), the
    /// arguments must also be of the kernel's types.
    #[inline]
    #[doc(alias = "clEnqueueNDRangeKernel", alias = "clSetKernelArg")]
    pub unsafe fn launch(
        &self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: impl KernelArgs,
    ) -> Result<()> {
        // SAFETY: the caller keeps the contract.
        unsafe { self.enqueue(queue, &range.into(), &args, Completion::Unobserved) }.map(drop)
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
        // SAFETY: the caller keeps the contract.
        match unsafe { self.enqueue(queue, &range.into(), &args, Completion::WithEvent)? } {
            Some(fence) => Ok(Event::new(&queue.state.context, fence)),
            None => queue.marker(),
        }
    }

    #[inline]
    unsafe fn enqueue(
        &self,
        queue: &Queue,
        range: &NdRange,
        args: &impl KernelArgs,
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        let range = self.check(queue, range, args)?;
        if range.is_empty() {
            return queue.state.prepare_access(&[]).map(|()| None);
        }
        let mut direct = true;
        args.try_each(
            #[inline(always)]
            |index, arg| {
                direct &= self.needs_stand_in(index, &arg).is_none();
                Ok(())
            },
        )?;
        // SAFETY: the launch has been checked, and the caller keeps the contract.
        unsafe {
            if direct {
                self.submit(queue, &range, args, &[], completion)
            } else {
                args.with_args(|args| self.submit_with_stand_ins(queue, &range, args, completion))
            }
        }
    }

    /// The span of a view that a kernel cannot take as its whole buffer, and whether it is written.
    #[inline(always)]
    fn needs_stand_in<'a>(&self, index: usize, arg: &Arg<'a>) -> Option<(Span<'a>, bool)> {
        let Value::Memory { span, writes } = arg.value else { return None };
        (span.bytes > 0 && (span.offset > 0 || self.is_constant(index))).then_some((span, writes))
    }

    #[inline(never)]
    unsafe fn submit_with_stand_ins(
        &self,
        queue: &Queue,
        range: &WorkSizes,
        args: &[Arg<'_>],
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        args.iter()
            .try_for_each(|arg| queue.state.prepare_access(arg.value.access().as_slice()))?;
        // A view that goes by its address is no memory object, and so no company for an image.
        let has_object = || args.iter().any(|arg| matches!(arg.value, Value::Object { .. }));
        let may_lend = !(queue.device().quirks().lone_buffer_image_crashes && has_object());
        let mut lease = ScopedMappings::new(queue);
        let mut stand_ins = SmallVec::<[_; 32]>::new();
        for (index, arg) in args.iter().enumerate() {
            if let Some((span, writes)) = self.needs_stand_in(index, arg) {
                let lease = may_lend.then_some(&mut lease);
                stand_ins.push((index, StandIn::new(queue, span, writes, lease)?));
            }
        }
        let mut args = SmallVec::<[_; 32]>::from_slice(args);
        for (index, stand_in) in &stand_ins {
            args[*index].value = stand_in.value();
        }
        let lent = !lease.after.is_empty();
        let completion = if lent { Completion::WithEvent } else { completion };
        // SAFETY: each stand-in has the same elements as its view, and the lease ends afterwards.
        let fence = unsafe { self.submit(queue, range, &&args[..], &lease.after, completion)? };
        if lent {
            lease.after = Vec::from_iter(fence.clone());
        }
        for (_, stand_in) in &stand_ins {
            if let StandIn::Copy { copy, writes: true } = stand_in {
                copy.write_back(queue)?;
            }
        }
        Ok(fence)
    }

    #[inline(always)]
    unsafe fn submit(
        &self,
        queue: &Queue,
        range: &WorkSizes,
        args: &impl KernelArgs,
        after: &[Arc<TrackedEvent>],
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        let mut accesses = SmallVec::<[_; 32]>::new();
        args.try_each(
            #[inline(always)]
            |_, arg| {
                if let Some(access) = arg.value.access() {
                    accesses.push(access);
                }
                Ok(())
            },
        )?;
        let command = Command { label: self.name(), accesses: &accesses, after, completion };
        queue.state.submit(
            command,
            #[inline(always)]
            |slot| {
                let mut state = self.0.state.lock();
                if !std::mem::replace(&mut state.has_launched, true) {
                    queue.state.note_first_launch();
                }
                args.try_each(
                    #[inline(always)]
                    |index, arg| {
                        let argument = match arg.value.raw() {
                            RawArgument::Bytes(bytes) => RawArgument::Bytes(
                                &bytes[..bytes.len().min(state.value_sizes[index])],
                            ),
                            other => other,
                        };
                        // SAFETY: the lock is held, and the argument is borrowed and was checked.
                        unsafe { self.0.handle.set_argument(index, argument) }
                            .map_err(|error| self.explain_refusal(index, error))
                    },
                )?;
                // SAFETY: all the arguments are set, and the caller vouches for the device code.
                unsafe { slot.nd_range(&self.0.handle, range) }
            },
        )
    }
}

/// What a kernel gets in the place of a view that does not start where its buffer does.
enum StandIn<'a> {
    SubBuffer(SubBuffer, Access<'a>),
    Address(Raw, Access<'a>),
    Copy { copy: Box<Relocated<'a>>, writes: bool },
}

impl<'a> StandIn<'a> {
    fn new(
        queue: &Queue,
        span: Span<'a>,
        writes: bool,
        lease: Option<&mut ScopedMappings<'a>>,
    ) -> Result<Self> {
        let access = Access { writes, ..span.read() };
        if let Some(sub_buffer) = span.sub_buffer(&queue.state)? {
            return Ok(Self::SubBuffer(sub_buffer, access));
        }
        if let Some(lease) = lease
            && ScopedMappings::suits(queue.device())?
        {
            return Ok(Self::Address(lease.map(span, writes)?, access));
        }
        report!(
            Warning,
            "copying a view of {} bytes at byte {} for a launch, as the driver cannot pass it; \
             most want multiples of the device's alignment, {}",
            span.bytes,
            span.offset,
            queue.device().mem_base_addr_align() / 8
        );
        Ok(Self::Copy { copy: Box::new(Relocated::new(queue, span)?), writes })
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::SubBuffer(sub_buffer, access) => Value::Object {
                handle: Raw(sub_buffer.raw()),
                context: &access.resource.context,
                access: Some(*access),
            },
            &Self::Address(pointer, access) => Value::Svm { pointer, access },
            Self::Copy { copy, writes } => Value::Memory { span: copy.span(), writes: *writes },
        }
    }
}
