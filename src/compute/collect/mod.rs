//! Storing the items of a chain, in new buffers or in place.

mod retain;
mod store;
mod update;
