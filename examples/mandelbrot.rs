//! Draws the Mandelbrot set into a PNG file: `cargo run --release --example mandelbrot [FILE]`.

#![forbid(unsafe_code)]

use safecl::{Context, Device, Expr, Queue, range, repeat_while};

const WIDTH: u32 = 1200;
const HEIGHT: u32 = 800;
const MAX_TURNS: u32 = 256;

/// How many turns of `z = z² + c` it takes for `z` to leave the circle of radius 2.
fn escape_time(c_re: Expr<f32>, c_im: Expr<f32>) -> Expr<u32> {
    let (_, _, turns) = repeat_while(
        MAX_TURNS,
        (0.0f32, 0.0f32, 0u32),
        |(re, im, _)| (re * re + im * im).le(4.0),
        |(re, im, turns)| (re * re - im * im + c_re, 2.0 * re * im + c_im, turns + 1),
    );
    turns
}

/// Red, green, blue and alpha, from the lowest byte up.
fn colour(turns: Expr<u32>) -> Expr<u32> {
    let depth = (turns.cast::<f32>() / MAX_TURNS as f32).sqrt();
    let channel = |gain: f32| (depth * gain).cast::<u8>().cast::<u32>();
    let glow = channel(300.0) | (channel(450.0) << 8) | (channel(900.0) << 16);
    turns.eq(MAX_TURNS).select(0, glow) | 0xff00_0000
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("mandelbrot.png".into());
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;

    let step = 3.6 / WIDTH as f32;
    let pixels = range(0..WIDTH * HEIGHT)
        .map(|i| ((i % WIDTH).cast::<f32>(), (i / WIDTH).cast::<f32>()))
        .map(|(x, y)| escape_time(x * step - 2.4, y * step - 1.2))
        .map(colour)
        .collect(&queue)?
        .to_vec(&queue)?;

    let bytes: Vec<u8> = pixels.into_iter().flat_map(u32::to_le_bytes).collect();
    image::save_buffer(&path, &bytes, WIDTH, HEIGHT, image::ColorType::Rgba8)?;
    println!("wrote {} on {}", path.display(), queue.device().name());
    Ok(())
}
