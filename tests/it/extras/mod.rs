//! Images, shared memory, several devices, native kernels and working with other code.

mod clblast;
mod devices;
mod ecosystem;
mod huge;
mod image_kernels;
mod image_transfers;
mod native;
mod pipe;
mod pool;
mod raw;
mod support;
mod svm;
mod user_events;
