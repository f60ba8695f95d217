//! Closures traced to OpenCL C.
