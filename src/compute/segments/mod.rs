//! Reducing, scanning and sorting each row, column or segment of a sequence by itself.
//!
//! A [`Segments`] is a chain and a `Layout`, which tells which items belong together. Reductions
//! have kernels of their own, in `rows.cl`, `offsets.cl` and `columns.cl`. Scans of rows and of
//! unequal segments are the scan by key, and sorts are the radix sort.

mod adaptors;
mod columns;
mod job;
mod layout;
mod offsets;
mod reduce;
mod rows;
mod scan;
mod sort;

pub use self::{adaptors::Segments, offsets::Offsets, sort::SegmentsMut};
