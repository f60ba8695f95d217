//! Describes a million simulated measurements: `cargo run --release --example statistics`.

#![forbid(unsafe_code)]

use safecl::{Buffer, Context, Device, Queue};

const COUNT: usize = 1_000_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;

    // Heights in centimetres, and weights in kilograms that loosely follow them.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut noise = || (0..12).map(|_| rng.f32()).sum::<f32>() - 6.0;
    let (heights, weights): (Vec<f32>, Vec<f32>) = (0..COUNT)
        .map(|_| (noise(), noise()))
        .map(|(a, b)| (170.0 + 9.0 * a, 72.0 + 7.0 * a + 9.0 * b))
        .unzip();
    let heights = Buffer::from_slice(&queue, &heights)?;
    let weights = Buffer::from_slice(&queue, &weights)?;
    let count = COUNT as f32;

    let mean_height = heights.iter().sum(&queue)? / count;
    let mean_weight = weights.iter().sum(&queue)? / count;

    // Three sums in one pass over both buffers.
    let (hh, ww, hw) = (heights.iter().zip(&weights))
        .map(|(h, w)| (h - mean_height, w - mean_weight))
        .map(|(h, w)| (h * h, w * w, h * w))
        .reduce(&queue, |a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2))?
        .ok_or("no measurements")?;
    let deviation = (hh / count).sqrt();
    println!("height: mean {mean_height:.2}, deviation {deviation:.2}");
    println!("weight: mean {mean_weight:.2}, deviation {:.2}", (ww / count).sqrt());
    println!("correlation: {:.3}", hw / (hh * ww).sqrt());

    let tallest = heights.iter().max(&queue)?.ok_or("no measurements")?;
    let place = heights.iter().position_max(&queue)?.ok_or("no measurements")?;
    println!("tallest: {tallest:.1}, number {place}");

    let outliers =
        (heights.iter()).filter(|h| (h - mean_height).abs().gt(3.0 * deviation)).collect(&queue)?;
    println!("beyond three deviations: {}", outliers.len());

    // A walk that steps up for each weight above the mean, and down for the others.
    let steps = weights.iter().map(|w| w.gt(mean_weight).select(1, -1));
    let walk = steps.scan(&queue, |a, b| a + b)?;
    let farthest = walk.iter().map(|x| x.abs()).max(&queue)?.ok_or("no measurements")?;
    println!("largest lead of heavy over light, or the reverse: {farthest}");
    Ok(())
}
