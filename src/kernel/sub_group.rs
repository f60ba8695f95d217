//! How a kernel's work-groups divide into sub-groups.

use super::Kernel;
use crate::{
    device::{Capabilities, Device, Version},
    error::{Error, Result},
    ffi::sys,
    memory::Extent,
};

/// How a work-group of one size divides into sub-groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubGroupInfo {
    /// The work-items in each sub-group. The last may have fewer.
    pub size: usize,
    /// The sub-groups in the work-group.
    pub count: usize,
}

impl Kernel {
    /// The sub-groups of a launch with this local size. Needs [`Capabilities::SUB_GROUPS`].
    #[doc(alias = "clGetKernelSubGroupInfo")]
    pub fn sub_group_info<E: Extent>(&self, device: &Device, local: E) -> Result<SubGroupInfo> {
        let (local, limit) = (&local.padded(1)[..E::DIMENSIONS], self.sub_group_limit(device)?);
        let items = local.iter().try_fold(1usize, |items, &extent| items.checked_mul(extent));
        if !items.is_some_and(|items| (1..=limit).contains(&items)) {
            return Err(Error::invalid_input(format_args!(
                "local size {local:?} is not between 1 and this kernel's limit of {limit} work-items"
            )));
        }
        Ok(SubGroupInfo {
            size: self.query_sub_groups(
                device,
                sys::CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                local,
            )?,
            count: self.query_sub_groups(
                device,
                sys::CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                local,
            )?,
        })
    }

    /// A 1D local size that gives exactly `count` whole sub-groups, if there is one.
    pub fn local_size_for_sub_groups(
        &self,
        device: &Device,
        count: usize,
    ) -> Result<Option<usize>> {
        if !(1..=self.sub_group_limit(device)?).contains(&count) {
            return Ok(None);
        }
        let local =
            self.query_sub_groups(device, sys::CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[count])?;
        Ok((local > 0).then_some(local))
    }

    /// The most sub-groups that a work-group of this kernel can have.
    pub fn max_sub_groups(&self, device: &Device) -> Result<usize> {
        self.sub_group_limit(device)?;
        self.query_sub_groups(device, sys::CL_KERNEL_MAX_NUM_SUB_GROUPS, &[])
    }

    /// The number of sub-groups that the kernel's code asks for, if it does.
    pub fn required_sub_groups(&self, device: &Device) -> Result<Option<usize>> {
        self.sub_group_limit(device)?;
        let count = self.query_sub_groups(device, sys::CL_KERNEL_COMPILE_NUM_SUB_GROUPS, &[])?;
        Ok((count > 0).then_some(count))
    }

    /// Checks that `device` can be asked, and gives the most work-items in a group.
    fn sub_group_limit(&self, device: &Device) -> Result<usize> {
        device.require("a sub-group query", Capabilities::SUB_GROUPS)?;
        // AMD's devices say 2.0, and their platform of 2.1 answers for them.
        if device.platform().version() < Version::V2_1 {
            device.require_version("a sub-group query", Version::V2_1)?;
        }
        Ok(self.work_group_info(device)?.max_size)
    }

    fn query_sub_groups(&self, device: &Device, name: u32, input: &[usize]) -> Result<usize> {
        self.0.handle.sub_group_info(device.id(), name, input)
    }
}
