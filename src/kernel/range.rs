//! The work sizes of a launch, and their checks.

use super::WorkGroupInfo;
use crate::{device::Device, error::LaunchProblem, ffi::WorkSizes, memory::Extent};

/// The work-items of a launch, in one to three dimensions.
///
/// A plain `usize`, `[usize; 2]` or `[usize; 3]` converts to one. The global size is never rounded
/// up, and a launch of no work-items does nothing.
///
/// ```
/// let tiles = safecl::NdRange::new([1024, 768]).local([16, 16]).offset([0, 64]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct NdRange {
    global: Sizes,
    local: Option<Sizes>,
    offset: Option<Sizes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Sizes {
    dimensions: usize,
    values: [usize; 3],
}

impl Sizes {
    #[inline]
    fn new<E: Extent>(extent: E, missing: usize) -> Self {
        Self { dimensions: E::DIMENSIONS, values: extent.padded(missing) }
    }
}

impl NdRange {
    /// This many work-items, in groups of the kernel's required size or else the driver's choice.
    #[inline]
    pub fn new(global: impl Extent) -> Self {
        Self { global: Sizes::new(global, 1), local: None, offset: None }
    }

    /// Sets the size of a work-group, which must divide the global size.
    #[inline]
    pub fn local(self, local: impl Extent) -> Self {
        Self { local: Some(Sizes::new(local, 1)), ..self }
    }

    /// Sets the global id of the first work-item.
    #[inline]
    pub fn offset(self, offset: impl Extent) -> Self {
        Self { offset: Some(Sizes::new(offset, 0)), ..self }
    }

    #[inline]
    pub(super) fn check(
        &self,
        device: &Device,
        kernel: &WorkGroupInfo,
        non_uniform_groups: bool,
    ) -> Result<WorkSizes, LaunchProblem> {
        let Sizes { dimensions, values: global } = self.global;
        let values = |part, sizes: Option<Sizes>| match sizes {
            Some(Sizes { dimensions: found, .. }) if found != dimensions => {
                Err(LaunchProblem::Dimensions { part, expected: dimensions, found })
            }
            _ => Ok(sizes.map(|sizes| sizes.values)),
        };
        let offset = values("offset", self.offset)?;
        let local = values("local size", self.local)?.or(kernel.required_size);
        let mut range = WorkSizes { dimensions: dimensions as u32, global, local, offset };
        range.check_global(device)?;
        if let Some(local) = local {
            range.check_local(local, device, kernel, non_uniform_groups)?;
        }
        if device.bugs().narrow_group_count && product(global) > Some(u32::MAX as usize) {
            range.limit_groups(device, kernel)?;
        }
        Ok(range)
    }
}

impl<E: Extent> From<E> for NdRange {
    #[inline]
    fn from(global: E) -> Self {
        Self::new(global)
    }
}

#[inline]
fn product([x, y, z]: [usize; 3]) -> Option<usize> {
    x.checked_mul(y)?.checked_mul(z)
}

impl WorkSizes {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.global.contains(&0)
    }

    fn given(&self, values: [usize; 3]) -> Vec<usize> {
        values[..self.dimensions as usize].to_vec()
    }

    #[inline]
    fn check_global(&self, device: &Device) -> Result<(), LaunchProblem> {
        let narrow = device.address_bits() < 64 || device.bugs().narrow_work_sizes;
        let limit = if narrow { u32::MAX as usize } else { usize::MAX };
        let within = |count: Option<usize>| count.is_some_and(|count| count <= limit);
        let offset = self.offset.unwrap_or_default();
        let ends_fit = (0..3).all(|d| within(offset[d].checked_add(self.global[d])));
        if ends_fit && (within(product(self.global)) || self.is_empty()) {
            return Ok(());
        }
        Err(LaunchProblem::GlobalSize {
            global: self.given(self.global),
            offset: self.given(offset),
            limit,
        })
    }

    /// Keeps the number of groups within 32 bits. Without a local size, the driver might choose 1.
    #[cold]
    fn limit_groups(
        &mut self,
        device: &Device,
        kernel: &WorkGroupInfo,
    ) -> Result<(), LaunchProblem> {
        let widest = kernel.max_size.min(device.max_work_item_sizes()[0]);
        let width = (1..=widest).rfind(|width| self.global[0].is_multiple_of(*width)).unwrap_or(1);
        let local = *self.local.get_or_insert([width, 1, 1]);
        let groups = (0..3).map(|d| self.global[d].div_ceil(local[d])).product();
        if groups > u32::MAX as usize {
            return Err(LaunchProblem::GroupCount { groups, limit: u32::MAX as usize });
        }
        Ok(())
    }

    fn check_local(
        &self,
        local: [usize; 3],
        device: &Device,
        kernel: &WorkGroupInfo,
        non_uniform_groups: bool,
    ) -> Result<(), LaunchProblem> {
        if let Some(required) = kernel.required_size.filter(|&required| required != local) {
            return Err(LaunchProblem::RequiredGroupSize { local, required });
        }
        for (dimension, limit) in device.max_work_item_sizes().into_iter().enumerate() {
            let (global, local) = (self.global[dimension], local[dimension]);
            if !(1..=limit).contains(&local) {
                return Err(LaunchProblem::LocalSize { dimension, local, limit });
            }
            let uniform = !non_uniform_groups || dimension >= self.dimensions as usize;
            if uniform && !global.is_multiple_of(local) {
                return Err(LaunchProblem::Indivisible { dimension, global, local });
            }
        }
        let limit = if device.bugs().understates_group_size {
            device.max_work_group_size()
        } else {
            kernel.max_size
        };
        if product(local).is_none_or(|size| size > limit) {
            return Err(LaunchProblem::GroupSize { local: self.given(local), limit });
        }
        Ok(())
    }
}
