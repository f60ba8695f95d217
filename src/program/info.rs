//! What the driver can be asked about a built program.

use super::built::Program;
use crate::{
    device::{Device, Version},
    error::Result,
    ffi::sys,
};

impl Program {
    /// The text that the driver compiled, with defines and headers put in. It is empty for a
    /// program that was linked, or did not come from source.
    #[doc(alias = "clGetProgramInfo")]
    pub fn source(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.built.source).into_owned())
    }

    /// The SPIR-V that the program was made from, or nothing. Needs OpenCL 2.1.
    pub fn il(&self) -> Result<Vec<u8>> {
        self.context.device().require_version("`il`", Version::V2_1)?;
        self.built.handle.info(sys::CL_PROGRAM_IL)
    }

    /// The raw log of the build for one of the context's devices, unfiltered. Most readers
    /// want [`warnings`](Self::warnings).
    pub fn build_log(&self, device: &Device) -> Result<&str> {
        Ok(self.built.logs.get(self.context.index_of(device)?).map_or("", String::as_str))
    }

    /// The options that the program was built with.
    #[doc(alias = "clGetProgramBuildInfo")]
    pub fn build_options(&self, device: &Device) -> Result<String> {
        self.context.index_of(device)?;
        let ask = || self.built.handle.build_info(device.id(), sys::CL_PROGRAM_BUILD_OPTIONS);
        self.built.options.clone().map_or_else(ask, Ok)
    }

    /// The bytes that the program's `global` variables take on a device. Needs OpenCL 2.0.
    pub fn global_variable_size(&self, device: &Device) -> Result<usize> {
        self.context.index_of(device)?;
        device.require_version("`global_variable_size`", Version::V2_0)?;
        let name = sys::CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;
        self.built.handle.build_info(device.id(), name)
    }
}
