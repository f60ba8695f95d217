//! Solves a sparse system by conjugate gradients: `cargo run --release --example cg`.

#![forbid(unsafe_code)]

mod solver;

use safecl::{Context, Device, Queue, Random, Result};
use solver::{HostMatrix, Matrix, Solver};

const SIDE: u32 = 200;
const TOLERANCE: f32 = 1e-5;
/// The host waits for the device only this often.
const STEPS_AT_ONCE: usize = 20;
const MAX_STEPS: usize = 1000;

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let host_matrix = HostMatrix::heat(SIDE);
    let matrix = Matrix::new(&queue, &host_matrix)?;
    let b = Random::new(1).uniform((SIDE * SIDE) as usize, -1.0f32..1.0)?.collect(&queue)?;

    let mut solver = Solver::new(&queue, &b)?;
    let goal = solver.error.get(&queue)? * TOLERANCE.powi(2);
    let mut steps = 0;
    while steps < MAX_STEPS && solver.error.get(&queue)? > goal {
        for _ in 0..STEPS_AT_ONCE {
            solver.step(&queue, &matrix)?;
        }
        steps += STEPS_AT_ONCE;
    }

    let residual = host_matrix.relative_residual(&solver.x.to_vec(&queue)?, &b.to_vec(&queue)?);
    assert!(residual < 2.0 * f64::from(TOLERANCE), "the host finds a residual of {residual:e}");
    println!("{} unknowns, {steps} steps, a relative residual of {residual:.1e}", b.len());
    println!("on {}", queue.device());
    Ok(())
}
