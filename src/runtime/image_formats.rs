//! What a context remembers about the image formats that it supports.

use std::sync::Arc;

/// The two codes of each format, and what kernels may do with it.
pub(crate) type ImageFormats = Arc<[([u32; 2], KernelAccess)]>;

/// The access qualifiers under which kernels may take an image. Its format decides them.
#[derive(Clone, Copy)]
pub(crate) struct KernelAccess {
    pub(crate) read_only: bool,
    pub(crate) write_only: bool,
    pub(crate) read_write: bool,
}

impl KernelAccess {
    pub(crate) const ALL: Self = Self { read_only: true, write_only: true, read_write: true };

    #[inline]
    pub(crate) fn allows(self, reads: bool, writes: bool) -> bool {
        match (reads, writes) {
            (true, true) => self.read_write,
            (_, true) => self.write_only,
            (_, false) => self.read_only,
        }
    }
}
