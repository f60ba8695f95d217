//! Blurs a PNG file through an image and a sampler.
//!
//! `cargo run --release --features image --example blur -- IN.png OUT.png [SIGMA]`

use std::error::Error;

use safecl::{
    Addressing, Context, Coordinates, Device, Filter, Image2d, Int2, Program, Queue, Sampler,
    pixel::{Rgba, Unorm8},
};

/// A Gaussian along one axis. Colours are weighted by alpha, so transparent ones do not bleed.
const SOURCE: &str = "
kernel void blur(write_only image2d_t out, read_only image2d_t in, sampler_t sampler,
                 int2 axis, float sigma) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int radius = ceil(3.0f * sigma);
    float4 sum = 0.0f;
    float weights = 0.0f;
    for (int i = -radius; i <= radius; i++) {
        float weight = exp(-0.5f * (i / sigma) * (i / sigma));
        float4 pixel = read_imagef(in, sampler, at + i * axis);
        sum += weight * pixel.w * (float4)(pixel.xyz, 1.0f);
        weights += weight;
    }
    write_imagef(out, at, (float4)(sum.w > 0.0f ? sum.xyz / sum.w : 0.0f, sum.w / weights));
}";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (input, output, sigma) = match &arguments[..] {
        [input, output] => (input, output, Some(3.0f32)),
        [input, output, sigma] => (input, output, sigma.to_string_lossy().parse().ok()),
        _ => return Err("usage: blur IN.png OUT.png [SIGMA]".into()),
    };
    let sigma = sigma.filter(|sigma| (0.1..=100.0).contains(sigma));
    let sigma = sigma.ok_or("SIGMA must be a number of pixels from 0.1 to 100")?;
    let picture = image::open(input).map_err(|error| format!("{}: {error}", input.display()))?;

    let context = Context::new(&Device::best()?)?;
    let queue = Queue::new(&context)?;
    let blur = Program::build(&context, SOURCE)?.kernel("blur")?;
    let sampler =
        Sampler::new(&context, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;

    let mut image = Image2d::<Rgba<Unorm8>>::from_image(&queue, &picture.into_rgba8())?;
    let size = image.size();
    let mut halfway = Image2d::<Rgba<f32>>::zeroed(&queue, size)?;
    // SAFETY: each work-item writes its own pixel, and the sampler keeps reads inside the image.
    unsafe {
        blur.launch(&queue, size, (&mut halfway, &image, &sampler, Int2::new([1, 0]), sigma))?;
        blur.launch(&queue, size, (&mut image, &halfway, &sampler, Int2::new([0, 1]), sigma))?;
    }

    let blurred = image.to_image(&queue)?;
    blurred.save(output).map_err(|error| format!("{}: {error}", output.display()))?;
    println!("blurred {} x {} pixels on {}", size[0], size[1], queue.device());
    Ok(())
}
