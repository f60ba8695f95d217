//! Shared memory in launches.

use crate::{
    element::Element,
    error::{Error, Result},
    ffi::{Raw, sys},
    kernel::{Arg, In, InOut, Kernel, KernelArgs, NdRange, Param, SealedArg, SealedParam, Value},
    memory::svm::{Grain, SharedSlice},
    program::ArgType,
    queue::Queue,
    runtime::Access,
};

macro_rules! borrows {
    ($($param:ident: $borrow:ty, $writes:literal;)+) => {$(
        impl<'a, T: Element, G: Grain> SealedArg for $borrow {
            #[inline]
            fn as_arg(&self) -> Arg<'_> {
                let access = Access { resource: &self.resource, writes: $writes };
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
        reached.with_args(|reached| {
            let mut pointers = Vec::new();
            for (index, arg) in reached.iter().enumerate() {
                let Value::Svm { pointer, .. } = arg.value else {
                    return Err(Error::invalid_input(format_args!(
                        "a kernel can follow pointers only into shared memory, but item {index} is \
                         {arg:?}"
                    )));
                };
                pointers.extend((pointer != Raw::NULL).then_some(pointer));
            }
            queue.run_foreign(reached, |_| {
                // A driver keeps the list in the kernel with no portable way to clear it, and it
                // would dangle there. So this launch gets a kernel of its own.
                let kernel = self.program().kernel(self.name())?;
                if !pointers.is_empty() {
                    let (api, name) = (queue.device().api(), sys::CL_KERNEL_EXEC_INFO_SVM_PTRS);
                    // SAFETY: the kernel is ours alone, and the memory is alive and of its context.
                    unsafe {
                        api.clSetKernelExecInfo(
                            kernel.as_raw(),
                            name,
                            size_of_val(&*pointers),
                            pointers.as_ptr().cast(),
                        )?
                    };
                }
                // SAFETY: the caller keeps the contract.
                unsafe { kernel.launch(queue, range, args) }
            })?
        })
    }
}
