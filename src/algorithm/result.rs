//! The few words in which a kernel reports to the host.

#![allow(unsafe_code)]

use std::{ffi::c_void, mem, ptr::null_mut};

use smallvec::{SmallVec, smallvec};

use super::shape::words;
use crate::{
    error::Result,
    expr::{Traced, kinds},
    ffi::{Handle, kind, sys},
    kernel::Arg,
    memory::{Buffer, Source},
    queue::Queue,
    runtime::Allocation,
};

const MIN_WORDS: usize = 64;

pub(super) struct ResultBuffer {
    words: Buffer<u32>,
    /// Whether the words lie in host memory, where mapping them copies nothing.
    on_host: bool,
}

impl ResultBuffer {
    pub(super) fn new(queue: &Queue, len: usize) -> Result<Self> {
        let len = len.max(MIN_WORDS);
        let Some(memory) = nvidia_host_memory(queue, len * size_of::<u32>()) else {
            return Ok(Self { words: Buffer::zeroed(queue, len)?, on_host: false });
        };
        let allocation = Allocation::adopt(&queue.state.context, memory);
        // SAFETY: the memory holds `len` words, and only those that a kernel wrote are read.
        Ok(Self { words: unsafe { Buffer::from_allocation(allocation, len) }, on_host: true })
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn arg(&self) -> Arg<'_> {
        Arg::allocation(self.words.as_view().span, true)
    }

    pub(super) fn read<A: Traced>(&mut self, queue: &Queue) -> Result<A::Host> {
        let mut read: SmallVec<[u32; 8]> = smallvec![0; words(&kinds::<A>())];
        let mut written = self.words.slice_mut(..read.len())?;
        if self.on_host {
            read.copy_from_slice(&written.map_host(queue)?);
        } else {
            written.read(queue, &mut read)?;
        }
        let mut halves = read.into_iter().map(u64::from);
        Ok(A::host_from_words(&mut |kind| {
            let own = halves.by_ref().take(words(&[kind]));
            own.zip([0, 32]).map(|(half, shift)| half << shift).sum()
        }))
    }
}

/// A buffer that kernels write across the bus, from `cl_nv_create_buffer`.
fn nvidia_host_memory(queue: &Queue, bytes: usize) -> Option<Handle<kind::Memory>> {
    type Create = unsafe extern "system" fn(
        *mut c_void,
        u64,
        u64,
        usize,
        *mut c_void,
        *mut i32,
    ) -> *mut c_void;
    const CL_MEM_LOCATION_HOST_NV: u64 = 1;

    let device = queue.device();
    if !device.quirks().slow_small_reads || !device.has_extension("cl_nv_create_buffer") {
        return None;
    }
    let (api, name) = (device.api(), c"clCreateBufferNV");
    // SAFETY: the extension gives the function this signature, and the new reference is ours.
    unsafe {
        let address =
            api.clGetExtensionFunctionAddressForPlatform(device.platform().as_raw(), name.as_ptr());
        let create = mem::transmute::<*mut c_void, Option<Create>>(address.ok()?)?;
        let (context, flags) = (queue.context().as_raw(), sys::CL_MEM_READ_WRITE);
        let raw = create(context, flags, CL_MEM_LOCATION_HOST_NV, bytes, null_mut(), &mut 0);
        (!raw.is_null()).then(|| Handle::own(api, raw))
    }
}
