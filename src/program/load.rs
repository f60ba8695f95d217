//! Programs that do not come from source: binaries, SPIR-V, built-in kernels and adopted handles.

#![allow(unsafe_code)]

use std::{
    collections::BTreeMap,
    ffi::{CString, c_void},
};

use super::{
    Built, Program, ProgramCache,
    cache::devices_key,
    driver::{self, ProgramHandle},
    options,
    package::Package,
    reflect::Types,
    source::{Flattened, SourceMap},
    unit::{Executable, Unit},
};
use crate::{
    context::Context,
    device::{Capabilities, Version},
    error::{Error, Requirement, Result},
    ffi::{Handle, sys},
};

pub(super) const SPIRV_MAGIC: u32 = 0x0723_0203;
pub(super) const SPIRV_HEADER_WORDS: usize = 5;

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
        let package = Package {
            binaries: binaries.iter().map(Vec::as_slice).collect(),
            signatures: self.signatures().cloned().collect(),
            logs: Vec::new(),
            non_uniform_groups: self.built.non_uniform_groups,
            types: self.built.types.all_answers(&self.context),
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
        let executable = Executable { handle, signatures, logs, from_cache: false };
        Ok(Self::new(
            context,
            Built::new(
                context,
                executable,
                Types::of_answers(types),
                Vec::new(),
                non_uniform_groups,
            ),
        ))
    }

    /// The driver's own binary for each of the context's devices; on NVIDIA, PTX.
    pub fn device_binaries(&self) -> Result<Vec<Vec<u8>>> {
        let binaries =
            driver::on_large_stack(|| driver::binaries(&self.context, &self.built.handle))?;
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
        Self::without_source(context, unsafe { driver::load_binaries(context, &binaries)? }, "")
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
        unsafe { Self::builder().build_il(context, il) }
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
        let api = context.0.handle.api();
        // SAFETY: the words are as long as `il`, the caller vouches for them, each constant has the
        // given size, and the new reference is ours.
        let handle = unsafe {
            let raw =
                api.clCreateProgramWithIL(context.as_raw(), words.as_ptr().cast(), il.len())?;
            let handle = Handle::own(api, raw);
            for (&id, value) in constants {
                api.clSetProgramSpecializationConstant(raw, id, value.len(), value.as_ptr().cast())
                    .map_err(|error| {
                        Error::invalid_input(format_args!(
                            "cannot set specialization constant {id} to a value of {} bytes: {error}",
                            value.len()
                        ))
                    })?;
            }
            handle
        };
        driver::on_large_stack(|| driver::build(context, &handle, options, &SourceMap::default()))?;
        Self::without_source(context, handle, options)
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
        let names = CString::new(names.join(";")).map_err(Error::invalid_input)?;
        let (api, devices) = (context.0.handle.api(), driver::raw_devices(context));
        // SAFETY: the devices are alive, the names end in NUL, and the new reference is ours.
        let handle = unsafe {
            let raw = api.clCreateProgramWithBuiltInKernels(
                context.as_raw(),
                devices.len() as u32,
                devices.as_ptr(),
                names.as_ptr(),
            )?;
            Handle::own(api, raw)
        };
        // The specification has such a program born built, but PoCL wants to be told.
        if !is_built(context, &handle)? {
            driver::build(context, &handle, "", &SourceMap::default())?;
        }
        Self::without_source(context, handle, "")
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
        let handle = unsafe { context.adopt(raw, sys::CL_PROGRAM_CONTEXT, "program")? };
        if !is_built(context, &handle)? {
            return Err(Error::invalid_input(
                "the `cl_program` is not built for all the context's devices",
            ));
        }
        let options: String =
            driver::build_info(&handle, context.device(), sys::CL_PROGRAM_BUILD_OPTIONS)?;
        let mut text: Vec<u8> = handle.info(sys::CL_PROGRAM_SOURCE)?;
        text.retain(|&byte| byte != 0);
        if text.is_empty() {
            return Self::without_source(context, handle, &options);
        }
        text.extend(b"\n\n");
        let source = Flattened { text, ..Flattened::default() };
        let unit = Unit { source, options, cache: ProgramCache::off(), link_with: Vec::new() };
        Ok(Self::new(
            context,
            Built::of_unit(context, Executable::describe(context, handle)?, unit),
        ))
    }

    fn without_source(context: &Context, handle: ProgramHandle, options: &str) -> Result<Self> {
        let executable = Executable::describe(context, handle)?;
        let non_uniform_groups = options::allow_non_uniform_groups(options);
        Ok(Self::new(
            context,
            Built::new(context, executable, Types::default(), Vec::new(), non_uniform_groups),
        ))
    }
}

fn is_built(context: &Context, program: &ProgramHandle) -> Result<bool> {
    for device in context.devices() {
        let status: i32 = driver::build_info(program, device, sys::CL_PROGRAM_BUILD_STATUS)?;
        let kind: u32 = driver::build_info(program, device, sys::CL_PROGRAM_BINARY_TYPE)?;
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

/// The module's words, aligned and in this machine's byte order.
fn spirv_words(il: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = il.as_chunks();
    let read = [u32::from_le_bytes, u32::from_be_bytes]
        .into_iter()
        .find(|read| {
            words.len() > SPIRV_HEADER_WORDS && rest.is_empty() && read(words[0]) == SPIRV_MAGIC
        })
        .ok_or_else(|| {
            Error::invalid_input(format_args!(
                "these {} bytes are not SPIR-V, which is whole words that start with {SPIRV_MAGIC:#010x}",
                il.len()
            ))
        })?;
    Ok(words.iter().copied().map(read).collect())
}
