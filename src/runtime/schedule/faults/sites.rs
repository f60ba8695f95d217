//! Numbers the operations that can fault, so that a kernel need report only a number.

use crate::{error::KernelFault, lock::Lock};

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
