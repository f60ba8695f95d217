//! Safe kernels, and attempts to break each rule that makes them safe.

mod atomics;
mod closures;
mod collectives;
mod compile;
mod compilers;
mod corners;
mod faults;
mod forged;
mod images;
mod language;
mod launch;
mod methods;
mod outputs;
mod random;
mod support;
mod tiles;
mod uniformity;
