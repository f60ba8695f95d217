//! The few words in which a kernel reports to the host. See `report_word` in `device/warp.cl`.
//!
//! On NVIDIA they lie in mapped host memory, which the host watches. It then has a total
//! microseconds before the driver would say that the kernel has ended. OpenCL leaves that
//! undefined; it rests on `cl_nv_create_buffer`, whose host buffers the card writes across the bus.

use std::{
    hint,
    sync::atomic::Ordering::Acquire,
    time::{Duration, Instant},
};

use smallvec::{SmallVec, smallvec};

use super::shape::words;
use crate::{
    compute::trace::{Traced, kinds},
    error::Result,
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
        let on_host = match queue.device().tuning().slow_small_reads {
            true => PinnedBlock::written_by_kernels(context, bytes)?,
            false => None,
        };
        let words = match &on_host {
            Some(block) => {
                Words { allocation: Allocation::adopt(context, block.memory().try_clone()?), len }
            }
            None => zeroed_words(queue, len)?,
        };
        Ok(Self { on_host, words })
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
        queue.flush()?;
        let start = Instant::now();
        for (word, shared) in read.iter_mut().zip(block.words()) {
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
