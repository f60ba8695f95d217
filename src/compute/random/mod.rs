//! Random numbers. Each item is a function of the seed, a stream's number and its own index, so
//! there is no state on the device, and no result depends on how the work is divided.

mod discrete;
mod generator;
mod normal;
mod permutation;
mod philox;
mod uniform;

#[cfg(feature = "kernels")]
pub(crate) use self::philox::TracedStream;
pub use self::{discrete::Weights, generator::Random, philox::philox4x32};
