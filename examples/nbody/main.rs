//! Lets a cloud of stars collapse under its own gravity: `cargo run --release --example nbody`.

#![forbid(unsafe_code)]

mod kernel;

use kernel::{accelerate, add_pull};
use safecl::{
    Buffer, Context, Device, Float3, Float4, Queue, Result,
    compute::{Item, Out},
};

const STARS: usize = 1000;
const STEPS: usize = 50;
const TIME_STEP: f32 = 0.01;

#[safecl::kernel]
fn advance(item: Item, bodies: Out<Float4>, velocities: &[Float3], time: f32) {
    let step = velocities[item.index()] * time;
    bodies.set(bodies.get() + Float4::new([step.x(), step.y(), step.z(), 0.0]));
}

fn mean_radius(stars: &[Float4]) -> f32 {
    let radius = |star: &Float4| Float3::new([star.x(), star.y(), star.z()]).length();
    stars.iter().map(radius).sum::<f32>() / stars.len() as f32
}

fn main() -> Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut along = || random.f32() - 0.5;
    let star = |_| Float4::new([along(), along(), along(), 1.0 / STARS as f32]);
    let start = Vec::from_iter((0..STARS).map(star));

    let mut bodies = Buffer::from_slice(&queue, &start)?;
    let mut velocities = Buffer::zeroed(&queue, STARS)?;
    for _ in 0..STEPS {
        accelerate(&queue, STARS, &mut velocities, &bodies, TIME_STEP)?;
        advance(&queue, STARS, &mut bodies, &velocities, TIME_STEP)?;
    }
    let end = bodies.to_vec(&queue)?;

    // A device function is an ordinary function too, so the host can check the last forces.
    let mut accelerations = Buffer::zeroed(&queue, STARS)?;
    accelerate(&queue, STARS, &mut accelerations, &bodies, 1.0)?;
    for (&star, found) in end.iter().zip(accelerations.to_vec(&queue)?) {
        let pull = end.iter().fold(Float3::splat(0.0), |sum, &other| add_pull(sum, star, other));
        assert!((found - pull).length() < 1e-3, "the device has {found:?}, the host {pull:?}");
    }

    let (before, after) = (mean_radius(&start), mean_radius(&end));
    println!("{STARS} stars fell from a mean radius of {before:.3} to {after:.3}");
    println!("on {}", queue.device());
    Ok(())
}
