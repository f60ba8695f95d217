//! Heat that spreads through a plate with insulated edges.

use safecl::compute::{Grid, Item, Out};

/// Each cell becomes the mean of itself and its four neighbours.
#[safecl::kernel]
pub fn diffuse(item: Item<2>, next: Out<f32>, now: &Grid<f32>) {
    let [x, y] = item.position();
    let beside = now.clamped([x - 1, y]) + now.clamped([x + 1, y]);
    let above_and_below = now.clamped([x, y - 1]) + now.clamped([x, y + 1]);
    next.set(0.2 * (now[[x, y]] + beside + above_and_below));
}

/// What the cell at `index` becomes, computed by the host.
pub fn diffuse_on_host(now: &[f32], width: usize, index: usize) -> f32 {
    let (x, y, height) = (index % width, index / width, now.len() / width);
    let at = |x: usize, y: usize| now[y.min(height - 1) * width + x.min(width - 1)];
    let beside = at(x.saturating_sub(1), y) + at(x + 1, y);
    0.2 * (now[index] + beside + (at(x, y.saturating_sub(1)) + at(x, y + 1)))
}
