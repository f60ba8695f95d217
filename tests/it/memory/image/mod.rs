mod kernels;
mod transfers;
