//! The algorithms on runs of equal keys.

use safecl::Result;

use super::data::{Input, odd, running_sums, runs, writes};
use crate::case::{Case, Measured};

pub fn dedup<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    let x = Input::at(case, OFFSET, runs(case))?;
    let expected = x.host.chunk_by(u32::eq).map(|run| run[0]).collect();
    writes(case, 4 * case.len, expected, &|| x.view().iter().dedup().collect(&case.queue))
}

pub fn dedup_in_place(case: &Case) -> Result<Measured> {
    Input::new(case, runs(case))?.changes(case, Vec::dedup, &|x| x.buffer_mut().dedup(&case.queue))
}

pub fn run_lengths(case: &Case) -> Result<Measured> {
    let x = Input::new(case, runs(case))?;
    let expected: Vec<_> = x.host.chunk_by(u32::eq).map(|run| run.len() as u64).collect();
    let run = || Ok(x.view().iter().run_lengths(&case.queue)?.1);
    writes(case, 4 * (case.len + expected.len()), expected, &run)
}

/// The keys, the values, and the running sums of the values within each run.
fn keyed(case: &Case) -> Result<(Input, Input, Vec<u32>)> {
    let (keys, values) = (Input::new(case, runs(case))?, Input::new(case, odd(case, 1))?);
    let mut rest = values.host.iter().copied();
    let scan = |run: &[u32]| running_sums(rest.by_ref().take(run.len()));
    let sums = keys.host.chunk_by(u32::eq).flat_map(scan).collect();
    Ok((keys, values, sums))
}

pub fn reduce_by_key(case: &Case) -> Result<Measured> {
    let (keys, values, sums) = keyed(case)?;
    let ends = (0..case.len).filter(|&i| keys.host.get(i + 1) != Some(&keys.host[i]));
    let expected: Vec<_> = ends.map(|i| sums[i]).collect();
    let run = || Ok(keys.view().iter().reduce_by_key(&case.queue, values.view(), |a, b| a + b)?.1);
    writes(case, 8 * case.len + 4 * expected.len(), expected, &run)
}

pub fn scan_by_key(case: &Case) -> Result<Measured> {
    let (keys, values, sums) = keyed(case)?;
    let run = || keys.view().iter().scan_by_key(&case.queue, values.view(), |a, b| a + b);
    writes(case, 8 * case.len, sums, &run)
}
