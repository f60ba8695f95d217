//! Maths methods and captured values on a CPU.

use crate::case::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
