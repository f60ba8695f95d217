//! The iterators, sorts and other algorithms.

use safecl::Result;

use crate::case::{Case, Measured, Operation};

pub const OPERATIONS: &[Operation] = &[Operation::linear("sum-u64", sum)];

fn sum(case: &Case) -> Result<Measured> {
    let (x, xs) = case.input(1, |bits| bits)?;
    let (measured, found) = case.time(8 * case.len, || xs.iter().sum(&case.queue))?;
    assert_eq!(found, x.into_iter().fold(0, u64::wrapping_add));
    Ok(measured)
}
