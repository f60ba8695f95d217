//! Estimates π and prices an option, with no buffer: `cargo run --release --example monte_carlo`.

#![forbid(unsafe_code)]

use safecl::{Context, Device, Queue, Random};

const SAMPLES: usize = 4_000_000;

fn main() -> safecl::Result<()> {
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    let mut random = Random::new(2024);
    let samples = SAMPLES as f32;

    // The share of a square that its circle covers. The count is the same on every device.
    let (x, y) = (random.uniform(SAMPLES, -1.0f32..1.0)?, random.uniform(SAMPLES, -1.0f32..1.0)?);
    let inside = x.zip(y).filter(|(x, y)| (x * x + y * y).lt(1.0)).count(&queue)?;
    println!("π is about {:.4} ({inside} of {SAMPLES} inside)", 4.0 * inside as f32 / samples);

    // The right to buy a share in a year, whose price follows geometric Brownian motion.
    let (price, strike, rate, volatility) = (100.0f32, 100.0f32, 0.05f32, 0.2f32);
    let growth = random.normal(SAMPLES, rate - volatility * volatility / 2.0, volatility)?;
    let (sum, squares) = growth
        .map(|growth| (price * growth.exp() - strike).max(0.0) * (-rate).exp())
        .map(|payoff| (payoff, payoff * payoff))
        .reduce(&queue, |a, b| (a.0 + b.0, a.1 + b.1))?
        .unwrap_or_default();
    let value = sum / samples;
    let error = ((squares / samples - value * value) / samples).sqrt();
    println!("the option is worth {value:.3} ± {error:.3}; the Black-Scholes formula gives 10.451");
    Ok(())
}
