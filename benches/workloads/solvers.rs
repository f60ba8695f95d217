//! Iterative programs on a CPU, beside OpenCL C.

use crate::case::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
