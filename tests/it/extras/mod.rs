//! Images, shared memory, several devices, native kernels and working with other code.

mod huge;
mod image_kernels;
mod image_transfers;
mod pipe;
mod svm;
