//! Moving elements to other positions.

mod gather;
mod partition;
mod reverse;
mod scatter;
