//! The sorts against the standard library's stable sort.

mod by_key;
mod is_sorted;
mod keys;
mod large;
mod misuse;
mod nth;
mod support;
mod values;
