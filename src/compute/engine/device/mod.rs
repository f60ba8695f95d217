//! Device code that several templates share. Each file relies on those above it.

pub(crate) const WARP: &str = include_str!("warp.cl");
pub(crate) const STREAMS: &str = include_str!("streams.cl");
pub(crate) const ACCUMULATOR: &str = include_str!("accumulator.cl");
pub(crate) const FOLD: &str = include_str!("fold.cl");
pub(crate) const WRITE: &str = include_str!("write.cl");
