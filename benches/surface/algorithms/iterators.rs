//! Maps, reductions, scans and histograms.

use safecl::Result;

use super::data::{Input, bits, gives, odd, running_sums, writes};
use crate::case::{Case, Measured};

fn affine(x: &u32) -> u32 {
    x.wrapping_mul(3).wrapping_add(1)
}

/// As `random_values<float>` of the peers.
fn signed_unit(bits: u64) -> f32 {
    (bits >> 40) as f32 / (1 << 23) as f32 - 1.0
}

pub fn map<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    let x = Input::at(case, OFFSET, odd(case, 1))?;
    let expected = x.host.iter().map(affine).collect();
    writes(case, 4 * case.len, expected, &|| {
        x.view().iter().map(|x| x * 3 + 1).collect(&case.queue)
    })
}

pub fn map_in_place(case: &Case) -> Result<Measured> {
    let on_host = |x: &mut Vec<u32>| x.iter_mut().for_each(|x| *x = affine(x));
    let x = Input::new(case, odd(case, 1))?;
    x.changes(case, on_host, &|x| x.view_mut().map_in_place(&case.queue, |x| x * 3 + 1))
}

pub fn collect_into(case: &Case) -> Result<Measured> {
    let (x, mut y) = (Input::new(case, odd(case, 1))?, Input::new(case, odd(case, 2))?);
    let items = x.view().iter().map(|x| x * 3 + 1);
    let (measured, ()) =
        case.time(8 * case.len, || items.collect_into(&case.queue, y.buffer_mut()))?;
    assert!(y.view().to_vec(&case.queue)?.into_iter().eq(x.host.iter().map(affine)));
    Ok(measured)
}

pub fn saxpy(case: &Case) -> Result<Measured> {
    let ((x, xs), (y, mut ys)) = (case.input(1, signed_unit)?, case.input(2, signed_unit)?);
    let run = |ys: &mut safecl::Buffer<f32>| ys.update(&case.queue, &xs, |y, x| 2.0 * x + y);
    run(&mut ys)?;
    assert!(ys.to_vec(&case.queue)?.into_iter().eq(x.iter().zip(y).map(|(x, y)| 2.0 * x + y)));
    Ok(case.time(12 * case.len, || run(&mut ys))?.0)
}

pub fn range(case: &Case) -> Result<Measured> {
    let range = 7..7 + case.len as u32;
    writes(case, 0, range.clone().collect(), &|| safecl::range(range.clone()).collect(&case.queue))
}

pub fn sum(case: &Case) -> Result<Measured> {
    let (x, xs) = case.input(1, |bits| bits)?;
    gives(case, 2, x.into_iter().fold(0, u64::wrapping_add), &|| xs.iter().sum(&case.queue))
}

pub fn product(case: &Case) -> Result<Measured> {
    let x = Input::new(case, odd(case, 1))?;
    let expected = x.host.iter().copied().fold(1, u32::wrapping_mul);
    gives(case, 1, expected, &|| x.view().iter().product(&case.queue))
}

pub fn reduce(case: &Case) -> Result<Measured> {
    let x = Input::new(case, odd(case, 1))?;
    let expected = x.host.iter().copied().reduce(|a, b| a ^ b);
    gives(case, 1, expected, &|| x.view().iter().reduce(&case.queue, |a, b| a ^ b))
}

pub fn count<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    let x = Input::at(case, OFFSET, odd(case, 1))?;
    let expected = x.host.iter().filter(|&x| x & 2 != 0).count();
    gives(case, 1, expected, &|| x.view().iter().filter(|x| (x & 2).ne(0)).count(&case.queue))
}

pub fn min(case: &Case) -> Result<Measured> {
    let x = Input::new(case, odd(case, 1))?;
    gives(case, 1, x.host.iter().copied().min(), &|| x.view().iter().min(&case.queue))
}

pub fn position_min(case: &Case) -> Result<Measured> {
    let x = Input::new(case, odd(case, 1))?;
    let expected = (0..case.len).min_by_key(|&i| x.host[i]);
    gives(case, 1, expected, &|| x.view().iter().position_min(&case.queue))
}

pub fn scan(case: &Case) -> Result<Measured> {
    let x = Input::new(case, bits(case))?;
    let expected = running_sums(x.host.iter().copied());
    writes(case, 4 * case.len, expected, &|| x.view().iter().scan(&case.queue, |a, b| a + b))
}

pub fn exclusive_scan<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    let x = Input::at(case, OFFSET, odd(case, 1))?;
    let expected = running_sums([5].iter().chain(&x.host[..case.len - 1]).copied());
    let run = || x.view().iter().exclusive_scan(&case.queue, 5, |a, b| a + b);
    writes(case, 4 * case.len, expected, &run)
}

pub fn filter<const OFFSET: usize>(case: &Case) -> Result<Measured> {
    let x = Input::at(case, OFFSET, bits(case))?;
    let expected = x.host.iter().copied().filter(|x| x & 1 == 0).collect();
    let run = || x.view().iter().filter(|x| (x & 1).eq(0)).collect(&case.queue);
    writes(case, 4 * case.len, expected, &run)
}

fn counts(bins: usize, items: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut counts = vec![0; bins];
    items.for_each(|bin| counts[bin] += 1);
    counts
}

pub fn histogram<const BINS: usize>(case: &Case) -> Result<Measured> {
    let (x, xs) = case.input(1, |bits| bits as u32 % BINS as u32)?;
    let expected = counts(BINS, x.iter().map(|&x| x as usize));
    writes(case, 4 * case.len, expected, &|| xs.iter().histogram(&case.queue, BINS))
}

pub fn histogram_in(case: &Case) -> Result<Measured> {
    let (x, xs) = case.input(1, signed_unit)?;
    let expected = counts(64, x.iter().map(|x| ((x + 1.0) * 32.0) as usize));
    writes(case, 4 * case.len, expected, &|| xs.iter().histogram_in(&case.queue, -1.0..1.0, 64))
}

pub fn group_sums(case: &Case) -> Result<Measured> {
    let (x, xs) = case.input(1, |bits| bits as u32)?;
    let mut expected = vec![0u32; 256];
    x.iter().for_each(|&x| expected[x as usize % 256] = expected[x as usize % 256].wrapping_add(x));
    let grouped = xs.iter().map(|x| (x % 256, x)).group_by_index(256);
    writes(case, 4 * case.len, expected, &|| grouped.sum(&case.queue))
}
