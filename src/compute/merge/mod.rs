//! Merges and set operations on sorted sequences.

mod merge_path;
mod sets;
