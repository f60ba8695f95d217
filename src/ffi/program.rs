//! The calls on programs.

use std::{
    ffi::CString,
    ptr::{null, null_mut},
};

use super::{DeviceId, Handle, InfoValue, Raw, functions::Ptr, kind, query, sys};
use crate::error::{Error, Result};

type Program = Handle<kind::Program>;

impl Handle<kind::Context> {
    /// `text` must not be empty.
    pub(crate) fn program_from_source(&self, text: &[u8]) -> Result<Program> {
        let (api, start) = (self.api(), text.as_ptr().cast());
        // A length of 0 would tell the driver to look for a NUL.
        assert!(!text.is_empty());
        // SAFETY: there is one string, of the given length, and the new reference is ours.
        unsafe {
            Ok(Handle::own(api, api.clCreateProgramWithSource(self.raw(), 1, &start, &text.len())?))
        }
    }

    /// # Safety
    ///
    /// Each binary must be as its device's driver gave it.
    pub(crate) unsafe fn program_from_binaries(
        &self,
        binaries: &[(&DeviceId, &[u8])],
    ) -> Result<Program> {
        let (api, count) = (self.api(), binaries.len() as u32);
        let devices: Vec<_> = binaries.iter().map(|(device, _)| device.raw()).collect();
        let lengths: Vec<_> = binaries.iter().map(|(_, binary)| binary.len()).collect();
        let starts: Vec<_> = binaries.iter().map(|(_, binary)| binary.as_ptr()).collect();
        // SAFETY: the three lists are equally long, the caller vouches for the binaries, and the new
        // reference is ours.
        unsafe {
            let (devices, lengths, starts) = (devices.as_ptr(), lengths.as_ptr(), starts.as_ptr());
            let raw = api.clCreateProgramWithBinary(
                self.raw(),
                count,
                devices,
                lengths,
                starts,
                null_mut(),
            )?;
            Ok(Handle::own(api, raw))
        }
    }

    /// # Safety
    ///
    /// `words` must be a valid SPIR-V module, and the devices must take SPIR-V.
    pub(crate) unsafe fn program_from_il(&self, words: &[u32]) -> Result<Program> {
        let (api, start) = (self.api(), words.as_ptr().cast());
        // SAFETY: the caller vouches for the module, and the new reference is ours.
        unsafe {
            Ok(Handle::own(api, api.clCreateProgramWithIL(self.raw(), start, size_of_val(words))?))
        }
    }

    pub(crate) fn program_from_built_in_kernels(
        &self,
        devices: &[&DeviceId],
        names: &[&str],
    ) -> Result<Program> {
        let (api, ids, names) = (self.api(), raw_ids(devices), c_string(&names.join(";"))?);
        // SAFETY: the devices are alive, and the new reference is ours.
        unsafe {
            let raw = api.clCreateProgramWithBuiltInKernels(
                self.raw(),
                ids.len() as u32,
                ids.as_ptr(),
                names.as_ptr(),
            )?;
            Ok(Handle::own(api, raw))
        }
    }

    /// A link that fails may still give a program, which holds the log.
    pub(crate) fn link(
        &self,
        devices: &[&DeviceId],
        parts: &[&Program],
        options: &str,
    ) -> Result<Program, (Error, Option<Program>)> {
        let (api, ids, mut code) = (self.api(), raw_ids(devices), sys::CL_SUCCESS);
        let parts: Vec<_> = parts.iter().map(|part| part.raw()).collect();
        // SAFETY: the lists have the given lengths and hold live objects, and a new reference is ours.
        let linked = c_string(options).and_then(|options| unsafe {
            let raw = api.clLinkProgram(
                self.raw(),
                ids.len() as u32,
                ids.as_ptr(),
                options.as_ptr(),
                parts.len() as u32,
                parts.as_ptr(),
                null(),
                null_mut(),
                &mut code,
            )?;
            Ok((!raw.is_null()).then(|| Handle::own(api, raw)))
        });
        match (linked.map_err(|error| (error, None))?, code) {
            (Some(linked), sys::CL_SUCCESS) => Ok(linked),
            (None, sys::CL_SUCCESS) => {
                Err((Error::from_call("clLinkProgram", sys::CL_LINK_PROGRAM_FAILURE), None))
            }
            (linked, code) => Err((Error::from_call("clLinkProgram", code), linked)),
        }
    }
}

impl Program {
    /// Builds for all the program's devices. Drivers crash on some malformed options, so users can
    /// pass their own only through `unsafe`.
    pub(crate) fn build(&self, options: &str) -> Result<()> {
        let options = c_string(options)?;
        // SAFETY: the program is alive, and no device list means all of them.
        unsafe {
            self.api().clBuildProgram(self.raw(), 0, null(), options.as_ptr(), null(), null_mut())
        }
    }

    /// Like [`build`](Self::build), without linking.
    pub(crate) fn compile(&self, options: &str) -> Result<()> {
        let (api, raw, options) = (self.api(), self.raw(), c_string(options)?);
        let options = options.as_ptr();
        // SAFETY: as in `build`, and there are no headers.
        unsafe {
            api.clCompileProgram(raw, 0, null(), options, 0, null(), null(), null(), null_mut())
        }
    }

    /// Needs OpenCL 2.2.
    pub(crate) fn set_specialization_constant(&self, id: u32, value: &[u8]) -> Result<()> {
        let (api, start) = (self.api(), value.as_ptr().cast());
        // SAFETY: the program is alive, and the value has the given size.
        unsafe { api.clSetProgramSpecializationConstant(self.raw(), id, value.len(), start) }
    }

    pub(crate) fn build_info<T: InfoValue>(&self, device: &DeviceId, name: u32) -> Result<T> {
        // SAFETY: both objects are alive, and `query` passes room for `size` bytes.
        query(|size, value, needed| unsafe {
            self.api().clGetProgramBuildInfo(self.raw(), device.raw(), name, size, value, needed)
        })
    }

    /// The binary for each of `devices`, empty where the driver has none.
    pub(crate) fn binaries(&self, devices: &[&DeviceId]) -> Result<Vec<Vec<u8>>> {
        let order: Vec<Raw> = self.info(sys::CL_PROGRAM_DEVICES)?;
        let sizes: Vec<usize> = self.info(sys::CL_PROGRAM_BINARY_SIZES)?;
        let mut binaries: Vec<_> = sizes.into_iter().map(|size| vec![0u8; size]).collect();
        let mut starts: Vec<_> = binaries
            .iter_mut()
            .map(|binary| if binary.is_empty() { null_mut() } else { binary.as_mut_ptr() })
            .collect();
        let (size, value) = (size_of_val(&*starts), starts.as_mut_ptr().cast());
        // SAFETY: each pointer is null, or has room for the size that the driver just gave.
        unsafe {
            self.api().clGetProgramInfo(
                self.raw(),
                sys::CL_PROGRAM_BINARIES,
                size,
                value,
                null_mut(),
            )?;
        }
        let in_order = devices.iter().map(|device| {
            // PoCL lists the parent in the place of its sub-devices.
            let position = order.iter().position(|raw| raw.0 == device.raw());
            let position = position.or((order.len() == 1).then_some(0));
            position.and_then(|position| binaries.get(position).cloned()).unwrap_or_default()
        });
        Ok(in_order.collect())
    }
}

fn raw_ids(devices: &[&DeviceId]) -> Vec<Ptr> {
    devices.iter().map(|device| device.raw()).collect()
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(Error::invalid_input)
}
