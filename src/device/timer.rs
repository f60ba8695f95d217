//! The clocks behind profiling times.

use super::Device;
use crate::{
    device::Version,
    error::{Requirement, Result},
};

/// One moment on two clocks, in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timestamps {
    /// On the device's clock, which is that of [`Timing`](crate::Timing).
    pub device: u64,
    /// On the clock of [`Device::host_time`].
    pub host: u64,
}

impl Device {
    /// Reads the device's clock and the host's together, to put a command's times on the host's.
    /// Needs a platform with a [host timer](crate::Platform::host_timer_resolution).
    #[doc(alias = "clGetDeviceAndHostTimer")]
    pub fn timestamps(&self) -> Result<Timestamps> {
        self.require_timers("`timestamps`")?;
        let (device, host) = self.id().device_and_host_time()?;
        Ok(Timestamps { device, host })
    }

    /// Reads the host's clock as the driver sees it, in nanoseconds.
    #[doc(alias = "clGetHostTimer")]
    pub fn host_time(&self) -> Result<u64> {
        self.require_timers("`host_time`")?;
        self.id().host_time()
    }

    fn require_timers(&self, operation: &'static str) -> Result<()> {
        self.require_version(operation, Version::V2_1)?;
        match self.platform().host_timer_resolution()? {
            0 => Err(self.unsupported(operation, Requirement::Feature("a host timer".into()))),
            _ => Ok(()),
        }
    }
}
