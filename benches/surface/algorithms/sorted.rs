//! Sorts, and the algorithms on sorted input.

use std::cmp::Ordering;

use safecl::{Buffer, Result, View};

use super::data::{Input, bits, gives, odd, sorted, writes};
use crate::{
    case::{Case, Measured},
    support::mix,
};

/// Times a sort of random values by `key`.
fn sorts(
    case: &Case,
    offset: usize,
    key: fn(&u32) -> u32,
    run: &dyn Fn(&mut Input) -> Result<()>,
) -> Result<Measured> {
    let x = Input::at(case, offset, bits(case))?;
    let (measured, found) = x.change(case, 8 * case.len, run)?;
    let digest = |all: &[u32]| all.iter().map(|&x| mix(x.into())).fold(0, u64::wrapping_add);
    assert!(found.iter().is_sorted_by_key(key) && digest(&found) == digest(&x.host));
    Ok(measured)
}

pub fn sort<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    sorts(case, OFFSET, |&x| x, &|x| x.view_mut().sort(&case.queue))
}

pub fn sort_by_key(case: &Case) -> Result<Measured> {
    sorts(case, 0, |x| x % 1000, &|x| x.view_mut().sort_by_key(&case.queue, |x| x % 1000))
}

pub fn sort_pairs(case: &Case) -> Result<Measured> {
    let (x, queue) = (Input::new(case, bits(case))?, &case.queue);
    let fresh =
        || Ok((x.view().to_buffer(queue)?, safecl::range(0..case.len as u32).collect(queue)?));
    let (measured, (keys, values)) =
        case.time_with(16 * case.len, fresh, |(mut keys, mut values)| {
            keys.sort_with_values(queue, &mut values).map(|()| (keys, values))
        })?;
    let pairs = Vec::from_iter(keys.to_vec(queue)?.into_iter().zip(values.to_vec(queue)?));
    assert!(pairs.is_sorted_by(|a, b| a < b));
    assert!(pairs.iter().all(|&(key, index)| x.host[index as usize] == key));
    Ok(measured)
}

pub fn select_nth(case: &Case) -> Result<Measured> {
    let (mut x, n) = (Input::new(case, odd(case, 1))?, case.len / 3);
    let run = |x: &mut Input| x.view_mut().select_nth_unstable(&case.queue, n).map(drop);
    let (measured, found) = x.change(case, 8 * case.len, &run)?;
    assert_eq!(found[n], *x.host.select_nth_unstable(n).1);
    Ok(measured)
}

pub fn nth_smallest(case: &Case) -> Result<Measured> {
    let (mut x, n) = (Input::new(case, odd(case, 1))?, case.len / 3);
    let expected = Some(*x.host.select_nth_unstable(n).1);
    gives(case, 1, expected, &|| x.view().iter().nth_smallest(&case.queue, n))
}

pub fn binary_search(case: &Case) -> Result<Measured> {
    let x = Input::new(case, sorted(case.len, 1))?;
    let value = x.host[case.len / 3];
    let expected = Ok(x.host.partition_point(|&x| x < value));
    gives(case, 0, expected, &|| x.view().binary_search(&case.queue, value))
}

/// A needle for every 16 elements.
pub fn lower_bounds(case: &Case) -> Result<Measured> {
    let x = Input::new(case, sorted(case.len, 1))?;
    let end = x.host[case.len - 1] + 1;
    let needles = Input::new(case, bits(case).iter().step_by(16).map(|bits| bits % end).collect())?;
    let places = needles.host.iter().map(|needle| x.host.partition_point(|x| x < needle) as u64);
    writes(case, 4 * case.len, places.collect(), &|| {
        x.view().lower_bounds(&case.queue, needles.view())
    })
}

type Combine<'a> = &'a dyn Fn(View<'_, u32>, View<'_, u32>) -> Result<Buffer<u32>>;

/// Times an operation that gives so many `copies` of an item that only the first side has, that
/// both have, and that only the second has.
fn combines(case: &Case, offset: usize, copies: [usize; 3], run: Combine<'_>) -> Result<Measured> {
    let a = Input::at(case, offset, sorted(case.len / 2, 1))?;
    let b = Input::at(case, offset, sorted(case.len - case.len / 2, 2))?;
    let (mut i, mut j, mut expected) = (0, 0, Vec::new());
    while i + j < case.len {
        let [left, right] = [a.host.get(i), b.host.get(j)].map(|x| x.copied().unwrap_or(u32::MAX));
        let side = left.cmp(&right);
        expected.extend(std::iter::repeat_n(left.min(right), copies[(side as isize + 1) as usize]));
        i += usize::from(side != Ordering::Greater);
        j += usize::from(side != Ordering::Less);
    }
    writes(case, 4 * case.len, expected, &|| run(a.view(), b.view()))
}

pub fn merge<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    combines(case, OFFSET, [1, 2, 1], &|a, b| a.iter().merge(&case.queue, b))
}

pub fn union(case: &Case) -> Result<Measured> {
    combines(case, 0, [1, 1, 1], &|a, b| a.iter().union(&case.queue, b))
}

pub fn intersection(case: &Case) -> Result<Measured> {
    combines(case, 0, [0, 1, 0], &|a, b| a.iter().intersection(&case.queue, b))
}

pub fn difference(case: &Case) -> Result<Measured> {
    combines(case, 0, [1, 0, 0], &|a, b| a.iter().difference(&case.queue, b))
}

pub fn symmetric_difference(case: &Case) -> Result<Measured> {
    combines(case, 0, [1, 0, 1], &|a, b| a.iter().symmetric_difference(&case.queue, b))
}

pub fn is_superset(case: &Case) -> Result<Measured> {
    let a = Input::new(case, sorted(case.len - case.len / 2, 1))?;
    let b = Input::new(case, sorted(case.len / 2, 1))?;
    gives(case, 1, true, &|| a.view().iter().is_superset(&case.queue, b.view()))
}
