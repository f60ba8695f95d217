//! Work along the rows and columns of a matrix.

use crate::case::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
