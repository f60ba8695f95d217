//! The algorithms that move elements to other positions.

use safecl::{Buffer, Result};

use super::data::{Input, indices, odd, writes};
use crate::case::{Case, Measured};

pub fn rev(case: &Case) -> Result<Measured> {
    let x = Input::new(case, odd(case, 1))?;
    let expected = x.host.iter().rev().copied().collect();
    writes(case, 4 * case.len, expected, &|| x.view().iter().rev().collect(&case.queue))
}

pub fn chain(case: &Case) -> Result<Measured> {
    let (x, middle) = (Input::new(case, odd(case, 1))?, case.len / 3);
    let (items, expected) = (x.view().iter(), [&x.host[middle..], &x.host[..middle]].concat());
    writes(case, 4 * case.len, expected, &|| {
        items.skip(middle).chain(items.take(middle)).collect(&case.queue)
    })
}

pub fn differences(case: &Case) -> Result<Measured> {
    let x = Input::new(case, odd(case, 1))?;
    let expected = x.host.iter().zip([0].iter().chain(&x.host)).map(|(x, &y)| x.wrapping_sub(y));
    writes(case, 4 * case.len, expected.collect(), &|| {
        x.view().iter().differences().collect(&case.queue)
    })
}

pub fn reverse<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    let x = Input::at(case, OFFSET, odd(case, 1))?;
    x.changes(case, |x| x.reverse(), &|x| x.view_mut().reverse(&case.queue))
}

pub fn rotate(case: &Case) -> Result<Measured> {
    let (x, count) = (Input::new(case, odd(case, 1))?, case.len / 3);
    x.changes(case, |x| x.rotate_left(count), &|x| x.view_mut().rotate_left(&case.queue, count))
}

pub fn swap_with(case: &Case) -> Result<Measured> {
    let (mut x, mut y) = (Input::new(case, odd(case, 1))?, Input::new(case, odd(case, 2))?);
    x.view_mut().swap_with(&case.queue, y.buffer_mut())?;
    assert!(x.view().to_vec(&case.queue)? == y.host);
    Ok(case.time(16 * case.len, || x.view_mut().swap_with(&case.queue, y.buffer_mut()))?.0)
}

pub fn retain(case: &Case) -> Result<Measured> {
    let (x, on_host) = (Input::new(case, odd(case, 1))?, |x: &mut Vec<_>| x.retain(|x| x & 2 == 0));
    x.changes(case, on_host, &|x| x.buffer_mut().retain(&case.queue, |x| (x & 2).eq(0)))
}

fn sides(x: &[u32]) -> (Vec<u32>, Vec<u32>) {
    x.iter().partition(|&x| x & 2 != 0)
}

pub fn partition(case: &Case) -> Result<Measured> {
    let (x, queue) = (Input::new(case, odd(case, 1))?, &case.queue);
    let (measured, (passed, others)) =
        case.time(8 * case.len, || x.view().iter().partition(queue, |x| (x & 2).ne(0)))?;
    assert!((passed.to_vec(queue)?, others.to_vec(queue)?) == sides(&x.host));
    Ok(measured)
}

pub fn partition_in_place(case: &Case) -> Result<Measured> {
    let on_host = |x: &mut Vec<u32>| *x = <[_; 2]>::from(sides(x)).concat();
    let run =
        |x: &mut Input| x.view_mut().partition_in_place(&case.queue, |x| (x & 2).ne(0)).map(drop);
    Input::new(case, odd(case, 1))?.changes(case, on_host, &run)
}

fn gathers(case: &Case, run: &dyn Fn(&Input, &Input) -> Result<Buffer<u32>>) -> Result<Measured> {
    let (x, indices) = (Input::new(case, odd(case, 1))?, Input::new(case, indices(case))?);
    let expected = indices.host.iter().map(|&index| x.host[index as usize]).collect();
    writes(case, 8 * case.len, expected, &|| run(&x, &indices))
}

pub fn gather(case: &Case) -> Result<Measured> {
    gathers(case, &|x, indices| x.view().gather(&case.queue, indices.view()))
}

/// Without the check of the indices.
pub fn gather_or(case: &Case) -> Result<Measured> {
    gathers(case, &|x, indices| {
        indices.view().iter().with(&x.view()).map(|(i, x)| x.get_or(i, 0)).collect(&case.queue)
    })
}

pub fn scatter(case: &Case) -> Result<Measured> {
    let (indices, values) = (Input::new(case, indices(case))?, Input::new(case, odd(case, 1))?);
    let (mut expected, mut x) = (vec![0; case.len], Buffer::zeroed(&case.queue, case.len)?);
    indices.host.iter().zip(&values.host).for_each(|(&i, &value)| expected[i as usize] = value);
    let items = indices.view().iter().zip(values.view());
    let (measured, ()) = case.time(12 * case.len, || x.scatter(&case.queue, items))?;
    assert!(x.to_vec(&case.queue)? == expected);
    Ok(measured)
}
