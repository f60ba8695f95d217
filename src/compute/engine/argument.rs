//! The arguments of generated kernels.

use crate::{element::Element, kernel::Arg, memory::Source};

/// A number as the argument of a generated kernel.
pub(crate) trait Scalar: bytemuck::Pod {
    fn arg(&self) -> Arg<'_> {
        Arg::bytes(bytemuck::bytes_of(self))
    }
}

impl Scalar for u32 {}
impl Scalar for u64 {}

/// The index in its allocation of the first element of `view`. Kernels take whole allocations.
pub(crate) fn start_of<T: Element>(view: &(impl Source<T> + ?Sized)) -> u64 {
    (view.as_view().span.offset / size_of::<T>()) as u64
}
