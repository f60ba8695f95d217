//! Finds the palette of a noisy picture by k-means: `cargo run --release --example kmeans`.

#![forbid(unsafe_code)]

mod kernel;

use kernel::{PIXELS_FOR_AN_ITEM, add_up, add_up_on_host, assign, nearest};
use safecl::{
    Buffer, Context, Device, Float3, Queue, Result, UChar4,
    compute::{Item, Out},
};

const PALETTE: [[u8; 3]; 4] = [[200, 50, 50], [50, 160, 70], [50, 80, 200], [210, 200, 60]];
const PIXELS: usize = 50_000;
const ROUNDS: usize = 10;

/// Moves each centre to the mean of its pixels, if it has any.
#[safecl::kernel]
fn recentre(item: Item, centres: Out<Float3>, totals: &[u32]) {
    let [red, green, blue, count] = [0, 1, 2, 3].map(|k| totals[4 * item.index() + k] as f32);
    if count > 0.0 {
        centres.set(Float3::new([red, green, blue]) / count);
    }
}

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let mut random = fastrand::Rng::with_seed(1);
    let picture = Vec::from_iter(PALETTE.iter().cycle().take(PIXELS).map(|colour| {
        let [red, green, blue] = colour.map(|channel| channel - 45 + random.u8(..=90));
        UChar4::new([red, green, blue, 255])
    }));
    let guesses = picture[..PALETTE.len()].iter();
    let guesses = guesses.map(|pixel| Float3::new([0, 1, 2].map(|k| pixel[k].into())));

    let pixels = Buffer::from_slice(&queue, &picture)?;
    let mut centres = Buffer::from_slice(&queue, &Vec::from_iter(guesses))?;
    let mut labels = Buffer::zeroed(&queue, PIXELS)?;
    let mut totals = Buffer::zeroed(&queue, 4 * PALETTE.len())?;
    for _ in 0..ROUNDS {
        recentre(&queue, PALETTE.len(), &mut centres, &totals)?;
        assign(&queue, PIXELS, &mut labels, &pixels, &centres)?;
        totals.fill(&queue, 0)?;
        add_up(&queue, PIXELS.div_ceil(PIXELS_FOR_AN_ITEM), &mut totals, &pixels, &labels)?;
    }

    let (centres, totals) = (centres.to_vec(&queue)?, totals.to_vec(&queue)?);
    let expected = Vec::from_iter(picture.iter().map(|&pixel| nearest(pixel, &centres)));
    assert!(labels.to_vec(&queue)? == expected, "the host assigns other labels");
    assert_eq!(totals, add_up_on_host(&picture, &expected, centres.len()));

    for (centre, totals) in centres.iter().zip(totals.chunks(4)) {
        println!("{} pixels are near {:.0?}", totals[3], &centre[..3]);
    }
    println!("on {}", queue.device());
    Ok(())
}
