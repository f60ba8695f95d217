//! Statistics and sorts of one flat array.

use rayon::prelude::*;
use safecl::{Buffer, Result, range};

use crate::{
    case::{Bench, Case, Set, Timing},
    data::{CPU_ITEMS, ITEMS, Spread},
};

pub fn cases() -> Vec<Case> {
    vec![
        Set::Main.case("variance", |bench| variance(bench, ITEMS)),
        Set::Main.case("argmax", |bench| argmax(bench, ITEMS)),
        Set::Main.case("median", |bench| median(bench, ITEMS)),
        Set::Main.case("argsort", |bench| argsort(bench, ITEMS)),
        Set::Untuned.case("variance of 1,000,003", |bench| variance(bench, 1_000_003)),
        Set::Untuned.case("argmax of 1,000,003", |bench| argmax(bench, 1_000_003)),
        Set::Untuned.case("median of 1,000,003", |bench| median(bench, 1_000_003)),
        Set::Untuned.case("argsort of 1,000,003", |bench| argsort(bench, 1_000_003)),
        Set::Cpu.case("sum", sum),
        Set::Cpu.case("filter", filter),
        Set::Cpu.case("sort", sort),
    ]
}

fn floats(bench: &Bench, len: usize) -> Result<(Buffer<f32>, Vec<f32>)> {
    let device = bench.floats(bench.len(len), 1)?;
    device.to_vec(&bench.queue).map(|host| (device, host))
}

/// In one pass that does not cancel: counts, means and squared deviations are merged in pairs.
fn variance(bench: &Bench, len: usize) -> Result<Timing> {
    let (x, host) = floats(bench, len)?;
    let (seconds, found) = bench.time(|| {
        let moments = x.iter().map(|x| (1.0f32, x, 0.0f32)).reduce(&bench.queue, |a, b| {
            let (count, step) = (a.0 + b.0, b.1 - a.1);
            let shift = step * (b.0 / count);
            (count, a.1 + shift, a.2 + b.2 + step * shift * a.0)
        })?;
        Ok(moments.map_or(0.0, |(count, _, squares)| squares / count))
    })?;
    let mean_of = |f: &(dyn Fn(f64) -> f64 + Sync)| {
        host.par_iter().map(|&x| f(x.into())).sum::<f64>() / host.len() as f64
    };
    let mean = mean_of(&|x| x);
    assert!((f64::from(found) / mean_of(&|x| (x - mean).powi(2)) - 1.0).abs() < 1e-4);
    Ok(Timing::beside_torch(seconds, format!("variance({})", x.len())))
}

fn argmax(bench: &Bench, len: usize) -> Result<Timing> {
    let (x, host) = floats(bench, len)?;
    let (seconds, found) = bench.time(|| x.iter().position_max(&bench.queue))?;
    assert_eq!(found, (0..host.len()).max_by(|&a, &b| host[a].total_cmp(&host[b])));
    Ok(Timing::beside_torch(seconds, format!("argmax({})", x.len())))
}

fn median(bench: &Bench, len: usize) -> Result<Timing> {
    let (x, host) = floats(bench, len)?;
    let middle = (x.len() - 1) / 2;
    let (seconds, found) = bench.time(|| x.iter().nth_smallest(&bench.queue, middle))?;
    let found = found.expect("there are items");
    let below = host.par_iter().filter(|&&x| x < found).count();
    assert!((below..host.par_iter().filter(|&&x| x <= found).count()).contains(&middle));
    Ok(Timing::beside_torch(seconds, format!("median({})", x.len())))
}

fn argsort(bench: &Bench, len: usize) -> Result<Timing> {
    let (queue, (x, host)) = (&bench.queue, floats(bench, len)?);
    let (seconds, order) = bench.time(|| {
        let mut order = range(0..x.len() as u32).collect(queue)?;
        x.to_buffer(queue)?.sort_with_values(queue, &mut order).map(|()| order)
    })?;
    let order = order.to_vec(queue)?;
    let ascends = |pair: &[u32]| {
        host[pair[0] as usize]
            .total_cmp(&host[pair[1] as usize])
            .then(pair[0].cmp(&pair[1]))
            .is_lt()
    };
    assert!(order.len() == host.len() && order.par_windows(2).all(ascends));
    Ok(Timing::beside_torch(seconds, format!("argsort({})", x.len())))
}

fn sum(bench: &Bench) -> Result<Timing> {
    let (x, host) = floats(bench, CPU_ITEMS)?;
    let rayon = || Ok(host.par_iter().sum::<f32>());
    let (timing, ours, theirs) = bench.race(|| x.iter().sum(&bench.queue), "rayon", rayon)?;
    assert!((ours - theirs).abs() < 1.0, "{ours} is not {theirs}");
    Ok(timing)
}

fn filter(bench: &Bench) -> Result<Timing> {
    let (queue, (x, host)) = (&bench.queue, floats(bench, CPU_ITEMS)?);
    let ours = || x.iter().filter(|x| x.gt(0.0)).collect(queue);
    let rayon = || Ok(host.par_iter().copied().filter(|&x| x > 0.0).collect::<Vec<_>>());
    let (timing, ours, theirs) = bench.race(ours, "rayon", rayon)?;
    assert!(ours.to_vec(queue)? == theirs);
    Ok(timing)
}

/// Both sides sort a copy.
fn sort(bench: &Bench) -> Result<Timing> {
    let queue = &bench.queue;
    let keys = bench.keys(bench.len(CPU_ITEMS), u32::MAX as usize, Spread::Uniform)?;
    let host = keys.to_vec(queue)?;
    let ours = || keys.to_buffer(queue).and_then(|mut keys| keys.sort(queue).map(|()| keys));
    let rayon = || {
        let mut keys = host.clone();
        keys.par_sort_unstable();
        Ok(keys)
    };
    let (timing, ours, theirs) = bench.race(ours, "rayon", rayon)?;
    assert!(ours.to_vec(queue)? == theirs);
    Ok(timing)
}
