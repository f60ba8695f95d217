//! A pointer that came from a driver.

use super::functions::Ptr;

/// A driver's pointer that may cross threads. Holding one promises nothing; using it is `unsafe`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Raw(pub(crate) Ptr);

// SAFETY: nothing can be reached through the pointer without a further `unsafe` block.
unsafe impl Send for Raw {}
// SAFETY: as above.
unsafe impl Sync for Raw {}
// SAFETY: null is a valid raw pointer.
unsafe impl bytemuck::Zeroable for Raw {}
// SAFETY: so is every other bit pattern, and only the driver looks behind it.
unsafe impl bytemuck::Pod for Raw {}

impl Raw {
    pub(crate) const NULL: Self = Self(std::ptr::null_mut());
}
