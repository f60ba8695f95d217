//! Programs that do not come from source: binaries, SPIR-V, built-in kernels and adopted handles.

#![allow(unsafe_code)]

use std::{collections::BTreeMap, ffi::c_void};

use super::{
    built::{Built, Program},
    cache::{Package, ProgramCache, devices_key},
    compile::{
        Executable, Unit,
        driver::{self, ProgramHandle},
        options, spirv_words,
    },
    reflect::{Answer, Types},
    signature,
    source::Flattened,
};
use crate::{
    context::Context,
    device::{Capabilities, Version},
    error::{Error, Requirement, Result},
    ffi::sys,
};

impl Program {
    /// The built program as bytes for [`from_binary`](Self::from_binary): the devices' binaries,
    /// the kernels' signatures and types, and a checksum. The source is not among them.
    ///
    /// ```
    /// use safecl::{Context, Device, Program};
    ///
    /// let context = Context::new(&Device::best()?)?;
    /// let bytes = Program::build(&context, "kernel void k(global int* x) {}")?.to_binary()?;
    /// // SAFETY: the bytes are from `to_binary`.
    /// let loaded = unsafe { Program::from_binary(&context, &bytes)? };
    /// assert_eq!(loaded.kernel_names(), ["k"]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn to_binary(&self) -> Result<Vec<u8>> {
        let binaries = self.device_binaries()?;
        let answers = self.built.types.all_answers(&self.context).into_iter();
        let package = Package {
            binaries: binaries.iter().map(Vec::as_slice).collect(),
            signatures: self.signatures().cloned().collect(),
            logs: Vec::new(),
            non_uniform_groups: self.built.non_uniform_groups,
            types: answers
                .map(|(question, answer)| (question, answer.map(Answer::to_numbers)))
                .collect(),
        };
        Ok(package.encode(devices_key(&self.context)?))
    }

    /// Loads what [`to_binary`](Self::to_binary) saved. Bytes that are truncated, damaged, or from
    /// another device or driver version are refused before the driver sees them.
    ///
    /// # Safety
    ///
    /// The bytes must not be forged. The checksum finds accidents only, and drivers crash on a bad
    /// binary or run it inside this process.
    pub unsafe fn from_binary(context: &Context, bytes: &[u8]) -> Result<Self> {
        let Package { binaries, signatures, logs, non_uniform_groups, types } =
            Package::decode(bytes, devices_key(context)?)?;
        // SAFETY: the key and the checksum match, and the caller vouches that they are honest.
        let handle = unsafe { driver::load_binaries(context, &binaries)? };
        let answers = types
            .into_iter()
            .map(|(question, numbers)| (question, numbers.map(Answer::from_numbers)));
        let types = Types::of_answers(answers.collect());
        let executable = Executable { handle, signatures, logs, from_cache: false };
        Ok(Self::new(context, executable, types, Vec::new(), non_uniform_groups))
    }

    /// The driver's own binary for each of the context's devices; on NVIDIA, PTX.
    pub fn device_binaries(&self) -> Result<Vec<Vec<u8>>> {
        let binaries = driver::binaries(&self.context, &self.built.handle)?;
        match binaries.iter().position(Vec::is_empty) {
            None => Ok(binaries),
            Some(index) => Err(self.context.devices()[index].unsupported(
                "saving this program",
                Requirement::Feature("a driver that gives a binary for it".into()),
            )),
        }
    }

    /// Loads the driver's own binary for each of the context's devices. Drivers may not describe
    /// the parameters of such a program; [`from_binary`](Self::from_binary) keeps them.
    ///
    /// # Safety
    ///
    /// Each binary must be whole and valid for its device: drivers crash on any other.
    #[doc(alias = "clCreateProgramWithBinary")]
    pub unsafe fn from_device_binaries(
        context: &Context,
        binaries: &[impl AsRef<[u8]>],
    ) -> Result<Self> {
        let binaries: Vec<_> = binaries.iter().map(AsRef::as_ref).collect();
        // SAFETY: the caller vouches for the binaries.
        let handle = unsafe { driver::load_binaries(context, &binaries)? };
        Ok(Self::without_source(context, Executable::describe(context, handle)?, ""))
    }

    /// Builds a SPIR-V module. [`ProgramBuilder::build_il`](crate::ProgramBuilder::build_il) takes
    /// options and specialization constants too.
    ///
    /// # Safety
    ///
    /// `il` must be a valid module for OpenCL. Only its header is checked, and drivers crash on
    /// bad ones.
    #[doc(alias = "clCreateProgramWithIL")]
    pub unsafe fn from_il(context: &Context, il: &[u8]) -> Result<Self> {
        // SAFETY: the caller vouches for the module.
        unsafe { Self::from_specialized_il(context, il, &BTreeMap::new(), "") }
    }

    /// # Safety
    ///
    /// The contract of [`from_il`](Self::from_il).
    pub(super) unsafe fn from_specialized_il(
        context: &Context,
        il: &[u8],
        constants: &BTreeMap<u32, Vec<u8>>,
        options: &str,
    ) -> Result<Self> {
        context.require("building SPIR-V", Capabilities::IL)?;
        for device in context.devices().iter().filter(|_| !constants.is_empty()) {
            device.require_version("setting a specialization constant", Version::V2_2)?;
        }
        let words = spirv_words(il)?;
        // SAFETY: the caller vouches for the module.
        let handle = unsafe { context.0.handle.program_from_il(&words)? };
        for (&id, value) in constants {
            handle.set_specialization_constant(id, value).map_err(|error| {
                Error::invalid_input(format_args!(
                    "cannot set specialization constant {id} to a value of {} bytes: {error}",
                    value.len()
                ))
            })?;
        }
        driver::build(context, &handle, options)?;
        let mut executable = Executable::describe(context, handle)?;
        signature::forget_signs(&mut executable.signatures);
        Ok(Self::without_source(context, executable, options))
    }

    /// A program of some of the [kernels that are built into](crate::Device::built_in_kernels) all
    /// the context's devices.
    #[doc(alias = "clCreateProgramWithBuiltInKernels")]
    pub fn from_built_in_kernels(context: &Context, names: &[&str]) -> Result<Self> {
        if names.is_empty() {
            return Err(Error::invalid_input("name at least one built-in kernel"));
        }
        for device in context.devices() {
            let offered = device.built_in_kernels()?;
            if let Some(name) = names.iter().find(|&name| !offered.iter().any(|has| has == name)) {
                let missing = format!("the built-in kernel `{name}`, but has {offered:?}");
                return Err(device.unsupported("this program", Requirement::Feature(missing)));
            }
        }
        let handle =
            context.0.handle.program_from_built_in_kernels(&driver::device_ids(context), names)?;
        // The specification says that such a program needs no build, but on PoCL it does.
        if !is_built(context, &handle)? {
            driver::build(context, &handle, "")?;
        }
        Ok(Self::without_source(context, Executable::describe(context, handle)?, ""))
    }

    /// Adopts a `cl_program` that is built for all the context's devices, and takes a reference of
    /// its own. Arguments are checked if it was built with `-cl-kernel-arg-info`.
    ///
    /// # Safety
    ///
    /// `raw` must be a live program of the OpenCL library that this crate loaded. It must not be
    /// built again, and the headers that it includes must not have changed.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches that the program is alive.
        let handle = unsafe { context.0.handle.adopt(raw, sys::CL_PROGRAM_CONTEXT, "program")? };
        if !is_built(context, &handle)? {
            return Err(Error::invalid_input(
                "the `cl_program` is not built for all the context's devices",
            ));
        }
        let options: String =
            handle.build_info(context.device().id(), sys::CL_PROGRAM_BUILD_OPTIONS)?;
        let mut text: Vec<u8> = handle.info(sys::CL_PROGRAM_SOURCE)?;
        text.retain(|&byte| byte != 0);
        let executable = Executable::describe(context, handle)?;
        if text.is_empty() {
            return Ok(Self::without_source(context, executable, &options));
        }
        text.extend(b"\n\n");
        let source = Flattened { text, ..Flattened::default() };
        let unit = Unit { source, options, cache: ProgramCache::off(), link_with: Vec::new() };
        let built = Built::of_unit(context, executable, unit);
        Ok(Self::from_built(context, built.into()))
    }

    fn without_source(context: &Context, executable: Executable, options: &str) -> Self {
        let non_uniform_groups = options::allow_non_uniform_groups(options);
        Self::new(context, executable, Types::default(), Vec::new(), non_uniform_groups)
    }
}

fn is_built(context: &Context, program: &ProgramHandle) -> Result<bool> {
    for device in context.devices() {
        let status: i32 = program.build_info(device.id(), sys::CL_PROGRAM_BUILD_STATUS)?;
        let kind: u32 = program.build_info(device.id(), sys::CL_PROGRAM_BINARY_TYPE)?;
        let is_part = matches!(
            kind,
            sys::CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT | sys::CL_PROGRAM_BINARY_TYPE_LIBRARY
        );
        if status != sys::CL_BUILD_SUCCESS || is_part {
            return Ok(false);
        }
    }
    Ok(true)
}
