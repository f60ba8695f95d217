//! Where memory comes from: the pool of device buffers, and pinned memory on the host.

mod allocation;
mod block;
mod host_backed;
mod pinned;
mod pool;
mod reservation;
#[cfg(feature = "algorithms")]
mod scratch;
mod shared_words;
mod sub_buffers;

pub use self::pool::PoolStats;
#[cfg(feature = "algorithms")]
pub(crate) use self::scratch::{ResultWords, ScratchBlock, ScratchPool, Words};
pub(crate) use self::{
    allocation::{Allocation, Span},
    block::Block,
    pinned::PinnedBlock,
    pool::Pool,
    reservation::{Reservation, means_out_of_memory},
    shared_words::SharedWords,
    sub_buffers::{SubBuffer, SubBufferCaches, SubBuffers},
};
