//! The few words in which a kernel reports to the host. See `report_word` in `device/warp.cl`.

#![allow(unsafe_code)]

use std::{
    ffi::c_void,
    hint, mem,
    ptr::null_mut,
    slice,
    sync::atomic::{AtomicU64, Ordering::Acquire},
    time::{Duration, Instant},
};

use smallvec::{SmallVec, smallvec};

use super::shape::words;
use crate::{
    compute::trace::{Traced, kinds},
    error::Result,
    ffi::{Handle, kind, sys},
    kernel::Arg,
    memory::{Buffer, Source},
    queue::Queue,
    runtime::{Allocation, PinnedBlock},
};

const MIN_WORDS: usize = 64;
/// After this long the driver does the waiting, since only it can tell that a kernel has failed.
const PATIENCE: Duration = Duration::from_millis(1);

/// Each word has 32 bits of a result, below the epoch of the run that wrote it.
pub(crate) struct ResultBuffer {
    /// The words, if they lie in host memory. They arrive there sooner than a driver says so.
    on_host: Option<PinnedBlock>,
    words: Buffer<u64>,
}

impl ResultBuffer {
    pub(crate) fn new(queue: &Queue, len: usize) -> Result<Self> {
        let len = len.max(MIN_WORDS);
        let (context, bytes) = (&queue.state.context, len * size_of::<u64>());
        let Some(memory) = nvidia_host_memory(queue, bytes) else {
            return Ok(Self { words: Buffer::zeroed(queue, len)?, on_host: None });
        };
        // SAFETY: the memory is alive, and is a buffer of this context with room for `len` words.
        // No command has used it yet.
        unsafe {
            let block =
                PinnedBlock::map(context, Handle::retain(memory.api(), memory.raw())?, bytes)?;
            block.start().write_bytes(0, bytes);
            let words = Buffer::from_allocation(Allocation::adopt(context, memory), len);
            Ok(Self { words, on_host: Some(block) })
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn arg(&self) -> Arg<'_> {
        Arg::allocation(self.words.as_view().span, true)
    }

    /// Waits for the report of the run with this `epoch`. Its kernel may still be running afterwards.
    pub(crate) fn read<A: Traced>(&self, queue: &Queue, epoch: u32) -> Result<A::Host> {
        let mut read: SmallVec<[u64; 8]> = smallvec![0; words(&kinds::<A>())];
        if !self.watch(queue, epoch, &mut read)? {
            self.words.slice(..read.len())?.read(queue, &mut read)?;
        }
        let mut halves = read.iter().map(|&word| word & u64::from(u32::MAX));
        Ok(A::host_from_words(&mut |kind| {
            let own = halves.by_ref().take(words(&[kind]));
            own.zip([0, 32]).map(|(half, shift)| half << shift).sum()
        }))
    }

    /// Fills `read` from host memory, if the report arrives there soon.
    fn watch(&self, queue: &Queue, epoch: u32, read: &mut [u64]) -> Result<bool> {
        let Some(block) = &self.on_host else { return Ok(false) };
        // SAFETY: a mapping is aligned for any type, and these words are initialised. The device
        // writes each of them whole.
        let shared =
            unsafe { slice::from_raw_parts(block.start().cast::<AtomicU64>(), self.len()) };
        queue.flush()?;
        let start = Instant::now();
        for (word, shared) in read.iter_mut().zip(shared) {
            while *word >> 32 != epoch.into() {
                if start.elapsed() > PATIENCE {
                    return Ok(false);
                }
                hint::spin_loop();
                *word = shared.load(Acquire);
            }
        }
        queue.state.context.check_failures().map(|()| true)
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
