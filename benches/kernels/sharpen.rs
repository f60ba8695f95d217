//! An unsharp mask: a halo whose size the launch chooses, and reads and writes of images.

use safecl::{
    Buffer, Float4, Image2d, Local, Result,
    compute::{Group, OutImage, Texture},
    pixel::{Rgba, Unorm8},
};

use crate::{
    case::{Bench, Case, cover, samples},
    support::random_values,
};

pub const CASE: Case = Case { name: "sharpen", source: sharpen::source, run };

type Pixel = Rgba<Unorm8>;

const SIDE: usize = 16;
const WEIGHTS: [f32; 9] = [0.02, 0.06, 0.12, 0.19, 0.22, 0.19, 0.12, 0.06, 0.02];

#[safecl::device]
fn brightness(colour: Float4) -> f32 {
    colour.x().mul_add(0.25, colour.y().mul_add(0.625, colour.z() * 0.125))
}

#[safecl::device]
fn blur(weights: &[f32], value_at: impl Fn(usize) -> f32) -> f32 {
    let mut sum = 0.0;
    for (k, weight) in weights.iter().enumerate() {
        sum = weight.mul_add(value_at(k), sum);
    }
    sum
}

/// Adds to a colour how much brighter it is than its surroundings.
#[safecl::device]
fn sharpened(colour: Float4, surroundings: f32) -> Float4 {
    let detail = brightness(colour) - surroundings;
    colour + Float4::new([detail, detail, detail, 0.0])
}

#[safecl::kernel(group = [SIDE, SIDE])]
fn sharpen(group: Group<2>, sharp: OutImage<Pixel>, image: &Texture<Pixel>, weights: &[f32]) {
    let ([left, top], [column, row]) = (group.origin(), group.local_position());
    let radius = weights.len() / 2;
    let wide = SIDE + 2 * radius;
    let (mut first, mut second) = (group.tile(), group.tile());
    let patch = first.fill([wide, wide], |[x, y]| {
        brightness(image.clamped([left + x - radius, top + y - radius]))
    });
    let across = second.fill([SIDE, wide], |[x, y]| blur(weights, |k| patch[[x + k, y]]));
    let surroundings = blur(weights, |k| across[[column, row + k]]);
    sharp.set(sharpened(image.clamped(group.position()), surroundings));
}

fn on_host(pixels: &[[u8; 4]], side: usize, index: usize) -> Float4 {
    let colour = |index: usize| Float4::new(pixels[index].map(|byte| f32::from(byte) / 255.0));
    let near = |along: usize, k: usize| (along + k).saturating_sub(WEIGHTS.len() / 2).min(side - 1);
    let at = |i, j| brightness(colour(near(index / side, j) * side + near(index % side, i)));
    sharpened(colour(index), blur(&WEIGHTS, |j| blur(&WEIGHTS, |i| at(i, j))))
}

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let side = bench.size(4096, 192);
    let pixels = random_values(side * side, 1, |bits| (bits as u32).to_le_bytes());
    let image = Image2d::<Pixel>::from_slice(queue, [side; 2], &pixels)?;
    let weights = Buffer::from_slice(queue, &WEIGHTS)?;
    let peer = bench.build(include_str!("sharpen.cl"))?.kernel("sharpen")?;
    let (radius, wide) = (WEIGHTS.len() as i32 / 2, SIDE + WEIGHTS.len() - 1);
    bench.compare(
        &|| Image2d::<Pixel>::zeroed(queue, [side; 2]),
        [&|sharp| sharpen(queue, [side; 2], sharp, &image, &weights), &|sharp| {
            let [patch, across] = [wide * wide, SIDE * wide].map(Local::<f32>::new);
            let arguments = (sharp, &image, &weights, patch, across, radius);
            // SAFETY: the local arrays fit the radius, and each work-item writes its own pixel.
            unsafe { peer.launch(queue, cover([side; 2], [SIDE; 2]), arguments) }
        }],
        |sharp| {
            let found = sharp.to_vec(queue)?;
            for index in samples(side * side, side) {
                let expected = on_host(&pixels, side, index).map(|c| (c * 255.0).round() as u8);
                let is_close = (0..4).all(|c| found[index][c].abs_diff(expected[c]) <= 1);
                assert!(is_close, "pixel {index} is {:?}, not {expected:?}", found[index]);
            }
            Ok(())
        },
    )
}
