//! The two kinds of shared virtual memory.

use super::SharedSlice;
use crate::{device::Capabilities, ffi::sys};

/// Coarse-grained shared memory, which the host [maps](SharedSlice::map_host) to use. Needs
/// [`Capabilities::SVM`].
pub type Svm<T> = SharedSlice<T, Coarse>;

/// Fine-grained shared memory, which the host also uses [directly](SharedSlice::as_slice). Needs
/// [`Capabilities::SVM_FINE_GRAIN`].
///
/// ```
/// use safecl::{Capabilities, FineSvm};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// if queue.device().capabilities().contains(Capabilities::SVM_FINE_GRAIN) {
///     let mut numbers = FineSvm::filled(&queue, 2, 1u32)?;
///     numbers.as_mut_slice()?[0] = 5;
///     assert_eq!(numbers.as_slice()?, [5, 1]);
/// }
/// # Ok::<(), safecl::Error>(())
/// ```
pub type FineSvm<T> = SharedSlice<T, Fine>;

/// How closely host and device share a [`SharedSlice`]: [`Coarse`] or [`Fine`].
pub trait Grain: sealed::Grain + Send + Sync + 'static {}

/// The grain of an [`Svm`].
#[derive(Debug)]
pub enum Coarse {}

/// The grain of a [`FineSvm`].
#[derive(Debug)]
pub enum Fine {}

mod sealed {
    pub trait Grain {
        const NAME: &'static str;
        const NEEDS: super::Capabilities;
        const FLAGS: u64;
    }
}

impl Grain for Coarse {}

impl sealed::Grain for Coarse {
    const NAME: &'static str = "Svm";
    const NEEDS: Capabilities = Capabilities::SVM;
    const FLAGS: u64 = sys::CL_MEM_READ_WRITE;
}

impl Grain for Fine {}

impl sealed::Grain for Fine {
    const NAME: &'static str = "FineSvm";
    const NEEDS: Capabilities = Capabilities::SVM_FINE_GRAIN;
    const FLAGS: u64 = sys::CL_MEM_READ_WRITE | sys::CL_MEM_SVM_FINE_GRAIN_BUFFER;
}
