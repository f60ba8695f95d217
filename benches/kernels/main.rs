//! Times safe kernels beside the same methods in unchecked OpenCL C.
//!
//! `cargo bench --bench kernels -- [OPTION]... [NAME]...` runs the cases whose names contain a `NAME`.
//!
//! | Option | Effect |
//! |---|---|
//! | `--source` | prints the generated OpenCL C, and times nothing |
//! | `--fastest` | reports each side's fastest turn instead of its median, for a busy machine |

#[path = "../support/mod.rs"]
mod support;

mod align;
mod bfs;
mod blas;
mod case;
mod heat;
mod hotspot;
mod kmeans;
mod launch;
mod matmul;
mod nbody;
mod paths;
mod sharpen;
mod sparse;

use case::{Bench, Case, Fit};
use safecl::{Context, Device, Queue, Result};
use support::{has_option, wanted};

const CASES: &[Case] = &[
    matmul::CASE,
    nbody::CASE,
    heat::CASE,
    kmeans::CASE,
    bfs::CASE,
    paths::CASE,
    sparse::CASE,
    hotspot::CASE,
    sharpen::CASE,
    align::CASE,
];

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let cases = Vec::from_iter(CASES.iter().filter(|case| wanted(case.name)));
    if has_option("--source") {
        return cases.iter().try_for_each(|case| (case.source)(&queue).map(|c| println!("{c}")));
    }
    println!("{}", queue.device());
    if !cases.is_empty() {
        compare(&queue, &cases)?;
    }
    if wanted("libraries") {
        matmul::beside_libraries(&queue)?;
    }
    if wanted("launch") {
        launch::run(&queue)?;
    }
    Ok(())
}

fn compare(queue: &Queue, cases: &[&Case]) -> Result<()> {
    let heading = format!("{:>12}{:>12}{:>10}", "safe, µs", "C, µs", "safe / C");
    println!("\n{:8}{:>34}{:>34}\n{:8}{heading}{heading}", "", "whole groups", "odd sizes", "");
    let mut ratios = [Vec::new(), Vec::new()];
    for case in cases {
        print!("{:8}", case.name);
        for (fit, ratios) in [Fit::Whole, Fit::Odd].into_iter().zip(&mut ratios) {
            let [safe, unchecked] = (case.run)(&Bench { queue: queue.clone(), fit })?;
            print!("{:12.1}{:12.1}{:10.3}", safe * 1e6, unchecked * 1e6, safe / unchecked);
            ratios.push(safe / unchecked);
        }
        println!();
    }
    let [whole, odd] = ratios.each_ref().map(|ratios| {
        (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
    });
    println!("{:14}{whole:28.3}{odd:34.3}", "geometric mean");
    let [whole, odd] = ratios.map(|ratios| ratios.into_iter().fold(0.0, f64::max));
    println!("{:14}{whole:28.3}{odd:34.3}", "worst");
    Ok(())
}
