//! Times the algorithms.

fn main() {}
