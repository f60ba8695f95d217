//! What the pool keeps.

use super::SubBuffers;
use crate::ffi::{Handle, kind};

/// A buffer object of the driver.
pub(crate) struct Block {
    /// Released before their parent.
    pub(super) sub_buffers: SubBuffers,
    pub(super) memory: Handle<kind::Memory>,
    /// The bytes that the pool counts for it: 0 if other code made it.
    pub(super) capacity: usize,
}

impl Block {
    pub(super) fn new(memory: Handle<kind::Memory>, capacity: usize) -> Self {
        Self { sub_buffers: SubBuffers::default(), memory, capacity }
    }
}
