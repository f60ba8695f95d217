//! Words of host memory that running kernels read and write, with no command in between.

#![allow(unsafe_code)]

use std::sync::{Arc, atomic::AtomicU64};

use super::PinnedBlock;
use crate::{
    device::Device,
    error::Result,
    ffi::{Handle, Raw, kind},
    runtime::ContextState,
};

const LEN: usize = 8;

/// Intel's runtime copies memory that is less aligned.
#[repr(align(4096))]
pub(crate) struct Page([AtomicU64; LEN]);

pub(crate) enum SharedWords {
    /// A CPU uses these in place. Making and freeing them takes no command, which would have to wait
    /// while kernels occupy all its threads.
    Own { memory: Handle<kind::Memory>, page: Arc<Page> },
    /// The driver's own memory, which stays mapped.
    Mapped(PinnedBlock),
}

impl SharedWords {
    /// Eight zeros, if the context's devices can share any.
    ///
    /// # Safety
    ///
    /// If they are [`Own`](Self::Own), they must outlast the commands that use them.
    pub(crate) unsafe fn new(context: &ContextState) -> Result<Option<Self>> {
        let bytes = size_of::<[u64; LEN]>();
        let in_place =
            |device: &Device| device.is_host() && device.tuning().uses_host_memory_in_place;
        if !context.devices.iter().all(in_place) {
            return Ok(PinnedBlock::written_by_kernels(context, bytes)?.map(Self::Mapped));
        }
        let page = Arc::new(Page(Default::default()));
        let start = Raw(page.0.as_ptr().cast_mut().cast());
        // SAFETY: the caller's promise, and the host's accesses are atomic.
        let memory = unsafe { context.handle.create_buffer_over(start, bytes, true)? };
        Ok(Some(Self::Own { memory, page }))
    }

    pub(crate) fn memory(&self) -> &Handle<kind::Memory> {
        match self {
            Self::Own { memory, .. } => memory,
            Self::Mapped(block) => block.memory(),
        }
    }

    pub(crate) fn words(&self) -> &[AtomicU64] {
        match self {
            Self::Own { page, .. } => &page.0,
            Self::Mapped(block) => block.words(),
        }
    }
}
