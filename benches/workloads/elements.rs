//! Structs and vectors as items, each beside a `map` of the same bytes as plain `u32`s. Work that
//! writes as much as it reads should be as fast as that, and work that only reads faster.

use std::{array::from_fn, fmt::Debug};

use safecl::{
    Buffer, Element, Expr, ExprOf, Float3, Float4, Result,
    compute::{Traceable, VectorExpr},
};

use crate::case::{Bench, Case, Peer, Set, Timing};

const BYTES: usize = 240 << 20;

safecl::element_struct! {
    #[derive(Debug, PartialEq)]
    struct Body { position: Float3, speed: f32, mass: f32, id: u32, kind: [u8; 4] }

    #[derive(Debug, PartialEq)]
    struct Bounds { low: Float3, high: Float3 }
}

pub fn cases() -> Vec<Case> {
    let both = |name, run| [Set::Untuned.case(name, run), Set::Cpu.case(name, run)];
    let cases = [
        both("elements: map Float4", vectors),
        both("elements: map [f32; 3]", arrays::<3>),
        both("elements: map [f32; 9]", arrays::<9>),
        both("elements: map [f32; 16]", arrays::<16>),
        both("elements: map [u8; 3]", pixels),
        both("elements: map a struct", structs),
        both("elements: filter structs", filter),
        both("elements: scan Float4", scan),
        both("elements: sum Float3", sum),
        both("elements: sum one field of 32", one_field),
        both("elements: bounding box", bounding_box),
        both("elements: min_by_key", lightest),
    ];
    cases.into_iter().flatten().collect()
}

/// A whole number from -3 to 3. Any seven in a row add up to 0, so sums are exact.
fn number(index: Expr<u32>, lane: usize) -> Expr<f32> {
    ((index + lane as u32) % 7).cast::<f32>() - 3.0
}

fn generate<T: Traceable>(bench: &Bench, item: fn(Expr<u32>) -> ExprOf<T>) -> Result<Buffer<T>> {
    let len = (bench.len(BYTES) / size_of::<T>()).next_multiple_of(4 * 7);
    safecl::range(0..len as u32).map(item).collect(&bench.queue)
}

fn bodies(bench: &Bench) -> Result<Buffer<Body>> {
    generate(bench, |i| ExprOf::<Body> {
        position: VectorExpr::new(from_fn(|lane| number(i, lane))),
        speed: number(i, 3),
        mass: number(i, 4),
        id: i,
        kind: [i.cast(); 4],
    })
}

fn beside_numbers<T: Element, O>(
    bench: &Bench,
    input: &Buffer<T>,
    run: impl FnMut() -> Result<O>,
) -> Result<(Timing, O)> {
    let (seconds, result) = bench.time(run)?;
    let numbers = input.reinterpret::<u32>()?;
    let mut output = numbers.to_buffer(&bench.queue)?;
    let (peer, ()) =
        bench.time(|| numbers.iter().map(|x| !x).collect_into(&bench.queue, &mut output))?;
    Ok((Timing { seconds, peer: Peer::Timed("a map of u32", peer) }, result))
}

fn tail<T: Element>(bench: &Bench, buffer: &Buffer<T>) -> Result<Vec<T>> {
    buffer.slice(buffer.len() - 700..)?.to_vec(&bench.queue)
}

fn map<T: Traceable + PartialEq + Debug>(
    bench: &Bench,
    input: Buffer<T>,
    on_device: impl Fn(ExprOf<T>) -> ExprOf<T> + Copy,
    on_host: fn(T) -> T,
) -> Result<Timing> {
    let mut output = input.to_buffer(&bench.queue)?;
    let run = || input.iter().map(on_device).collect_into(&bench.queue, &mut output);
    let (timing, ()) = beside_numbers(bench, &input, run)?;
    assert_eq!(
        tail(bench, &output)?,
        Vec::from_iter(tail(bench, &input)?.into_iter().map(on_host))
    );
    Ok(timing)
}

fn quadruples(bench: &Bench) -> Result<Buffer<Float4>> {
    generate(bench, |i| VectorExpr::new(from_fn(|lane| number(i, lane))))
}

fn vectors(bench: &Bench) -> Result<Timing> {
    map(bench, quadruples(bench)?, |v| v * v.w() + 1.0, |v| v * v.w() + 1.0)
}

fn arrays<const N: usize>(bench: &Bench) -> Result<Timing> {
    let input = generate::<[f32; N]>(bench, |i| from_fn(|lane| number(i, lane)))?;
    map(bench, input, |a| a.map(|x| x + a[0]), |a| a.map(|x| x + a[0]))
}

fn pixels(bench: &Bench) -> Result<Timing> {
    let input = generate::<[u8; 3]>(bench, |i| [i, i >> 1, i >> 2].map(Expr::cast))?;
    map(bench, input, |[r, g, b]| [b, !g, r], |[r, g, b]| [b, !g, r])
}

fn structs(bench: &Bench) -> Result<Timing> {
    map(
        bench,
        bodies(bench)?,
        |body| ExprOf::<Body> { position: body.position + body.speed, ..body },
        |body| Body { position: body.position + body.speed, ..body },
    )
}

fn filter(bench: &Bench) -> Result<Timing> {
    let input = bodies(bench)?;
    let run = || input.iter().filter(|body| body.mass.ne(0.0)).collect(&bench.queue);
    let (timing, kept) = beside_numbers(bench, &input, run)?;
    let expected = Vec::from_iter(tail(bench, &input)?.into_iter().filter(|body| body.mass != 0.0));
    assert_eq!(kept.len(), input.len() / 7 * 6);
    assert!(tail(bench, &kept)?.ends_with(&expected));
    Ok(timing)
}

fn scan(bench: &Bench) -> Result<Timing> {
    let input = quadruples(bench)?;
    let mut output = input.to_buffer(&bench.queue)?;
    let run = || input.iter().scan_into(&bench.queue, &mut output, |a, b| a + b);
    let (timing, ()) = beside_numbers(bench, &input, run)?;
    let mut total = Float4::splat(0.0);
    for (item, found) in tail(bench, &input)?.into_iter().zip(tail(bench, &output)?) {
        total += item;
        assert_eq!(found, total);
    }
    Ok(timing)
}

fn sum(bench: &Bench) -> Result<Timing> {
    let mut input =
        generate::<Float3>(bench, |i| VectorExpr::new(from_fn(|lane| number(i, lane))))?;
    input.truncate(input.len() - 6);
    let (timing, total) = beside_numbers(bench, &input, || input.iter().sum(&bench.queue))?;
    assert_eq!(total, Float3::new([-3.0, -2.0, -1.0]));
    Ok(timing)
}

fn one_field(bench: &Bench) -> Result<Timing> {
    let input = generate::<[u32; 32]>(bench, |i| from_fn(|lane| (i & 1) + lane as u32))?;
    let (timing, total) =
        beside_numbers(bench, &input, || input.iter().map(|a| a[5]).sum(&bench.queue))?;
    assert_eq!(total as usize, input.len() * 5 + input.len() / 2);
    Ok(timing)
}

fn bounding_box(bench: &Bench) -> Result<Timing> {
    let input = bodies(bench)?;
    let boxes =
        input.iter().map(|body| ExprOf::<Bounds> { low: body.position, high: body.position });
    let join = |a: ExprOf<Bounds>, b: ExprOf<Bounds>| ExprOf::<Bounds> {
        low: a.low.min(b.low),
        high: a.high.max(b.high),
    };
    let (timing, bounds) = beside_numbers(bench, &input, || boxes.reduce(&bench.queue, join))?;
    assert_eq!(bounds, Some(Bounds { low: Float3::splat(-3.0), high: Float3::splat(3.0) }));
    Ok(timing)
}

fn lightest(bench: &Bench) -> Result<Timing> {
    let input = bodies(bench)?;
    let run = || input.iter().min_by_key(&bench.queue, |body| body.mass);
    let (timing, found) = beside_numbers(bench, &input, run)?;
    assert_eq!(found.map(|body| body.id), Some(3));
    Ok(timing)
}
