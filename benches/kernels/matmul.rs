//! The `matmul` example: many results in registers. It is also timed beside two libraries.

#[path = "../../examples/matmul/kernel.rs"]
mod kernel;

use kernel::{OWN, multiply};
use safecl::{Buffer, Queue, Result};

use crate::{
    blas::{ClBlast, CuBlas},
    case::{Bench, Case, Fit, Side, assert_close, cover, random_floats, samples},
};

pub const CASE: Case = Case { name: "matmul", source: multiply::source, run };

/// Two square matrices, on the host and on the device.
struct Product<'a> {
    queue: &'a Queue,
    side: usize,
    host: [Vec<f32>; 2],
    factors: [Buffer<f32>; 2],
}

impl<'a> Product<'a> {
    fn new(queue: &'a Queue, side: usize) -> Result<Self> {
        let host = [1, 2].map(|seed| random_floats(side * side, seed));
        let factors = [Buffer::from_slice(queue, &host[0])?, Buffer::from_slice(queue, &host[1])?];
        Ok(Self { queue, side, host, factors })
    }

    fn safely(&self, c: &mut Buffer<f32>) -> Result<()> {
        let (shape, [a, b]) = ([self.side; 2], &self.factors);
        let range = shape.map(|len| len.div_ceil(OWN));
        multiply(self.queue, range, &mut c.grid_mut(shape)?, &a.grid(shape)?, &b.grid(shape)?)
    }

    fn check(&self, found: &[f32]) {
        let (side, [a, b]) = (self.side, &self.host);
        for index in samples(side * side, 32) {
            let term = |k| f64::from(a[index / side * side + k] * b[k * side + index % side]);
            assert_close(found[index], (0..side).map(term).sum::<f64>() as f32, index);
        }
    }

    fn compare<const N: usize>(
        &self,
        bench: &Bench,
        sides: [Side<'_, Buffer<f32>>; N],
    ) -> Result<[f64; N]> {
        let new = || Buffer::zeroed(self.queue, self.side * self.side);
        bench.compare(&new, sides, |c| c.to_vec(self.queue).map(|found| self.check(&found)))
    }
}

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let product = Product::new(queue, bench.size(2048, 512))?;
    let (side, [a, b]) = (product.side, &product.factors);
    let peer = bench.build(include_str!("matmul.cl"))?.kernel("multiply")?;
    let range = cover([side.div_ceil(OWN); 2], [16, 16]);
    // SAFETY: the kernel checks each position against the side, and no two results coincide.
    let unchecked =
        |c: &mut Buffer<f32>| unsafe { peer.launch(queue, range, (c, a, b, side as i32)) };
    product.compare(bench, [&|c| product.safely(c), &unchecked])
}

/// Prints the times of the libraries that are installed.
pub fn beside_libraries(queue: &Queue) -> Result<()> {
    let bench = Bench { queue: queue.clone(), fit: Fit::Whole };
    let (clblast, cublas) = (ClBlast::load(), CuBlas::load().filter(|_| bench.is_gpu()));
    println!("\n{:8}{:>12}{:>14}{:>14}", "side", "safe, µs", "CLBlast, µs", "cuBLAS, µs");
    for &side in if bench.is_gpu() { &[2048, 4096][..] } else { &[512] } {
        let product = Product::new(queue, side)?;
        let safely = |c: &mut Buffer<f32>| product.safely(c);
        let (safe, clblast) = match &clblast {
            Some(library) => {
                let theirs =
                    |c: &mut Buffer<f32>| library.multiply(queue, side, &product.factors, c);
                product
                    .compare(&bench, [&safely, &theirs])
                    .map(|[safe, theirs]| (safe, Some(theirs)))?
            }
            None => (product.compare(&bench, [&safely])?[0], None),
        };
        let cublas = cublas.as_ref().map(|library| {
            let (seconds, found) = library.time(side, &product.host);
            product.check(&found);
            seconds
        });
        let [clblast, cublas] = [clblast, cublas].map(|time| {
            time.map_or("not installed".to_owned(), |time| format!("{:.1}", time * 1e6))
        });
        println!("{side:<8}{:12.1}{clblast:>14}{cublas:>14}", safe * 1e6);
    }
    Ok(())
}
