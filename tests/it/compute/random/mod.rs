mod distributions;
mod generator;
mod permutation;
mod support;
