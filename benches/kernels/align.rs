//! Needleman-Wunsch scores for many pairs of sequences: shared writes, local and global.

use safecl::{
    Buffer, Result,
    compute::{Atomics, Grid, Group},
};

use crate::{
    case::{Bench, Case, cover, samples},
    support::random_values,
};

pub const CASE: Case = Case { name: "align", source: align::source, run };

const SIDE: usize = 32;
const GAP: i32 = -2;

/// A cell's score, from those of its three earlier neighbours.
#[safecl::device]
fn best(diagonal: i32, left: i32, above: i32, letters_match: bool) -> i32 {
    (diagonal + if letters_match { 3 } else { -1 }).max(left.max(above) + GAP)
}

/// The score of the first `x` letters of one sequence against the first `y` of the other.
#[safecl::device]
fn score(scores: &Atomics<i32, 3>, [x, y, pair]: [usize; 3]) -> i32 {
    if x == 0 || y == 0 {
        return GAP * (x + y) as i32;
    }
    scores.get([x - 1, y - 1, pair]).map_or(0, |cell| cell.load())
}

/// A group fills one pair's matrix block by block, and each block diagonal by diagonal.
#[safecl::kernel(group = SIDE)]
fn align(group: Group, scores: &Atomics<i32, 3>, across: &Grid<u8>, down: &Grid<u8>) {
    let (pair, lane, len) = (group.group_index(), group.local_index(), across.width());
    // With a spare column, the cells of a diagonal lie in different banks.
    let block = group.atomics([SIDE + 2, SIDE + 1], 0);
    let mut tile = group.tile();
    for top in (0..len).step_by(SIDE) {
        let letter = down.get_or([top + lane, pair], 0);
        for left in (0..len).step_by(SIDE) {
            block[[lane + 1, 0]].store(score(scores, [left + lane + 1, top, pair]));
            block[[0, lane + 1]].store(score(scores, [left, top + lane + 1, pair]));
            if lane == 0 {
                block[[0, 0]].store(score(scores, [left, top, pair]));
            }
            let letters = tile.share(across.get_or([left + lane, pair], 0));
            group.barrier();
            for diagonal in 0..2 * SIDE - 1 {
                let x = diagonal.wrapping_sub(lane);
                if x < SIDE {
                    let [corner, before, above] =
                        [[x, lane], [x, lane + 1], [x + 1, lane]].map(|at| block[at].load());
                    block[[x + 1, lane + 1]].store(best(
                        corner,
                        before,
                        above,
                        letters[x] == letter,
                    ));
                }
                group.barrier();
            }
            for y in 0..SIDE {
                if let Some(cell) = scores.get([left + lane, top + y, pair]) {
                    cell.store(block[[lane + 1, y + 1]].load());
                }
            }
            group.barrier();
        }
    }
}

fn on_host(across: &[u8], down: &[u8]) -> Vec<i32> {
    let mut row = Vec::from_iter((0..=across.len()).map(|x| GAP * x as i32));
    let mut scores = Vec::new();
    for &letter in down {
        let above = row.clone();
        row[0] += GAP;
        for (x, &other) in across.iter().enumerate() {
            row[x + 1] = best(above[x], row[x], above[x + 1], letter == other);
        }
        scores.extend(&row[1..]);
    }
    scores
}

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let shape @ [len, pairs] = [bench.size(128, 128), bench.size(4096, 32)];
    let host = [1, 2].map(|seed| random_values(len * pairs, seed, |bits| bits as u8 % 4));
    let (across, down) =
        (Buffer::from_slice(queue, &host[0])?, Buffer::from_slice(queue, &host[1])?);
    let peer = bench.build(include_str!("align.cl"))?.kernel("align")?;
    bench.compare(
        &|| Buffer::<i32>::zeroed(queue, len * len * pairs),
        [
            &|scores| {
                let mut scores = scores.grid_mut([len, len, pairs])?;
                align(queue, SIDE * pairs, &mut scores, &across.grid(shape)?, &down.grid(shape)?)
            },
            &|scores| {
                let arguments = (scores, &across, &down, len as u32);
                // SAFETY: a group stays within its own pair, and barriers order its writes.
                unsafe { peer.launch(queue, cover([SIDE * pairs], [SIDE]), arguments) }
            },
        ],
        |scores| {
            for pair in samples(pairs, 8) {
                let found =
                    scores.slice(pair * len * len..(pair + 1) * len * len)?.to_vec(queue)?;
                let [across, down] = host.each_ref().map(|letters| &letters[pair * len..][..len]);
                assert!(found == on_host(across, down), "pair {pair} has other scores");
            }
            Ok(())
        },
    )
}
