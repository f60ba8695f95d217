//! Multiplies two matrices through tiles: `cargo run --release --example matmul`.

#![forbid(unsafe_code)]

mod kernel;

use std::time::Instant;

use kernel::{OWN, multiply};
use safecl::{Buffer, Context, Device, Queue, Random, Result};

const ROWS: usize = 500;
const TERMS: usize = 300;
const COLUMNS: usize = 400;

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let mut random = Random::new(1);
    let a = random.uniform(ROWS * TERMS, -1.0f32..1.0)?.collect(&queue)?;
    let b = random.uniform(TERMS * COLUMNS, -1.0f32..1.0)?.collect(&queue)?;
    let mut c = Buffer::zeroed(&queue, ROWS * COLUMNS)?;

    // A grid's first axis runs fastest, so its shape is the columns and then the rows.
    let (left, right) = (a.grid([TERMS, ROWS])?, b.grid([COLUMNS, TERMS])?);
    let range = [COLUMNS.div_ceil(OWN), ROWS.div_ceil(OWN)];
    let mut run = || {
        let start = Instant::now();
        multiply(&queue, range, &mut c.grid_mut([COLUMNS, ROWS])?, &left, &right)?;
        queue.finish().map(|()| start.elapsed())
    };
    let (first, second) = (run()?, run()?);

    // The kernel adds the terms in order, so the host gets the same bits.
    let (a, b) = (a.to_vec(&queue)?, b.to_vec(&queue)?);
    for (index, found) in c.to_vec(&queue)?.into_iter().enumerate().step_by(7) {
        let (row, column) = (index / COLUMNS, index % COLUMNS);
        let add = |sum, k| f32::mul_add(a[row * TERMS + k], b[k * COLUMNS + column], sum);
        assert_eq!(found, (0..TERMS).fold(0.0, add), "at row {row}, column {column}");
    }
    println!("{ROWS} x {TERMS} times {TERMS} x {COLUMNS} took {second:.1?} on {}", queue.device());
    println!("the first launch, which compiles the kernel, took {first:.1?}");
    Ok(())
}
