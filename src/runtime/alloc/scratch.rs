//! The working memory of algorithms, kept between their runs.

use std::{collections::VecDeque, mem, sync::Arc};

use super::{Allocation, PinnedBlock, Span};
use crate::{lock::Lock, runtime::RawQueue};

/// A larger block is not kept. Beside a job that needs it, clearing a new one costs nothing.
const MAX_BLOCK_BYTES: usize = 8 << 20;
const MAX_IDLE_BYTES: usize = 64 << 20;

/// Initialised 64-bit words on the device.
pub(crate) struct Words {
    pub(crate) allocation: Allocation,
    pub(crate) len: usize,
}

impl Words {
    #[inline]
    pub(crate) fn span(&self) -> Span<'_> {
        Span { allocation: &self.allocation, offset: 0, bytes: self.len * size_of::<u64>() }
    }
}

/// The words in which a kernel reports to the host.
pub(crate) struct ResultWords {
    /// Their mapping, if they lie in host memory.
    pub(crate) on_host: Option<PinnedBlock>,
    pub(crate) words: Words,
}

/// What one run of an algorithm works in. Kernels tag each word that they write with the run's
/// epoch, so the next run need not clear anything.
pub(crate) struct ScratchBlock {
    /// The totals that work-groups hand to each other.
    pub(crate) partials: Words,
    pub(crate) result: ResultWords,
    /// The epoch of the last run. No word has a higher one.
    pub(crate) epoch: u32,
}

/// A context's idle blocks. Each is reused only on its own queue, since on another it would make
/// independent commands wait for each other.
#[derive(Default)]
pub(crate) struct ScratchPool(Lock<Idle>);

#[derive(Default)]
struct Idle {
    /// Each block with the address of its queue, least recently used first.
    blocks: VecDeque<(usize, Box<ScratchBlock>)>,
    bytes: usize,
}

impl Idle {
    fn remove(&mut self, index: usize) -> Option<Box<ScratchBlock>> {
        let (_, block) = self.blocks.remove(index)?;
        self.bytes -= block.partials.span().bytes;
        Some(block)
    }
}

// Blocks are dropped outside the lock, as they go back to the memory pool.
impl ScratchPool {
    pub(crate) fn take(&self, queue: &Arc<RawQueue>) -> Option<Box<ScratchBlock>> {
        let mut idle = self.0.lock();
        let index =
            idle.blocks.iter().rposition(|(owner, _)| *owner == Arc::as_ptr(queue).addr())?;
        idle.remove(index)
    }

    pub(crate) fn give_back(&self, queue: &Arc<RawQueue>, block: Box<ScratchBlock>) {
        let (bytes, mut evicted) = (block.partials.span().bytes, Vec::new());
        if bytes <= MAX_BLOCK_BYTES {
            let mut idle = self.0.lock();
            idle.blocks.push_back((Arc::as_ptr(queue).addr(), block));
            idle.bytes += bytes;
            while idle.bytes > MAX_IDLE_BYTES {
                evicted.push(idle.remove(0));
            }
        }
    }

    /// A queue must call this when it ends, since its blocks keep the context alive.
    pub(crate) fn release(&self, queue: &Arc<RawQueue>) {
        while self.take(queue).is_some() {}
    }

    pub(crate) fn clear(&self) {
        let idle = mem::take(&mut *self.0.lock());
        drop(idle);
    }

    #[cfg(test)]
    pub(crate) fn idle_bytes(&self) -> usize {
        self.0.lock().bytes
    }
}
