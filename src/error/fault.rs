//! What a safe kernel reports where Rust would panic.

use std::fmt;

/// A safe kernel met a bad index, or a failed assertion. Its results cannot be trusted, so this
/// poisons the context.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct KernelFault {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The Rust file of the operation that failed.
    pub file: &'static str,
    /// Its line.
    pub line: u32,
    /// What went wrong, such as `index out of bounds`.
    pub message: &'static str,
    /// The bad index and the length, if the kernel was compiled with debug assertions.
    pub index_and_len: Option<(u64, u64)>,
}

impl fmt::Display for KernelFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, file, line, message, index_and_len } = self;
        write!(f, "kernel `{kernel}` failed at {file}:{line}: {message}")?;
        match index_and_len {
            Some((index, len)) => write!(f, ": the length is {len} but the index is {index}"),
            None => Ok(()),
        }
    }
}
