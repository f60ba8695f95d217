//! Computes frames with a safe kernel, draws them side by side with wgpu, and saves `render.png`:
//! `cargo run --release --features wgpu --example render`.

#![forbid(unsafe_code)]

mod film;

use std::error::Error;

use film::Film;
use safecl::{
    Context, Device, Queue,
    compute::{Item, Out},
    interop::WgpuBuffer,
};

const SIDE: usize = 256;
const FRAMES: usize = 4;

/// Rings around a centre that moves, as RGBA bytes.
#[safecl::device]
fn colour(x: usize, y: usize, frame: usize) -> u32 {
    let (dx, dy) = (x as i32 - 32 - 64 * frame as i32, y as i32 - 128);
    let ring = (dx * dx + dy * dy) as u32 / 24 % 256;
    ring | (x as u32) << 8 | (255 - ring) << 16 | 255 << 24
}

#[safecl::kernel]
fn paint(item: Item<2>, pixels: Out<u32>, frame: usize) {
    let [x, y] = item.position();
    pixels.set(colour(x, y, frame));
}

fn main() -> Result<(), Box<dyn Error>> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, wgpu_queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let usage = wgpu::BufferUsages::STORAGE;
    let mut pixels = WgpuBuffer::zeroed(&queue, (&device, &wgpu_queue), SIDE * SIDE, usage)?;
    let film = Film::new(&device, &wgpu_queue, SIDE as u32, FRAMES as u32);
    for frame in 0..FRAMES {
        paint(&queue, [SIDE, SIDE], &mut pixels.opencl_for_overwriting()?, frame)?;
        film.draw(pixels.wgpu()?, frame as u32);
    }

    let picture = film.picture()?;
    for (x, y, pixel) in picture.enumerate_pixels() {
        let (x, y) = (x as usize, y as usize);
        assert_eq!(pixel.0, colour(x % SIDE, y, x / SIDE).to_le_bytes(), "at {x}, {y}");
    }
    picture.save("render.png")?;
    let transport = if pixels.shares_memory() { "shared memory" } else { "a copy" };
    println!(
        "wrote render.png: from {} to {} through {transport}",
        queue.device(),
        adapter.get_info().name
    );
    Ok(())
}
