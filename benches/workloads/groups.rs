//! Histograms, totals by key, and the largest items.

use std::any::type_name;

use rayon::prelude::*;
use safecl::{Buffer, Result, compute::Number};

use crate::{
    case::{Bench, Case, Set, Timing},
    data::{
        CPU_ITEMS, ITEMS,
        Spread::{self, Equal, Sorted, Uniform, Zipf},
    },
};

pub fn cases() -> Vec<Case> {
    let (main, untuned) = (Set::Main, Set::Untuned);
    vec![
        main.case("100 largest", |bench| largest::<f32>(bench, 100, 1.0, false)),
        main.case("histogram", |bench| histogram(bench, 65_536, Uniform)),
        main.case("group sums", |bench| sums(bench, 1000, Uniform)),
        untuned.case("100 largest, sorted", |bench| largest::<f32>(bench, 100, 1.0, true)),
        untuned.case("100 largest, equal", |bench| largest::<f32>(bench, 100, 0.0, false)),
        untuned.case("1,000,000 largest", |bench| largest::<f32>(bench, 1_000_000, 1.0, false)),
        untuned.case("5,000 largest i16", |bench| largest::<i16>(bench, 5000, 300.0, false)),
        untuned.case("histogram, Zipf", |bench| histogram(bench, 65_536, Zipf)),
        untuned.case("histogram, sorted", |bench| histogram(bench, 65_536, Sorted)),
        untuned.case("histogram, equal", |bench| histogram(bench, 65_536, Equal)),
        untuned.case("histogram of 20,000", |bench| histogram(bench, 20_000, Uniform)),
        untuned.case("histogram of 190,000", |bench| histogram(bench, 190_000, Uniform)),
        untuned.case("histogram of 1,000,000", |bench| histogram(bench, 1_000_000, Uniform)),
        untuned.case("histogram of 1,000,000, Zipf", |bench| histogram(bench, 1_000_000, Zipf)),
        untuned.case("group sums, Zipf", |bench| sums(bench, 1000, Zipf)),
        untuned.case("group sums, equal", |bench| sums(bench, 1000, Equal)),
        untuned.case("group sums of 10", |bench| sums(bench, 10, Uniform)),
        untuned.case("group sums of 10,000", |bench| sums(bench, 10_000, Uniform)),
        untuned.case("group sums of 1,000,000", |bench| sums(bench, 1_000_000, Uniform)),
        untuned.case("group minima of 3,000", |bench| minima(bench, 3000)),
        untuned.case("sums by 100,000 sparse keys", |bench| sums_by_key(bench, 100_000)),
        Set::Cpu.case("group sums of 1,000", |bench| sums_beside_rayon(bench, 1000)),
        Set::Cpu.case("group sums of 1,000,000", |bench| sums_beside_rayon(bench, 1_000_000)),
    ]
}

fn largest<T: Number + PartialOrd>(
    bench: &Bench,
    k: usize,
    scale: f32,
    sorted: bool,
) -> Result<Timing> {
    let (queue, len) = (&bench.queue, bench.len(ITEMS));
    // Adding zero leaves one kind of zero, so that `<` orders the items as a sort does.
    let items = bench.floats(len, 1)?;
    let mut x = items.iter().map(|x| (x * scale + 0.0).cast::<T>()).collect(queue)?;
    if sorted {
        x.sort(queue)?;
    }
    let k = k.min(len / 2);
    let (seconds, (values, indices)) = bench.time(|| x.iter().k_largest(queue, k))?;

    let (host, indices) = (x.to_vec(queue)?, indices.to_vec(queue)?);
    let beats = |a: u64, b: u64| (host[a as usize], b) > (host[b as usize], a);
    assert!(indices.len() == k && indices.is_sorted_by(|&a, &b| beats(a, b)));
    assert_eq!(
        (0..len as u64).into_par_iter().filter(|&i| beats(i, indices[k - 1])).count(),
        k - 1
    );
    assert!(values.to_vec(queue)?.into_iter().eq(indices.iter().map(|&i| host[i as usize])));
    let (kind, sorted) = (type_name::<T>(), u8::from(sorted));
    Ok(Timing::beside_torch(seconds, format!("largest({len}, {k}, '{kind}', {scale}, {sorted})")))
}

fn histogram(bench: &Bench, bins: usize, spread: Spread) -> Result<Timing> {
    let (queue, keys) = (&bench.queue, bench.keys(bench.len(ITEMS), bins, spread)?);
    let (seconds, counts) = bench.time(|| keys.iter().histogram(queue, bins))?;
    let mut expected = vec![0; bins];
    keys.to_vec(queue)?.into_iter().for_each(|key| expected[key as usize] += 1);
    assert!(counts.to_vec(queue)? == expected);
    Ok(Timing::beside_torch(seconds, format!("histogram({}, {bins}, '{spread:?}')", keys.len())))
}

struct Pairs {
    keys: Buffer<u32>,
    values: Buffer<f32>,
    groups: usize,
}

impl Pairs {
    fn new(bench: &Bench, groups: usize, spread: Spread) -> Result<Self> {
        let len = bench.len(ITEMS);
        Ok(Self { keys: bench.keys(len, groups, spread)?, values: bench.floats(len, 1)?, groups })
    }

    fn fold_on_host<A: Copy>(&self, bench: &Bench, start: A, f: fn(A, f32) -> A) -> Result<Vec<A>> {
        let mut totals = vec![start; self.groups];
        let keys = self.keys.to_vec(&bench.queue)?.into_iter().map(|key| key as usize);
        keys.zip(self.values.to_vec(&bench.queue)?).for_each(|(k, x)| totals[k] = f(totals[k], x));
        Ok(totals)
    }

    /// Each group's exact sum, and its count.
    fn exact_sums(&self, bench: &Bench) -> Result<Vec<(f64, u32)>> {
        self.fold_on_host(bench, (0.0, 0), |(sum, count), x| (sum + f64::from(x), count + 1))
    }
}

fn is_close((found, (exact, count)): (f32, (f64, u32))) -> bool {
    (f64::from(found) - exact).abs() <= 1e-4 * f64::from(count).sqrt()
}

fn sums(bench: &Bench, groups: usize, spread: Spread) -> Result<Timing> {
    let (queue, pairs) = (&bench.queue, Pairs::new(bench, groups, spread)?);
    let grouped = pairs.keys.iter().zip(&pairs.values).group_by_index(groups);
    let (seconds, sums) = bench.time(|| grouped.sum(queue))?;
    let sums = sums.to_vec(queue)?;
    assert!(sums.len() == groups && sums == grouped.sum(queue)?.to_vec(queue)?);
    assert!(sums.into_iter().zip(pairs.exact_sums(bench)?).all(is_close));
    let len = pairs.keys.len();
    Ok(Timing::beside_torch(seconds, format!("group_sum({len}, {groups}, '{spread:?}')")))
}

fn minima(bench: &Bench, groups: usize) -> Result<Timing> {
    let (queue, pairs) = (&bench.queue, Pairs::new(bench, groups, Uniform)?);
    let grouped = pairs.keys.iter().zip(&pairs.values).group_by_index(groups);
    let (seconds, minima) = bench.time(|| grouped.min(queue))?;
    assert!(minima.to_vec(queue)? == pairs.fold_on_host(bench, f32::NAN, f32::min)?);
    let len = pairs.keys.len();
    Ok(Timing::beside_torch(seconds, format!("group_min({len}, {groups}, 'Uniform')")))
}

fn sums_by_key(bench: &Bench, distinct: usize) -> Result<Timing> {
    const GAP: u32 = 2039;
    let (queue, pairs) = (&bench.queue, Pairs::new(bench, distinct, Uniform)?);
    let sparse = pairs.keys.iter().map(|key| key * GAP).collect(queue)?;
    let grouped = sparse.iter().zip(&pairs.values).group_by_key();
    let (seconds, (keys, sums)) = bench.time(|| grouped.sum(queue))?;
    let present = (0..).zip(pairs.exact_sums(bench)?).filter(|(_, (_, count))| *count > 0);
    let (expected, exact): (Vec<_>, Vec<_>) = present.map(|(key, sum)| (key * GAP, sum)).unzip();
    assert!(keys.to_vec(queue)? == expected);
    assert!(sums.to_vec(queue)?.into_iter().zip(exact).all(is_close));
    Ok(Timing::beside_torch(seconds, format!("key_sum({}, {distinct})", sparse.len())))
}

fn sums_beside_rayon(bench: &Bench, groups: usize) -> Result<Timing> {
    let (queue, len) = (&bench.queue, bench.len(CPU_ITEMS));
    let (keys, x) = (bench.keys(len, groups, Uniform)?, bench.floats(len, 1)?);
    let (host_keys, host_x) = (keys.to_vec(queue)?, x.to_vec(queue)?);
    let share = len.div_ceil(rayon::current_num_threads());
    let rayon = || {
        let tables = host_keys.par_chunks(share).zip(host_x.par_chunks(share)).map(|(keys, x)| {
            let mut sums = vec![0.0; groups];
            keys.iter().zip(x).for_each(|(&key, x)| sums[key as usize] += x);
            sums
        });
        let add = |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
        Ok(tables.reduce_with(add).expect("there are items"))
    };
    let ours = || keys.iter().zip(&x).group_by_index(groups).sum(queue);
    let (timing, ours, theirs) = bench.race(ours, "rayon", rayon)?;
    assert!(ours.to_vec(queue)?.into_iter().zip(theirs).all(|(a, b)| (a - b).abs() < 0.01));
    Ok(timing)
}
