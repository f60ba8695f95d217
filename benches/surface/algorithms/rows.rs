//! The algorithms on the rows of a matrix.

use safecl::Result;

use super::data::{Input, odd, running_sums, writes};
use crate::case::{Case, Measured};

/// The largest matrix that is square and has at most the case's length, and its side.
fn square(case: &Case) -> Result<(Input, usize)> {
    let side = case.len.isqrt().max(1);
    let mut values = odd(case, 1);
    values.resize(side * side, 1);
    Ok((Input::new(case, values)?, side))
}

pub fn sums(case: &Case) -> Result<Measured> {
    let (x, side) = square(case)?;
    let expected = x.host.chunks(side).map(|row| row.iter().fold(0, |a, &b| b.wrapping_add(a)));
    writes(case, 4 * x.host.len(), expected.collect(), &|| {
        x.view().iter().rows(side).sum(&case.queue)
    })
}

pub fn scans(case: &Case) -> Result<Measured> {
    let (x, side) = square(case)?;
    let expected = x.host.chunks(side).flat_map(|row| running_sums(row.iter().copied())).collect();
    let run = || x.view().iter().rows(side).scan(&case.queue, |a, b| a + b);
    writes(case, 4 * x.host.len(), expected, &run)
}

pub fn sorts(case: &Case) -> Result<Measured> {
    let (x, side) = square(case)?;
    let on_host = |x: &mut Vec<u32>| x.chunks_mut(side).for_each(<[u32]>::sort);
    x.changes(case, on_host, &|x| x.view_mut().grid_mut([side; 2])?.rows_mut().sort(&case.queue))
}

pub fn transpose(case: &Case) -> Result<Measured> {
    let (x, side) = square(case)?;
    let expected = (0..x.host.len()).map(|i| x.host[i % side * side + i / side]).collect();
    writes(case, 4 * x.host.len(), expected, &|| x.view().grid([side; 2])?.transpose(&case.queue))
}
