//! Iterators, reductions and scans.
