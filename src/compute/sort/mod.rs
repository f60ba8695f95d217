//! Stable radix sort.
//!
//! Every sort comes down to `radix`, which orders the bits of stored keys and moves values with
//! them. A key closure is run first and its keys are stored, so nothing that it computes can differ
//! between the kernel that counts a key and the kernel that writes it.

mod is_sorted;
mod key;
mod layout;
mod methods;
mod nth;
mod radix;
mod rank;
mod rows;
#[cfg(test)]
mod tests;

pub use self::key::SortKey;
pub(crate) use self::{
    radix::Direction,
    rank::rank,
    rows::{sort_rows, sort_segments},
};
