//! Lets hot spots spread through a plate, and draws it into a PNG file:
//! `cargo run --release --example heat [FILE]`.

#![forbid(unsafe_code)]

mod kernel;

use kernel::{diffuse, diffuse_on_host};
use safecl::{
    Buffer, Context, Device, Queue,
    compute::{Item, Out},
};

const WIDTH: usize = 480;
const HEIGHT: usize = 320;
const STEPS: usize = 400;
/// The centre and the radius of each.
const SPOTS: [[f32; 3]; 3] = [[150.0, 140.0, 70.0], [290.0, 210.0, 45.0], [400.0, 50.0, 30.0]];

#[safecl::kernel]
fn heat_spots(item: Item<2>, plate: Out<f32>) {
    let [x, y] = item.position().map(|along| along as f32);
    for [centre_x, centre_y, radius] in SPOTS {
        if (x - centre_x).hypot(y - centre_y) < radius {
            plate.set(1.0);
        }
    }
}

/// From black through red and yellow to white.
#[safecl::kernel]
fn glow(item: Item, pixels: Out<[u8; 3]>, plate: &[f32]) {
    let heat = plate[item.index()].sqrt();
    pixels.set([0.0, 1.0, 2.0].map(|start| ((3.0 * heat - start) * 255.0) as u8));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("heat.png".into());
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;

    let (shape, cells) = ([WIDTH, HEIGHT], WIDTH * HEIGHT);
    let (mut plate, mut previous) =
        (Buffer::zeroed(&queue, cells)?, Buffer::zeroed(&queue, cells)?);
    heat_spots(&queue, shape, &mut plate)?;
    for _ in 0..STEPS {
        std::mem::swap(&mut plate, &mut previous);
        diffuse(&queue, shape, &mut plate, &previous.grid(shape)?)?;
    }

    let before = previous.to_vec(&queue)?;
    for (index, found) in plate.to_vec(&queue)?.into_iter().enumerate() {
        let expected = diffuse_on_host(&before, WIDTH, index);
        assert!((found - expected).abs() < 1e-6, "the last step differs in cell {index}");
    }

    let mut pixels = Buffer::zeroed(&queue, cells)?;
    glow(&queue, cells, &mut pixels, &plate)?;
    let bytes = pixels.to_vec(&queue)?.into_flattened();
    image::save_buffer(&path, &bytes, WIDTH as u32, HEIGHT as u32, image::ColorType::Rgb8)?;
    println!("wrote {} on {}", path.display(), queue.device());
    Ok(())
}
