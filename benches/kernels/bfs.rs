//! A whole search of the `bfs` example: shared writes at places that only the data knows.

#[path = "../../examples/bfs/graph.rs"]
mod graph;
#[path = "../../examples/bfs/kernel.rs"]
mod kernel;

use graph::Graph;
use kernel::{UNSEEN, expand};
use safecl::{Buffer, Result};

use crate::case::{Bench, Case, cover};

pub const CASE: Case = Case { name: "bfs", source: expand::source, run };

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let len = bench.size(1 << 22, 1 << 16);
    let graph = Graph::random(len);
    let expected = graph.depths();
    // With the number of levels known, neither side waits for the device between them.
    let levels = expected.iter().copied().filter(|&depth| depth != UNSEEN).fold(0, u32::max);
    let starts = Buffer::from_slice(queue, &graph.starts)?;
    let neighbours = Buffer::from_slice(queue, &graph.neighbours)?;
    let mut unsearched = Buffer::filled(queue, len, UNSEEN)?;
    unsearched.slice_mut(..1)?.fill(queue, 0)?;
    let peer = bench.build(include_str!("bfs.cl"))?.kernel("expand")?;
    bench.compare(
        &|| Ok((Buffer::<u32>::zeroed(queue, len)?, Buffer::<u32>::zeroed(queue, 1)?)),
        [
            &|(depths, grew)| {
                depths.copy_from(queue, &unsearched)?;
                (0..levels).try_for_each(|depth| {
                    expand(queue, len, depths, grew, &starts, &neighbours, depth)
                })
            },
            &|(depths, grew)| {
                depths.copy_from(queue, &unsearched)?;
                (0..levels).try_for_each(|depth| {
                    let arguments =
                        (&mut *depths, &mut *grew, &starts, &neighbours, len as u32, depth);
                    // SAFETY: the graph's indices are in bounds, and racing stores agree.
                    unsafe { peer.launch(queue, cover([len], [256]), arguments) }
                })
            },
        ],
        |(depths, grew)| {
            assert!(depths.to_vec(queue)? == expected && grew.to_vec(queue)? == [1]);
            Ok(())
        },
    )
}
