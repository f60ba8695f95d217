//! Shared virtual memory as a kernel argument, and behind the pointers in one.

#![allow(unsafe_code)]

use super::{Arg, In, InOut, Kernel, KernelArgs, NdRange, Param, SealedArg, SealedParam, Value};
use crate::{
    element::Element,
    error::{Error, MemoryError, Result},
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

/// A pointer to an element of shared memory, as a kernel's argument. `B` is the borrow of that
/// memory. [`SharedSlice::offset`] and [`SharedSlice::offset_mut`] give one.
#[derive(Clone, Copy, Debug)]
pub struct SvmOffset<B> {
    memory: B,
    bytes: usize,
}

impl<B: SealedArg> SealedArg for SvmOffset<B> {
    #[inline]
    fn as_arg(&self) -> Arg<'_> {
        let mut arg = self.memory.as_arg();
        if let Value::Svm { pointer, .. } = &mut arg.value {
            *pointer = Raw(pointer.0.wrapping_byte_add(self.bytes));
        }
        arg
    }
}

impl<T: Element, G: Grain> SharedSlice<T, G> {
    /// An argument that points to the element at `index`, for a kernel to read.
    pub fn offset(&self, index: usize) -> Result<SvmOffset<&Self>> {
        Ok(SvmOffset { bytes: self.bytes_before(index)?, memory: self })
    }

    /// An argument that points to the element at `index`, for a kernel to write.
    pub fn offset_mut(&mut self, index: usize) -> Result<SvmOffset<&mut Self>> {
        Ok(SvmOffset { bytes: self.bytes_before(index)?, memory: self })
    }

    fn bytes_before(&self, index: usize) -> Result<usize> {
        let (start, len) = (index as u128, self.len());
        if index >= len {
            return Err(MemoryError::OutOfBounds { start, end: start + 1, len }.into());
        }
        Ok(index * size_of::<T>())
    }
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
