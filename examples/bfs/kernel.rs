//! One level of a breadth-first search.

use safecl::compute::{Atomics, Item};

/// The depth of a vertex that the search has not reached.
pub const UNSEEN: u32 = u32::MAX;

/// Gives the next depth to each unseen neighbour of a vertex at `depth`, and sets `grew` if there
/// is one. Several work-items may find the same neighbour, but they all store the same value.
#[safecl::kernel]
pub fn expand(
    item: Item,
    depths: &Atomics<u32>,
    grew: &Atomics<u32>,
    starts: &[u32],
    neighbours: &[u32],
    depth: u32,
) {
    let vertex = item.index();
    if depths[vertex].load() != depth {
        return;
    }
    for edge in starts[vertex]..starts[vertex + 1] {
        let neighbour = &depths[neighbours[edge as usize] as usize];
        if neighbour.load() == UNSEEN {
            neighbour.store(depth + 1);
            grew[0].store(1);
        }
    }
}
