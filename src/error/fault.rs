//! What a safe kernel reports where Rust would panic.

use std::fmt;

use crate::lock::Lock;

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

/// Every operation that can fail, of all the kernels that have been translated.
static SITES: Lock<Vec<KernelFault>> = Lock::new(Vec::new());

impl KernelFault {
    /// Numbers a kernel's sites in order, and gives the first number, which is never 0.
    #[cfg(feature = "kernels")]
    pub(crate) fn register(own: Vec<Self>) -> u64 {
        let mut sites = SITES.lock();
        let first = sites.len() as u64 + 1;
        sites.extend(own);
        first
    }

    /// The fault that a kernel's record tells of. `record` is the site, the index and the length.
    pub(crate) fn from_record([site, index, len]: [u64; 3]) -> Option<Self> {
        let sites = SITES.lock();
        let fault = sites.get(site.checked_sub(1)? as usize)?.clone();
        Some(Self { index_and_len: fault.index_and_len.map(|_| (index, len)), ..fault })
    }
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
