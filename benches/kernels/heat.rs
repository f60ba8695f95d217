//! The `heat` example: a stencil with no group.

#[path = "../../examples/heat/kernel.rs"]
mod kernel;

use kernel::{diffuse, diffuse_on_host};
use safecl::{Buffer, Result};

use crate::case::{Bench, Case, assert_close, cover, random_floats, samples};

pub const CASE: Case = Case { name: "heat", source: diffuse::source, run };

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let shape @ [width, height] = [bench.size(6144, 1024), bench.size(4096, 1024)];
    let host = random_floats(width * height, 1);
    let now = Buffer::from_slice(queue, &host)?;
    let peer = bench.build(include_str!("heat.cl"))?.kernel("diffuse")?;
    bench.compare(
        &|| Buffer::<f32>::zeroed(queue, host.len()),
        [&|next| diffuse(queue, shape, next, &now.grid(shape)?), &|next| {
            let arguments = (next, &now, width as i32, height as i32);
            // SAFETY: the kernel stays within the shape, and each work-item writes its own cell.
            unsafe { peer.launch(queue, cover(shape, [64, 4]), arguments) }
        }],
        |next| {
            let found = next.to_vec(queue)?;
            for index in samples(host.len(), 4 * width) {
                assert_close(found[index], diffuse_on_host(&host, width, index), index);
            }
            Ok(())
        },
    )
}
