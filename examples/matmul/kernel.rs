//! A matrix product in which each group computes 128 by 128 results, 16 terms at a time.

use std::array;

use safecl::{
    Float4,
    compute::{Grid, Group, Out, Strided},
};

/// A work-item computes this many results along each axis.
pub const OWN: usize = 8;

/// A work-item's eight factors for one term. A GPU reads a vector from a tile in one go.
type Factors = (Float4, Float4);

#[safecl::device]
fn gather(factor: impl Fn(usize) -> f32) -> Factors {
    let low = Float4::new(array::from_fn(|i| factor(16 * i)));
    let high = Float4::new(array::from_fn(|i| factor(16 * (i + 4))));
    (low, high)
}

#[safecl::device]
fn spread(low: Float4, high: Float4) -> [f32; OWN] {
    [low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]]
}

/// `c = a * b`. The range is the shape of `c` divided by [`OWN`], rounded up.
#[safecl::kernel(group = [16, 16])]
pub fn multiply(group: Group<2>, c: Out<f32, Strided<OWN, OWN>>, a: &Grid<f32>, b: &Grid<f32>) {
    let ([x, y], [local_x, local_y]) = (c.position_at([0, 0]), group.local_position());
    let from_a = |term: usize| gather(|row| a.get_or([term + local_x, y + row], 0.0));
    let from_b = |term: usize| gather(|column| b.get_or([x + column, term + local_y], 0.0));
    let (mut a_low, mut a_high) = (group.tile(), group.tile());
    let (mut b_low, mut b_high) = (group.tile(), group.tile());

    let mut sums = [[0.0; OWN]; OWN];
    let (mut next_a, mut next_b) = (from_a(0), from_b(0));
    for term in (0..a.width()).step_by(16) {
        let (a_low, a_high) = (a_low.share(next_a.0), a_high.share(next_a.1));
        let (b_low, b_high) = (b_low.share(next_b.0), b_high.share(next_b.1));
        // These reads are under way while the tiles are multiplied.
        (next_a, next_b) = (from_a(term + 16), from_b(term + 16));
        for k in 0..16 {
            let left = spread(a_low[[k, local_y]], a_high[[k, local_y]]);
            let right = spread(b_low[[local_x, k]], b_high[[local_x, k]]);
            for (row, left) in sums.iter_mut().zip(left) {
                for (sum, right) in row.iter_mut().zip(right) {
                    *sum = f32::mul_add(left, right, *sum);
                }
            }
        }
    }
    for (j, row) in sums.iter().enumerate() {
        for (i, &sum) in row.iter().enumerate() {
            c.set_at([i, j], sum);
        }
    }
}
