//! Scans, and the stream compaction that they make possible.
//!
//! All of them come down to [`scan`] or [`compact`], which take one launch with look-back (see
//! `prefix.cl`) and otherwise up to three.

mod by_key;
mod launch;
mod methods;

pub(crate) use self::{by_key::scan_runs, launch::compact};
