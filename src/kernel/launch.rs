//! Sets a launch's arguments, and enqueues it.

#![allow(unsafe_code)]

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Arg, Kernel, KernelArgs, NdRange, Value};
use crate::{
    error::Result,
    ffi::{RawArgument, WorkSizes},
    queue::{Event, Queue},
    runtime::{Access, Command, Completion, TrackedEvent, Work},
};

impl Kernel {
    /// Enqueues the kernel over `range`, and returns without waiting for it.
    ///
    /// Before the driver sees anything, this checks the number, address space, type and context of
    /// the arguments, the work sizes, the kernel's required group size and its local memory.
    /// It refuses `&mut` for a `const` pointer together with `&` of the same type for another,
    /// since the two have changed places. A refused launch leaves everything as it was.
    ///
    /// OpenCL C trusts its input, so this first waits for any safe kernel of the context that may
    /// still report a fault.
    ///
    /// # Safety
    ///
    /// The crate cannot vouch for OpenCL C, which on a CPU device runs inside this process. For
    /// this range and these arguments, the device code must:
    ///
    /// - stay within the bounds of every buffer, view, image and `local` array, and not follow a
    ///   null pointer or that of an empty buffer;
    /// - count on no more alignment of a view than its offset gives it, nor of the host's memory
    ///   than its address does;
    /// - write only to memory that was passed as `&mut` or as a [`ViewMut`](crate::ViewMut). `&` is
    ///   accepted for a pointer that lacks `const`, since most kernels omit it;
    /// - have no data race, no barrier that only part of a group reaches, and no other undefined
    ///   behaviour, such as reading uninitialised `local` memory or writing to memory that a
    ///   `restrict` pointer shares with another;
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
        unsafe { self.enqueue(queue, &range.into(), &args, &[], Completion::Unobserved) }.map(drop)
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
        event_of(queue, unsafe {
            self.enqueue(queue, &range.into(), &args, &[], Completion::WithEvent)?
        })
    }

    /// Checks and submits a launch. `reached` is memory that it uses besides its arguments.
    ///
    /// # Safety
    ///
    /// The contract of [`launch`](Self::launch).
    #[inline(always)]
    pub(super) unsafe fn enqueue(
        &self,
        queue: &Queue,
        range: &NdRange,
        args: &impl KernelArgs,
        reached: &[Access<'_>],
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        let mut is_in_order = args.names().is_none();
        args.try_each(
            #[inline(always)]
            |_, arg| {
                is_in_order &= !matches!(arg.value, Value::SameAs(_));
                Ok(())
            },
        )?;
        // SAFETY: the caller keeps the contract.
        unsafe {
            if is_in_order {
                return self.enqueue_in_order(queue, range, args, reached, completion);
            }
            args.with_args(|given| {
                let all = self.arrange(std::iter::empty(), given, args.names())?;
                self.enqueue_list(queue, range, &all, reached, completion)
            })
        }
    }

    /// One copy of [`enqueue_in_order`](Self::enqueue_in_order) for all the lists that have been
    /// put in order.
    ///
    /// # Safety
    ///
    /// The contract of [`launch`](Self::launch).
    #[inline(never)]
    pub(super) unsafe fn enqueue_list(
        &self,
        queue: &Queue,
        range: &NdRange,
        args: &[Arg<'_>],
        reached: &[Access<'_>],
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        // SAFETY: the caller keeps the contract.
        unsafe { self.enqueue_in_order(queue, range, &args, reached, completion) }
    }

    #[inline(always)]
    unsafe fn enqueue_in_order(
        &self,
        queue: &Queue,
        range: &NdRange,
        args: &impl KernelArgs,
        reached: &[Access<'_>],
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        let range = self.check(queue, range, args)?;
        if range.is_empty() {
            return queue.state.prepare_access(&[]).map(|()| None);
        }
        queue.state.context.verify_checked_launches()?;
        let mut direct = true;
        args.try_each(
            #[inline(always)]
            |index, arg| {
                direct &= self.partial_view(queue, index, &arg).is_none();
                Ok(())
            },
        )?;
        // SAFETY: the launch has been checked, and the caller keeps the contract.
        unsafe {
            if direct {
                self.submit(queue, &range, args, reached, &[], completion)
            } else {
                args.with_args(|args| {
                    self.submit_with_views(queue, &range, args, reached, completion)
                })
            }
        }
    }

    /// # Safety
    ///
    /// The launch must have been checked, and keep the contract of [`launch`](Self::launch). No
    /// argument may be a [partial view](Self::partial_view).
    #[inline(always)]
    pub(super) unsafe fn submit(
        &self,
        queue: &Queue,
        range: &WorkSizes,
        args: &impl KernelArgs,
        reached: &[Access<'_>],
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
        reached.iter().for_each(|&access| accesses.push(access));
        let work = Work::Launch { sizes: range, build: self.program().built().number };
        let command = Command { label: self.name(), work, accesses: &accesses, after, completion };
        queue.state.submit(
            command,
            #[inline(always)]
            |enqueue| {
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
                unsafe { enqueue.nd_range(&self.0.handle, range) }
            },
        )
    }
}

/// A launch of no work-items has no event of its own.
pub(super) fn event_of(queue: &Queue, launched: Option<Arc<TrackedEvent>>) -> Result<Event> {
    launched.map_or_else(|| queue.marker(), |event| Ok(Event::new(&queue.state.context, event)))
}
