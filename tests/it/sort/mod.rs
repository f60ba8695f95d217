//! The sorts against the standard library's stable sort.

mod by_key;
mod keys;
mod large;
mod misuse;
mod support;
mod values;
