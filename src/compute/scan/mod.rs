//! Scans, and the stream compaction that they make possible.

mod by_key;
mod launch;
mod methods;

pub(crate) use self::launch::compact;
