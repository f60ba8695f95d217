//! The few words in which a kernel reports to the host. See `report_word` in `device/warp.cl`.
//!
//! On NVIDIA they lie in mapped host memory, which the host watches. It then has a total
//! microseconds before the driver would say that the kernel has ended. OpenCL leaves that
//! undefined; it rests on `cl_nv_create_buffer`, whose host buffers the card writes across the bus.

#![allow(unsafe_code)]

use std::{
    hint, slice,
    sync::atomic::{AtomicU64, Ordering::Acquire},
    time::{Duration, Instant},
};

use smallvec::{SmallVec, smallvec};

use super::shape::words;
use crate::{
    compute::trace::{Traced, kinds},
    error::Result,
    ffi::Handle,
    memory::{Buffer, View},
    queue::Queue,
    runtime::{Allocation, PinnedBlock, ResultWords, Words},
};

const MIN_WORDS: usize = 64;
/// After this long the driver does the waiting, since only it can tell that a kernel has failed.
const MAX_SPIN: Duration = Duration::from_millis(1);

pub(super) fn zeroed_words(queue: &Queue, len: usize) -> Result<Words> {
    Ok(Words { allocation: Buffer::<u64>::zeroed(queue, len)?.allocation, len })
}

/// Each word has 32 bits of a result, below the epoch of the run that wrote it.
impl ResultWords {
    pub(super) fn new(queue: &Queue, len: usize) -> Result<Self> {
        let len = len.max(MIN_WORDS);
        let (context, bytes) = (&queue.state.context, len * size_of::<u64>());
        let device = queue.device();
        let suits = device.tuning().slow_small_reads && device.has_extension("cl_nv_create_buffer");
        let memory =
            suits.then(|| context.handle.create_nvidia_host_buffer(device.platform().id, bytes));
        let Some(memory) = memory.flatten() else {
            return Ok(Self { words: zeroed_words(queue, len)?, on_host: None });
        };
        // SAFETY: the memory is alive, and is a buffer of this context with room for `len` words.
        // No command has used it yet.
        unsafe {
            let block =
                PinnedBlock::map(context, Handle::retain(memory.api(), memory.raw())?, bytes)?;
            block.start().write_bytes(0, bytes);
            let words = Words { allocation: Allocation::adopt(context, memory), len };
            Ok(Self { words, on_host: Some(block) })
        }
    }

    /// Waits for the report of the run with this `epoch`. Its kernel may still be running
    /// afterwards.
    pub(super) fn read<A: Traced>(&self, queue: &Queue, epoch: u32) -> Result<A::Host> {
        let mut read: SmallVec<[u64; 8]> = smallvec![0; words(&kinds::<A>())];
        if !self.watch(queue, epoch, &mut read)? {
            View::<u64>::new(self.words.span()).slice(..read.len())?.read(queue, &mut read)?;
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
            unsafe { slice::from_raw_parts(block.start().cast::<AtomicU64>(), self.words.len) };
        queue.flush()?;
        let start = Instant::now();
        for (word, shared) in read.iter_mut().zip(shared) {
            while *word >> 32 != epoch.into() {
                if start.elapsed() > MAX_SPIN {
                    return Ok(false);
                }
                hint::spin_loop();
                *word = shared.load(Acquire);
            }
        }
        queue.state.context.check_failures().map(|()| true)
    }
}
