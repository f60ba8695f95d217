//! Random numbers. `benches/peers/boost_random.cpp` has the same cells.

use safecl::{
    Buffer, Expr, Iter, Random, Result, Weights,
    compute::{IndexedChain, Number},
};

use crate::case::{Case, Measured, Operation};

pub const OPERATIONS: &[Operation] = &[
    Operation::linear("random-bits", bits),
    Operation::linear("random-uniform-float", uniform_float),
    Operation::linear("random-uniform-int", uniform_int),
    Operation::linear("random-normal", normal),
    Operation::linear("random-bernoulli", bernoulli),
    Operation::linear("random-discrete", discrete),
    Operation::linear("random-shuffle", shuffle),
];

/// Times the storing of `items`, and checks their mean to five standard errors.
fn store<T: Number + Into<f64>>(
    case: &Case,
    items: Iter<impl IndexedChain<Item = Expr<T>> + Copy>,
    (mean, deviation): (f64, f64),
) -> Result<Measured> {
    let (queue, len) = (&case.queue, case.len as f64);
    let mut out = Buffer::zeroed(queue, case.len)?;
    let (measured, ()) =
        case.time(size_of::<T>() * case.len, || items.collect_into(queue, &mut out))?;
    let found = out.to_vec(queue)?.into_iter().map(Into::into).sum::<f64>() / len;
    assert!((found - mean).abs() <= 5.0 * deviation / len.sqrt(), "the mean is {found}");
    Ok(measured)
}

fn bits(case: &Case) -> Result<Measured> {
    store(case, Random::new(1).bits::<u32>(case.len), (2.147_483_648e9, 1.24e9))
}

fn uniform_float(case: &Case) -> Result<Measured> {
    store(case, Random::new(1).uniform(case.len, 1.0f32..3.0)?, (2.0, 0.58))
}

fn uniform_int(case: &Case) -> Result<Measured> {
    store(case, Random::new(1).uniform(case.len, 1u32..=6)?, (3.5, 1.71))
}

fn normal(case: &Case) -> Result<Measured> {
    store(case, Random::new(1).normal(case.len, 5.0f32, 2.0)?, (5.0, 2.0))
}

fn bernoulli(case: &Case) -> Result<Measured> {
    let flags = Random::new(1).bernoulli(case.len, 0.3)?;
    store(case, flags.map(Expr::cast::<u8>), (0.3, 0.46))
}

fn discrete(case: &Case) -> Result<Measured> {
    let weights = Weights::new(&case.queue, &Vec::from_iter(0..100))?;
    store(case, Random::new(1).discrete(case.len, &weights), (66.333_333, 23.5))
}

fn shuffle(case: &Case) -> Result<Measured> {
    let (queue, mut random) = (&case.queue, Random::new(1));
    let mut all = safecl::range(0..case.len as u32).collect(queue)?;
    let (measured, ()) = case.time(8 * case.len, || all.shuffle(queue, &mut random))?;
    assert!(case.len < 20 || !all.to_vec(queue)?.is_sorted());
    all.sort(queue)?;
    assert!(all.to_vec(queue)?.into_iter().eq(0..case.len as u32));
    Ok(measured)
}
