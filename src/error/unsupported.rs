use crate::{capabilities::Capabilities, version::Version};

/// An operation needs something that a device or platform lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{operation} is unsupported on `{device}`: it needs {missing}")]
#[non_exhaustive]
pub struct Unsupported {
    /// What was asked for.
    pub operation: &'static str,
    /// The name of the device, platform or library.
    pub device: String,
    /// What it lacks.
    pub missing: Requirement,
}

/// Something that a device may lack.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Requirement {
    /// These capabilities.
    #[error("the capability {0}")]
    Capabilities(Capabilities),
    /// A newer OpenCL.
    #[error("OpenCL {needed}, but has {found}")]
    Version {
        /// The oldest version that would do.
        needed: Version,
        /// The version that there is.
        found: Version,
    },
    /// Sub-groups of another size than the compiler chose for a kernel.
    #[error("sub-groups of {needed}, but its compiler made sub-groups of {found}")]
    SubGroupSize {
        /// The size that the kernel was written for.
        needed: usize,
        /// The size that it got.
        found: usize,
    },
    /// Anything else, such as an extension or an image format.
    #[error("{0}")]
    Feature(String),
}
