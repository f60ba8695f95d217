//! Several steps of a chip's temperature in one launch: groups that overlap, and share in a loop.

use safecl::{
    Buffer, Result,
    compute::{Grid, Group, Out},
};

use crate::case::{Bench, Case, assert_close, cover, random_floats, samples};

pub const CASE: Case = Case { name: "hotspot", source: simulate::source, run };

const SIDE: usize = 16;
/// Each step spoils one more ring of a group's cells, so this is the halo too.
const STEPS: usize = 2;

#[safecl::device]
fn next_temperature(own: f32, [west, east, north, south]: [f32; 4], power: f32) -> f32 {
    let flow = own.mul_add(-4.0, (west + east) + (north + south));
    flow.mul_add(0.125, power.mul_add(0.5, own))
}

#[safecl::kernel(group = [SIDE, SIDE], halo = [STEPS, STEPS])]
fn simulate(group: Group<2>, next: Out<f32>, now: &Grid<f32>, powers: &Grid<f32>) {
    let ([x, y], [column, row]) = (group.position(), group.local_position());
    let [width, height] = group.range();
    // At an edge of the group or of the chip, a cell is its own neighbour.
    let west = if column > 0 && x != 0 { column - 1 } else { column };
    let east = if column < SIDE - 1 && x != width - 1 { column + 1 } else { column };
    let north = if row > 0 && y != 0 { row - 1 } else { row };
    let south = if row < SIDE - 1 && y != height - 1 { row + 1 } else { row };

    let (mut own, power) = (now.get_or([x, y], 0.0), powers.get_or([x, y], 0.0));
    let mut tile = group.tile();
    for _ in 0..STEPS {
        let all = tile.share(own);
        let around =
            [all[[west, row]], all[[east, row]], all[[column, north]], all[[column, south]]];
        own = next_temperature(own, around, power);
    }
    next.set(own);
}

/// The temperature of one cell after `steps`.
fn on_host(chip @ (now, powers): (&[f32], &[f32]), side: usize, cell: usize, steps: usize) -> f32 {
    if steps == 0 {
        return now[cell];
    }
    let (x, y, last) = (cell % side, cell / side, side - 1);
    let at = |x: usize, y: usize| on_host(chip, side, y.min(last) * side + x.min(last), steps - 1);
    let around =
        [at(x.saturating_sub(1), y), at(x + 1, y), at(x, y.saturating_sub(1)), at(x, y + 1)];
    next_temperature(at(x, y), around, powers[cell])
}

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let side = bench.size(4080, 480);
    let [host_now, host_powers] = [1, 2].map(|seed| random_floats(side * side, seed));
    let now = Buffer::from_slice(queue, &host_now)?;
    let powers = Buffer::from_slice(queue, &host_powers)?;
    let peer = bench.build(include_str!("hotspot.cl"))?.kernel("simulate")?;
    let (shape, items) = ([side; 2], side.div_ceil(SIDE - 2 * STEPS) * SIDE);
    bench.compare(
        &|| Buffer::<f32>::zeroed(queue, side * side),
        [&|next| simulate(queue, shape, next, &now.grid(shape)?, &powers.grid(shape)?), &|next| {
            let arguments = (next, &now, &powers, side as u32, side as u32);
            // SAFETY: the kernel stays within the shape, and only one group writes a cell.
            unsafe { peer.launch(queue, cover([items; 2], [SIDE; 2]), arguments) }
        }],
        |next| {
            let found = next.to_vec(queue)?;
            for cell in samples(side * side, 2 * side) {
                let expected = on_host((&host_now, &host_powers), side, cell, STEPS);
                assert_close(found[cell], expected, cell);
            }
            Ok(())
        },
    )
}
