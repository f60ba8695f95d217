//! Totals by unsorted key, and the largest items.
//!
//! Keys that are indices go to the tables of `histogram` while those have room for them. All others
//! are sorted, and their runs reduced. Neither way lets timing decide how values are combined.

mod by_index;
mod by_key;
mod largest;
mod numbered;
mod sorted;
mod words;

pub use self::{by_index::IndexGroups, by_key::KeyGroups};
