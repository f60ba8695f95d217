//! Shared virtual memory as a kernel argument, and behind the pointers in one.

#![allow(unsafe_code)]

use super::{Arg, In, InOut, Kernel, KernelArgs, NdRange, Param, SealedArg, SealedParam, Value};
use crate::{
    element::Element,
    error::{Error, Result},
    ffi::Raw,
    memory::svm::{Grain, SharedSlice},
    program::ArgType,
    queue::Queue,
    runtime::{Access, Completion},
};

macro_rules! borrows {
    ($($param:ident: $borrow:ty, $writes:literal;)+) => {$(
        impl<'a, T: Element, G: Grain> SealedArg for $borrow {
            #[inline]
            fn as_arg(&self) -> Arg<'_> {
                let access = Access { writes: $writes, ..self.resource.read() };
                let value = Value::Svm { pointer: Raw(self.as_raw()), access };
                Arg { ty: Some(ArgType::pointer::<T>($writes)), value }
            }
        }

        impl<T: Element, G: Grain> SealedParam for $param<SharedSlice<T, G>> {
            const TYPE: ArgType = ArgType::pointer::<T>($writes);
        }

        impl<T: Element, G: Grain> Param for $param<SharedSlice<T, G>> {
            type Arg<'a> = $borrow;
        }
    )+};
}

borrows! {
    In: &'a SharedSlice<T, G>, false;
    InOut: &'a mut SharedSlice<T, G>, true;
}

impl Kernel {
    /// Like [`launch`](Self::launch), for a kernel that follows pointers into shared memory that
    /// is not among its arguments. `reached` borrows that memory, as `(&nodes, &mut leaves)`, so
    /// that it is on the device, ordered and alive.
    ///
    /// # Safety
    ///
    /// The contract of [`launch`](Self::launch), with `reached` counted among the arguments.
    #[doc(alias = "clSetKernelExecInfo")]
    pub unsafe fn launch_reaching(
        &self,
        queue: &Queue,
        range: impl Into<NdRange>,
        args: impl KernelArgs,
        reached: impl KernelArgs,
    ) -> Result<()> {
        if queue.context() != self.program().context() {
            return Err(Error::WrongContext("kernel"));
        }
        reached.with_args(|reached| {
            let (mut pointers, mut accesses) = (Vec::new(), Vec::new());
            for (index, arg) in reached.iter().enumerate() {
                let Value::Svm { pointer, access } = arg.value else {
                    return Err(Error::invalid_input(format_args!(
                        "a kernel can follow pointers only into shared memory, but item {index} is \
                         {arg:?}"
                    )));
                };
                pointers.extend((pointer != Raw::NULL).then_some(pointer));
                accesses.push(access);
            }
            queue.state.prepare_access(&accesses)?;
            // A driver keeps the list in the kernel with no portable way to clear it, and it would
            // dangle there. So this launch gets a kernel of its own.
            let kernel = self.program().kernel(self.name())?;
            // SAFETY: the kernel is ours alone, the memory is borrowed and of the queue's context,
            // and the caller keeps the contract.
            unsafe {
                if !pointers.is_empty() {
                    kernel.0.handle.set_svm_pointers(&pointers)?;
                }
                kernel
                    .enqueue(queue, &range.into(), &args, &accesses, Completion::Unobserved)
                    .map(drop)
            }
        })
    }
}
