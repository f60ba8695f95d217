//! Searches a random graph breadth first: `cargo run --release --example bfs`.

#![forbid(unsafe_code)]

mod graph;
mod kernel;

use graph::Graph;
use kernel::{UNSEEN, expand};
use safecl::{Buffer, Context, Device, Queue, Result};

const VERTICES: usize = 100_000;

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let graph = Graph::random(VERTICES);
    let starts = Buffer::from_slice(&queue, &graph.starts)?;
    let neighbours = Buffer::from_slice(&queue, &graph.neighbours)?;

    let mut depths = Buffer::filled(&queue, VERTICES, UNSEEN)?;
    depths.slice_mut(..1)?.fill(&queue, 0)?;
    let mut depth = 0;
    loop {
        let mut grew = Buffer::zeroed(&queue, 1)?;
        expand(&queue, VERTICES, &mut depths, &mut grew, &starts, &neighbours, depth)?;
        if grew.to_vec(&queue)? == [0] {
            break;
        }
        depth += 1;
    }

    let depths = depths.to_vec(&queue)?;
    assert!(depths == graph.depths(), "the host finds other depths");
    let reached = depths.iter().filter(|&&depth| depth != UNSEEN).count();
    println!("reached {reached} of {VERTICES} vertices within {depth} edges");
    println!("on {}", queue.device());
    Ok(())
}
