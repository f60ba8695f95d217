//! Finding values and subsequences, and comparing sequences.

mod binary_search;
mod compare;
mod subslice;
