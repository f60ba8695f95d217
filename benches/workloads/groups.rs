//! Histograms, totals by key, and the largest items.

use safecl::Result;

use crate::{
    case::{Bench, Case, Set, Timing},
    data::{ITEMS, Spread},
};

pub fn cases() -> Vec<Case> {
    vec![
        Set::Main.case("histogram", |bench| histogram(bench, 65_536, Spread::Uniform)),
        Set::Untuned.case("histogram, Zipf", |bench| histogram(bench, 65_536, Spread::Zipf)),
        Set::Untuned.case("histogram, sorted", |bench| histogram(bench, 65_536, Spread::Sorted)),
        Set::Untuned.case("histogram, equal", |bench| histogram(bench, 65_536, Spread::Equal)),
    ]
}

fn histogram(bench: &Bench, bins: usize, spread: Spread) -> Result<Timing> {
    let (queue, keys) = (&bench.queue, bench.keys(bench.len(ITEMS), bins, spread)?);
    let (seconds, counts) = bench.time(|| keys.iter().histogram(queue, bins))?;
    let mut expected = vec![0; bins];
    keys.to_vec(queue)?.into_iter().for_each(|key| expected[key as usize] += 1);
    assert!(counts.to_vec(queue)? == expected);
    Ok(Timing::beside_torch(seconds, format!("histogram({}, {bins}, '{spread:?}')", keys.len())))
}
