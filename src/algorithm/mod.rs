//! Parallel algorithms over buffers.

mod sort;
