//! The `nbody` example: tiles in a loop, and much arithmetic.

#[path = "../../examples/nbody/kernel.rs"]
mod kernel;

use kernel::{GROUP, accelerate, add_pull};
use safecl::{Buffer, Float3, Float4, Result};

use crate::case::{Bench, Case, assert_close, cover, random_floats, samples};

pub const CASE: Case = Case { name: "nbody", source: accelerate::source, run };

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let len = bench.size(1 << 16, 1 << 10);
    let body = |&[x, y, z, mass]: &[f32; 4]| Float4::new([x, y, z, mass / len as f32]);
    let host = Vec::from_iter(random_floats(4 * len, 1).as_chunks().0.iter().map(body));
    let bodies = Buffer::from_slice(queue, &host)?;
    let peer = bench.build(include_str!("nbody.cl"))?.kernel("accelerate")?;
    bench.compare(
        &|| Buffer::<Float3>::zeroed(queue, len),
        [&|velocities| accelerate(queue, len, velocities, &bodies, 1.0), &|velocities| {
            let arguments = (velocities, &bodies, len as u32, 1.0f32);
            // SAFETY: the kernel stays below `len`, and each work-item writes its own velocity.
            unsafe { peer.launch(queue, cover([len], [GROUP]), arguments) }
        }],
        |velocities| {
            let found = velocities.to_vec(queue)?;
            for index in samples(len, 8) {
                let add = |sum, &other| add_pull(sum, host[index], other);
                let expected = host.iter().fold(Float3::splat(0.0), add);
                (0..3).for_each(|axis| assert_close(found[index][axis], expected[axis], index));
            }
            Ok(())
        },
    )
}
