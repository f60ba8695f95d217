//! Sends 1080p and 4K frames through upload, a filter and download from async code, checks the
//! results, and prints the frame rate.
//!
//! `cargo run --release --example video [FRAMES]`

mod clip;
mod player;

use std::{error::Error, time::Instant};

use clip::{Clip, FORMATS};
use player::{IN_FLIGHT, Player};
use safecl::{Context, Device};

async fn frame_rate(context: &Context, size: [usize; 2], count: usize) -> safecl::Result<f64> {
    let (clip, mut player) = (Clip::new(size), Player::new(context, size)?);
    let frames = |count| (0..count).map(|number| clip.frame(number).clone());
    player.play(frames(2 * IN_FLIGHT), |number, frame| clip.check(number, frame)).await?;

    let start = Instant::now();
    player.play(frames(count), |number, frame| clip.check_a_row(number, frame)).await?;
    Ok(count as f64 / start.elapsed().as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let count = std::env::args_os().nth(1).map_or(Some(240), |word| word.to_str()?.parse().ok());
    let count = count.filter(|&count| count > 0).ok_or("FRAMES must be a whole number above 0")?;
    let context = Context::new(&Device::best()?)?;
    println!("{}", context.device());
    for (name, size) in FORMATS {
        // Any executor will do.
        let rate = pollster::block_on(frame_rate(&context, size, count))?;
        println!("{name:>5}: {count} frames at {rate:.0} a second");
    }
    Ok(())
}
