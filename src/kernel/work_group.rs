use crate::{
    device::Device,
    error::Result,
    ffi::{self, Handle, InfoValue, kind, sys},
};

/// A kernel's limits and needs on one device.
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

impl WorkGroupInfo {
    /// The kernel must have no arguments set, or the driver counts their local memory too.
    pub(crate) fn read(kernel: &Handle<kind::Kernel>, device: &Device) -> Result<Self> {
        fn info<T: InfoValue>(
            kernel: &Handle<kind::Kernel>,
            device: &Device,
            name: u32,
        ) -> Result<T> {
            // SAFETY: both objects are alive, and `query` passes room for `size` bytes.
            ffi::query(|size, value, needed| unsafe {
                kernel.api().clGetKernelWorkGroupInfo(
                    kernel.raw(),
                    device.as_raw(),
                    name,
                    size,
                    value,
                    needed,
                )
            })
        }

        let required: [usize; 3] = info(kernel, device, sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        Ok(Self {
            max_size: info(kernel, device, sys::CL_KERNEL_WORK_GROUP_SIZE)?,
            preferred_multiple: info(
                kernel,
                device,
                sys::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
            )?,
            required_size: (!required.contains(&0)).then_some(required),
            local_mem_size: info(kernel, device, sys::CL_KERNEL_LOCAL_MEM_SIZE)?,
            private_mem_size: info(kernel, device, sys::CL_KERNEL_PRIVATE_MEM_SIZE)?,
        })
    }
}
