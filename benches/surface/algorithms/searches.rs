//! Searches and comparisons. All but `position_early` must look at nearly every element.

use std::cmp::Ordering;

use safecl::Result;

use super::data::{Input, gives, odd, sorted};
use crate::case::{Case, Measured};

fn random(case: &Case) -> Result<Input> {
    Input::new(case, odd(case, 1))
}

pub fn any(case: &Case) -> Result<Measured> {
    let x = random(case)?;
    gives(case, 1, false, &|| x.view().contains(&case.queue, 0))
}

pub fn find(case: &Case) -> Result<Measured> {
    let x = random(case)?;
    gives(case, 1, None, &|| x.view().iter().find(&case.queue, |x| x.eq(0)))
}

pub fn position(case: &Case) -> Result<Measured> {
    let x = random(case)?;
    gives(case, 1, None, &|| x.view().iter().position(&case.queue, |x| x.eq(0)))
}

/// The value is a hundredth of the way in.
pub fn position_early(case: &Case) -> Result<Measured> {
    let x = random(case)?;
    let value = x.host[case.len / 100];
    let run = || x.view().iter().position(&case.queue, move |x| x.eq(value));
    let (measured, found) = case.time(4 * case.len / 100, run)?;
    assert_eq!(found, x.host.iter().position(|&x| x == value));
    Ok(measured)
}

pub fn rposition(case: &Case) -> Result<Measured> {
    let x = random(case)?;
    gives(case, 1, None, &|| x.view().iter().rposition(&case.queue, |x| x.eq(0)))
}

pub fn is_sorted(case: &Case) -> Result<Measured> {
    let x = Input::new(case, sorted(case.len, 1))?;
    gives(case, 1, true, &|| x.view().is_sorted(&case.queue))
}

pub fn is_partitioned(case: &Case) -> Result<Measured> {
    let x = Input::new(case, sorted(case.len, 1))?;
    gives(case, 1, true, &|| x.view().iter().is_partitioned(&case.queue, |x| x.lt(1000)))
}

pub fn equal(case: &Case) -> Result<Measured> {
    let (x, y) = (random(case)?, random(case)?);
    gives(case, 2, true, &|| x.view().iter().eq(&case.queue, y.view()))
}

pub fn mismatch(case: &Case) -> Result<Measured> {
    let (x, y) = (random(case)?, random(case)?);
    gives(case, 2, None, &|| x.view().iter().mismatch(&case.queue, y.view()))
}

pub fn cmp(case: &Case) -> Result<Measured> {
    let (x, y) = (random(case)?, random(case)?);
    gives(case, 2, Ordering::Equal, &|| x.view().iter().cmp(&case.queue, y.view()))
}

fn finds_last_fiftieth(case: &Case, x: Input) -> Result<Measured> {
    let start = case.len - case.len / 50 - 1;
    gives(case, 1, Some(start), &|| x.view().find_subslice(&case.queue, &x.view().slice(start..)?))
}

pub fn find_subslice(case: &Case) -> Result<Measured> {
    finds_last_fiftieth(case, random(case)?)
}

/// Nearly every window is nearly equal to the needle: the worst case of a plain search.
pub fn find_subslice_repetitive(case: &Case) -> Result<Measured> {
    let mut host = vec![0; case.len];
    host[case.len - case.len / 100 - 1] = 1;
    finds_last_fiftieth(case, Input::new(case, host)?)
}

pub fn rfind_subslice(case: &Case) -> Result<Measured> {
    let x = random(case)?;
    let needle = x.view().slice(..=case.len / 50)?;
    gives(case, 1, Some(0), &|| x.view().rfind_subslice(&case.queue, &needle))
}
