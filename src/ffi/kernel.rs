//! Kernels: creating and describing them, setting their arguments and enqueueing them.

use std::{ffi::CString, ptr::null};

use super::{EnqueueArgs, Handle, InfoValue, Raw, enqueue, kind, list, query, sys};
use crate::error::{Error, Result};

/// An argument as the C API takes it.
#[derive(Clone, Copy)]
pub(crate) enum RawArgument<'a> {
    Bytes(&'a [u8]),
    /// A memory object or a sampler, or null.
    Object(Raw),
    Local {
        bytes: usize,
    },
    Svm(Raw),
}

/// The sizes of a launch. Only the first `dimensions` of each array count.
pub(crate) struct WorkSizes {
    pub(crate) dimensions: u32,
    pub(crate) global: [usize; 3],
    pub(crate) local: Option<[usize; 3]>,
    pub(crate) offset: Option<[usize; 3]>,
}

impl Handle<kind::Program> {
    pub(crate) fn create_kernel(&self, name: &str) -> Result<Handle<kind::Kernel>> {
        let (api, name) = (self.api(), CString::new(name).map_err(Error::invalid_input)?);
        // SAFETY: the program is alive, and the new reference is ours.
        unsafe { Ok(Handle::own(api, api.clCreateKernel(self.raw(), name.as_ptr())?)) }
    }

    pub(crate) fn create_all_kernels(&self) -> Result<Vec<Handle<kind::Kernel>>> {
        let api = self.api();
        // SAFETY: `list` passes room for `capacity` kernels.
        let created = list(|capacity, kernels, count| unsafe {
            api.clCreateKernelsInProgram(self.raw(), capacity, kernels, count)
        })?;
        // SAFETY: each new kernel's reference is ours.
        Ok(created.into_iter().map(|raw| unsafe { Handle::own(api, raw.0) }).collect())
    }
}

impl Handle<kind::Kernel> {
    pub(crate) fn argument_info<T: InfoValue>(&self, index: u32, name: u32) -> Result<T> {
        // SAFETY: the kernel is alive, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api().clGetKernelArgInfo(self.raw(), index, name, size, value, needed)
        })
    }

    /// # Safety
    ///
    /// No other thread may set this kernel's arguments or enqueue it meanwhile. `argument` must be
    /// of the kind that the parameter takes, and what it refers to must be alive.
    #[inline(always)]
    pub(crate) unsafe fn set_argument(
        &self,
        index: usize,
        argument: RawArgument<'_>,
    ) -> Result<()> {
        let (api, kernel, index) = (self.api(), self.raw(), index as u32);
        // SAFETY: the caller's promise, and each pointer leads to as many bytes as are named.
        unsafe {
            match argument {
                RawArgument::Bytes(bytes) => {
                    api.clSetKernelArg(kernel, index, bytes.len(), bytes.as_ptr().cast())
                }
                RawArgument::Object(object) => {
                    api.clSetKernelArg(kernel, index, size_of::<Raw>(), (&raw const object).cast())
                }
                RawArgument::Local { bytes } => api.clSetKernelArg(kernel, index, bytes, null()),
                RawArgument::Svm(pointer) => api.clSetKernelArgSVMPointer(kernel, index, pointer.0),
            }
        }
    }
}

impl EnqueueArgs<'_> {
    /// # Safety
    ///
    /// All the kernel's arguments must be set and alive, and no other thread may set them
    /// meanwhile. The device code must be sound for them and for `sizes`, which must suit the device.
    #[inline(always)]
    pub(crate) unsafe fn nd_range(
        self,
        kernel: &Handle<kind::Kernel>,
        sizes: &WorkSizes,
    ) -> Result<()> {
        let pointer = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(null(), |s| s.as_ptr());
        let (offset, global, local) =
            (pointer(&sizes.offset), sizes.global.as_ptr(), pointer(&sizes.local));
        // SAFETY: each array has three sizes, and the caller vouches for the rest.
        unsafe {
            enqueue!(self.clEnqueueNDRangeKernel(
                kernel.raw(),
                sizes.dimensions,
                offset,
                global,
                local
            ))
        }
    }
}

/// Runs a kernel on a zeroed buffer of `bytes` bytes, and returns what it leaves there.
///
/// # Safety
///
/// The kernel must take that buffer alone, and be sound for this many work-items. `queue` must be
/// an in-order queue of `context`, as `program` is of it.
pub(crate) unsafe fn run_and_read(
    context: &Handle<kind::Context>,
    queue: &Handle<kind::Queue>,
    program: &Handle<kind::Program>,
    name: &str,
    work_items: usize,
    bytes: usize,
) -> Result<Vec<u8>> {
    let (api, kernel, mut host) = (context.api(), program.create_kernel(name)?, vec![0u8; bytes]);
    let sizes = WorkSizes { dimensions: 1, global: [work_items, 1, 1], local: None, offset: None };
    let (flags, start) =
        (sys::CL_MEM_READ_WRITE | sys::CL_MEM_COPY_HOST_PTR, host.as_mut_ptr().cast());
    let args = EnqueueArgs::new(queue, true);
    // SAFETY: the kernel and the buffer are ours alone, `host` has `bytes` bytes, and the read blocks.
    unsafe {
        let buffer = api.clCreateBuffer(context.raw(), flags, bytes, start)?;
        let buffer = Handle::<kind::Memory>::own(api, buffer);
        kernel.set_argument(0, RawArgument::Object(Raw(buffer.raw())))?;
        args.nd_range(&kernel, &sizes)?;
        enqueue!(args.clEnqueueReadBuffer(buffer.raw(), args.blocking, 0, bytes, start))?;
    }
    Ok(host)
}
