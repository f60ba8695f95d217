//! The two kinds of shared virtual memory.

use crate::{device::Capabilities, ffi::sys};

/// How closely host and device share a [`SharedSlice`](super::SharedSlice): [`Coarse`] or [`Fine`].
pub trait Grain: sealed::Grain + Send + Sync + 'static {}

/// The grain of an [`Svm`](super::Svm).
#[derive(Debug)]
pub enum Coarse {}

/// The grain of a [`FineSvm`](super::FineSvm).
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
