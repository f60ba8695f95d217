//! Kernels: creating and describing them, setting their arguments and enqueueing them.

use std::{ffi::CString, marker::PhantomData, ptr::null};

use super::{DeviceId, EnqueueArgs, Handle, InfoValue, Raw, enqueue, kind, list, query, sys};
use crate::error::{Error, Result};

/// A borrowed memory object or sampler, or null, laid out as its C handle.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct ObjectRef<'a>(Raw, PhantomData<&'a ()>);

impl ObjectRef<'_> {
    pub(crate) const NULL: Self = Self(Raw::NULL, PhantomData);
}

impl<'a> From<&'a Handle<kind::Memory>> for ObjectRef<'a> {
    #[inline(always)]
    fn from(memory: &'a Handle<kind::Memory>) -> Self {
        Self(Raw(memory.raw()), PhantomData)
    }
}

impl<'a> From<&'a Handle<kind::Sampler>> for ObjectRef<'a> {
    #[inline(always)]
    fn from(sampler: &'a Handle<kind::Sampler>) -> Self {
        Self(Raw(sampler.raw()), PhantomData)
    }
}

/// An argument as the C API takes it.
#[derive(Clone, Copy)]
pub(crate) enum RawArgument<'a> {
    Bytes(&'a [u8]),
    Object(ObjectRef<'a>),
    Local { bytes: usize },
    Svm(Raw),
}

/// The sizes of a launch. Only the first `dimensions` of each array count.
pub(crate) struct WorkSizes {
    pub(crate) dimensions: u32,
    pub(crate) global: [usize; 3],
    pub(crate) local: Option<[usize; 3]>,
    pub(crate) offset: Option<[usize; 3]>,
}

/// A kernel's limits and needs on one device, from [`Kernel::work_group_info`](crate::Kernel::work_group_info).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkGroupInfo {
    /// The most work-items in a group that the driver vouches for.
    pub max_size: usize,
    /// The number that group sizes should be a multiple of.
    pub preferred_multiple: usize,
    /// The kernel's `reqd_work_group_size`.
    pub required_size: Option<[usize; 3]>,
    /// Bytes of local memory that a group needs, besides its [`Local`](crate::Local) arguments.
    pub local_mem_size: u64,
    /// Bytes of private memory that a work-item needs.
    pub private_mem_size: u64,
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

    /// The kernel must have no arguments set, or the driver counts their local memory too.
    pub(crate) fn work_group_info(&self, device: &DeviceId) -> Result<WorkGroupInfo> {
        let required: [usize; 3] =
            self.on_device(device, sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        Ok(WorkGroupInfo {
            max_size: self.on_device(device, sys::CL_KERNEL_WORK_GROUP_SIZE)?,
            preferred_multiple: self
                .on_device(device, sys::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?,
            required_size: (!required.contains(&0)).then_some(required),
            local_mem_size: self.on_device(device, sys::CL_KERNEL_LOCAL_MEM_SIZE)?,
            private_mem_size: self.on_device(device, sys::CL_KERNEL_PRIVATE_MEM_SIZE)?,
        })
    }

    fn on_device<T: InfoValue>(&self, device: &DeviceId, name: u32) -> Result<T> {
        // SAFETY: both objects are alive, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api().clGetKernelWorkGroupInfo(self.raw(), device.raw(), name, size, value, needed)
        })
    }

    /// The device must have sub-groups, and it or its platform OpenCL 2.1.
    pub(crate) fn sub_group_info(
        &self,
        device: &DeviceId,
        name: u32,
        input: &[usize],
    ) -> Result<usize> {
        let (api, kernel, device) = (self.api(), self.raw(), device.raw());
        let (bytes, start) =
            (size_of_val(input), if input.is_empty() { null() } else { input.as_ptr().cast() });
        // SAFETY: both objects are alive, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            api.clGetKernelSubGroupInfo(kernel, device, name, bytes, start, size, value, needed)
        })
    }

    /// Names the shared memory that the kernel reaches through pointers in other memory.
    ///
    /// # Safety
    ///
    /// No other thread may use the kernel meanwhile. The memory must be of its context, and alive
    /// whenever it is enqueued.
    pub(crate) unsafe fn set_svm_pointers(&self, pointers: &[Raw]) -> Result<()> {
        let (name, bytes) = (sys::CL_KERNEL_EXEC_INFO_SVM_PTRS, size_of_val(pointers));
        // SAFETY: the caller's promise, and the list has `bytes` bytes.
        unsafe { self.api().clSetKernelExecInfo(self.raw(), name, bytes, pointers.as_ptr().cast()) }
    }

    /// # Safety
    ///
    /// No other thread may set this kernel's arguments or enqueue it meanwhile. `argument` must be
    /// of the kind that the parameter takes, and shared memory must be alive.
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
    let (kernel, mut host) = (program.create_kernel(name)?, vec![0u8; bytes]);
    let sizes = WorkSizes { dimensions: 1, global: [work_items, 1, 1], local: None, offset: None };
    let buffer = context.create_buffer_with(sys::CL_MEM_READ_WRITE, &host)?;
    let args = EnqueueArgs::new(queue, true);
    // SAFETY: the kernel and the buffer are ours alone, and the caller vouches for the device code.
    unsafe {
        kernel.set_argument(0, RawArgument::Object((&buffer).into()))?;
        args.nd_range(&kernel, &sizes)?;
    }
    args.read_buffer(&buffer, &mut host)?;
    Ok(host)
}
