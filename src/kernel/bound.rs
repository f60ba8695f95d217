//! Kernels with the arguments that stay the same from launch to launch.

#![allow(unsafe_code)]

use std::{fmt, sync::Arc};

use super::{Args, BoxedArg, Kernel, KernelArgs, Named, NdRange, launch::event_of};
use crate::{
    error::Result,
    queue::{Event, Queue},
    runtime::{Completion, TrackedEvent},
};

/// A [`Kernel`] that keeps some of its arguments, so that a launch gives only the rest.
///
/// It borrows what is bound for `'a`. To keep one in a struct, bind a buffer that the kernel only
/// reads as an `Arc<Buffer<T>>`.
///
/// ```
/// use safecl::{Buffer, Program, args};
/// # let context = safecl::Context::new(&safecl::Device::best()?)?;
/// # let queue = safecl::Queue::new(&context)?;
///
/// let source = "kernel void look_up(global int* x, global const int* table, int gain, int bias) {
///     x[get_global_id(0)] = gain * table[x[get_global_id(0)]] + bias;
/// }";
/// let look_up = Program::build(&context, source)?.kernel("look_up")?;
/// let table = Buffer::from_slice(&queue, &[10, 20])?;
/// let mut look_up = look_up.bind(args! { table: &table, gain: 2 })?;
///
/// let mut x = Buffer::from_slice(&queue, &[1, 0])?;
/// // SAFETY: each work-item touches its own element of `x`, which is an index of the table.
/// unsafe { look_up.launch(&queue, 2, args! { x: &mut x, bias: 1 })? };
/// assert_eq!(x.to_vec(&queue)?, [41, 21]);
/// # Ok::<(), safecl::Error>(())
/// ```
pub struct BoundKernel<'a> {
    kernel: Kernel,
    /// For each parameter.
    bound: Box<[Option<BoxedArg<'a>>]>,
}

assert_send_sync!(BoundKernel<'_>);

impl Kernel {
    /// Checks the names and types of `args`, and returns a kernel that keeps them.
    #[doc(alias = "clSetKernelArg")]
    pub fn bind<'a>(&self, args: Named<'_, impl Into<Args<'a>>>) -> Result<BoundKernel<'a>> {
        let bound = (0..self.signature().parameter_count()).map(|_| None).collect();
        let mut kernel = BoundKernel { kernel: self.clone(), bound };
        kernel.set(args).map(|()| kernel)
    }
}

impl<'a> BoundKernel<'a> {
    /// Binds more arguments, or replaces those of the same names. After an error, none has changed.
    pub fn set(&mut self, args: Named<'_, impl Into<Args<'a>>>) -> Result<()> {
        let values = args.values.into().0;
        let positions = self.kernel.positions(args.names, values.len())?;
        let types = positions.iter().zip(&values);
        let types = types.filter_map(|(&position, value)| Some((position, value.as_arg().ty?)));
        self.kernel.check_types(&types.collect::<Vec<_>>())?;
        positions.into_iter().zip(values).for_each(|(at, value)| self.bound[at] = Some(value));
        Ok(())
    }

    /// Enqueues the kernel, as [`Kernel::launch`] does. `args` are for the parameters that are not
    /// bound: a tuple in their order, or [`args!`](crate::args). By name, an argument can also take
    /// the place of a bound one for this launch.
    ///
    /// It takes `&mut self` because a bound buffer may be written.
    ///
    /// # Safety
    ///
    /// The contract of [`Kernel::launch`], with the bound arguments counted among the others.
    pub unsafe fn launch(
        &mut self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: impl KernelArgs,
    ) -> Result<()> {
        // SAFETY: the caller keeps the same contract.
        unsafe { self.enqueue(queue, &range.into(), &args, Completion::Unobserved) }.map(drop)
    }

    /// Like [`launch`](Self::launch), and gives an event.
    ///
    /// # Safety
    ///
    /// The contract of [`launch`](Self::launch).
    pub unsafe fn launch_with_event(
        &mut self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: impl KernelArgs,
    ) -> Result<Event> {
        // SAFETY: the caller keeps the same contract.
        event_of(queue, unsafe {
            self.enqueue(queue, &range.into(), &args, Completion::WithEvent)?
        })
    }

    unsafe fn enqueue(
        &mut self,
        queue: &Queue,
        range: &NdRange,
        args: &impl KernelArgs,
        completion: Completion,
    ) -> Result<Option<Arc<TrackedEvent>>> {
        args.with_args(|given| {
            let bound = self.bound.iter().map(|slot| slot.as_ref().map(|value| value.as_arg()));
            let all = self.kernel.arrange(bound, given, args.names())?;
            // SAFETY: the caller keeps the contract.
            unsafe { self.kernel.enqueue_list(queue, range, &all, &[], completion) }
        })
    }

    /// The kernel without its arguments.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }
}

impl fmt::Debug for BoundKernel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = self.kernel.signature().parameters().unwrap_or_default();
        let bound = parameters.iter().zip(&self.bound).filter(|(_, slot)| slot.is_some());
        let names: Vec<_> = bound.map(|(parameter, _)| &parameter.name).collect();
        f.debug_struct("BoundKernel").field("kernel", &self.kernel).field("bound", &names).finish()
    }
}
