//! The `cg` example on a CPU, beside OpenCL C. `benches/kernels` has k-means and a stencil.

#[path = "../../examples/cg/solver.rs"]
mod solver;

use safecl::{Buffer, NdRange, Program, Result};
use solver::{HostMatrix, Matrix, Solver};

use crate::case::{Bench, Case, Set, Timing};

const STEPS: usize = 20;
const PARTS: usize = 16;

pub fn cases() -> Vec<Case> {
    vec![
        Set::Cpu.case("cg of 1,024 x 1,024", |bench| conjugate_gradients(bench, 1024)),
        Set::Cpu.case("cg of 240 x 240", |bench| conjugate_gradients(bench, 240)),
    ]
}

fn conjugate_gradients(bench: &Bench, side: u32) -> Result<Timing> {
    let (queue, side) = (&bench.queue, if bench.is_small { 32 } else { side });
    let (host, len) = (HostMatrix::heat(side), (side * side) as usize);
    let (matrix, b) = (Matrix::new(queue, &host)?, bench.floats(len, 1)?);
    let ours = || {
        let mut solver = Solver::new(queue, &b)?;
        (0..STEPS).try_for_each(|_| solver.step(queue, &matrix))?;
        Ok(solver.x)
    };

    let starts = Buffer::from_slice(queue, &host.row_starts)?;
    let columns = Buffer::from_slice(queue, &host.columns)?;
    let values = Buffer::from_slice(queue, &host.values)?;
    let builder = Program::builder().source("cg.cl", include_str!("cg.cl"));
    let program = builder.define("PARTS", PARTS as u32).build(queue.context())?;
    let names = ["multiply", "dot_parts", "find_alpha", "find_beta", "advance", "turn"];
    let [multiply, dot_parts, find_alpha, find_beta, advance, turn] =
        names.map(|name| program.kernel(name).expect("the program has it"));
    assert_eq!(len % (8 * PARTS), 0);
    let (each_part, vectors) = (NdRange::new(PARTS).local(1), (len / (8 * PARTS)) as u32);
    // SAFETY: the matrix's indices are in bounds, the vectors have `len` elements, and each
    // work-item writes only its own.
    let peer = || unsafe {
        let (mut residual, mut direction) = (b.to_buffer(queue)?, b.to_buffer(queue)?);
        let zeroed = |len| Buffer::<f32>::zeroed(queue, len);
        let (mut x, mut product) = (zeroed(len)?, zeroed(len)?);
        let (mut parts, mut totals) = (zeroed(PARTS)?, zeroed(3)?);
        dot_parts.launch(queue, each_part, (&mut parts, &b, &b, vectors))?;
        find_beta.launch(queue, 1, (&mut totals, &parts))?;
        for _ in 0..STEPS {
            multiply.launch(queue, len, (&mut product, &starts, &columns, &values, &direction))?;
            dot_parts.launch(queue, each_part, (&mut parts, &direction, &product, vectors))?;
            find_alpha.launch(queue, 1, (&mut totals, &parts))?;
            advance.launch(queue, len, (&mut x, &mut residual, &direction, &product, &totals))?;
            dot_parts.launch(queue, each_part, (&mut parts, &residual, &residual, vectors))?;
            find_beta.launch(queue, 1, (&mut totals, &parts))?;
            turn.launch(queue, len, (&mut direction, &residual, &totals))?;
        }
        Ok(x)
    };

    let (timing, ours, theirs) = bench.race(ours, "OpenCL C", peer)?;
    for x in [ours, theirs] {
        let residual = host.relative_residual(&x.to_vec(queue)?, &b.to_vec(queue)?);
        assert!(residual < 0.05, "a residual of {residual} is left");
    }
    Ok(timing)
}
