//! Totals by unsorted key, and the largest items.

mod by_index;
mod by_key;
mod largest;
