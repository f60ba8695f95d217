//! Launches the crate's own kernels, whose arguments need no type checks and are never views.

#![allow(unsafe_code)]

use std::mem;

use smallvec::SmallVec;

use super::{Arg, NdRange};
use crate::{
    error::{LaunchError, LaunchProblem, Result},
    ffi::WorkSizes,
    queue::Queue,
    runtime::{Command, InternalKernel, Work},
};

impl InternalKernel {
    /// # Safety
    ///
    /// The contract of [`Kernel::launch`](super::Kernel::launch). The kernel is of the queue's
    /// context, the range is not empty, and `args` are null, bytes, allocations or a fault
    /// record, and match the parameters.
    pub(crate) unsafe fn launch(
        &self,
        queue: &Queue,
        range: NdRange,
        args: &[Arg<'_>],
    ) -> Result<()> {
        assert_eq!(args.len(), self.parameter_count, "the arguments of `{}`", self.name);
        let refusal = |problem| LaunchError { kernel: self.name.clone(), argument: None, problem };
        let sizes = self.check_sizes(queue, &range).map_err(refusal)?;
        let mut accesses = SmallVec::<[_; 32]>::new();
        args.iter().filter_map(|arg| arg.value.access()).for_each(|access| accesses.push(access));
        let work = Work::Launch { sizes: &sizes, build: self.build };
        queue.state.submit(Command { work, ..Command::new(&self.name, &accesses) }, |enqueue| {
            let mut has_launched = self.has_launched.lock();
            if !mem::replace(&mut *has_launched, true) {
                queue.state.note_first_launch();
            }
            // SAFETY: the lock is held, the arguments are borrowed, and the caller vouches for
            // their kinds and for the device code.
            unsafe {
                for (index, arg) in args.iter().enumerate() {
                    self.handle.set_argument(index, arg.value.raw())?;
                }
                enqueue.nd_range(&self.handle, &sizes)
            }
        })?;
        Ok(())
    }

    #[inline]
    fn check_sizes(&self, queue: &Queue, range: &NdRange) -> Result<WorkSizes, LaunchProblem> {
        let (device, info) = (queue.device(), &self.work_groups[queue.state.device_index]);
        let (bytes, limit) = (info.local_mem_size, device.local_mem_size());
        if bytes > limit {
            return Err(LaunchProblem::LocalMemory { bytes: bytes.into(), limit });
        }
        range.check(device, info, false)
    }
}
