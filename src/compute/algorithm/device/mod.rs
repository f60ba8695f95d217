//! Device code that several templates share. Each file relies on those above it.

pub(super) const WARP: &str = include_str!("warp.cl");
pub(super) const STREAMS: &str = include_str!("streams.cl");
pub(super) const ACCUMULATOR: &str = include_str!("accumulator.cl");
pub(super) const FOLD: &str = include_str!("fold.cl");
pub(super) const WRITE: &str = include_str!("write.cl");
