//! Building OpenCL C.

#![allow(unsafe_code)]

mod signature;
mod types;

use std::{
    ffi::c_void,
    fmt,
    ptr::{null, null_mut},
    sync::Arc,
};

pub use self::signature::{AddressSpace, ImageAccess, Parameter, Signature};
#[allow(unused_imports)]
pub(crate) use self::{
    signature::KernelFacts,
    types::{ArgType, ObjectType},
};
use crate::{
    capabilities::Capabilities,
    context::Context,
    error::{DeviceLog, Error, ProgramBuildFailure, Result},
    ffi::{self, Handle, kind, sys},
    logging::report,
};

/// OpenCL C, built for all the devices of a context. Clones are cheap.
#[derive(Clone)]
#[doc(alias = "cl_program")]
pub struct Program {
    built: Arc<Built>,
    context: Context,
}

assert_send_sync!(Program);

/// A program without its context, so that the context can cache it.
pub(crate) struct Built {
    pub(crate) handle: Handle<kind::Program>,
    pub(crate) kernels: Vec<KernelFacts>,
    /// Whether the local size need not divide the global size, on a device that allows it.
    pub(crate) non_uniform_groups: bool,
}

impl Program {
    /// Builds `source` for all the context's devices.
    #[doc(alias = "clBuildProgram")]
    pub fn build(context: &Context, source: &str) -> Result<Self> {
        Self::build_with_options(context, source, "")
    }

    /// `options` go to the driver unchecked, so they must be the crate's own.
    pub(crate) fn build_with_options(
        context: &Context,
        source: &str,
        options: &str,
    ) -> Result<Self> {
        for device in context.devices() {
            device.require("building from source", Capabilities::COMPILER)?;
        }
        let api = context.0.handle.api();
        let (source, options) = (format!("{source}\n"), format!("-cl-kernel-arg-info {options}"));
        let options = format!("{}\0", options.trim());
        // SAFETY: there is one string, of the given length, and the new reference is ours.
        let handle: Handle<kind::Program> = unsafe {
            let raw = api.clCreateProgramWithSource(
                context.as_raw(),
                1,
                &source.as_ptr().cast(),
                &source.len(),
            )?;
            Handle::own(api, raw)
        };
        // SAFETY: the options end in NUL, and no device list means all of them.
        let built = unsafe {
            api.clBuildProgram(handle.raw(), 0, null(), options.as_ptr().cast(), null(), null_mut())
        };
        if let Err(Error::Call { status, .. }) = built {
            let logs = context.devices().iter().map(|device| {
                // SAFETY: both objects are alive, and `query` passes room for `size` bytes.
                let log = ffi::query(|size, value, needed| unsafe {
                    let name = sys::CL_PROGRAM_BUILD_LOG;
                    api.clGetProgramBuildInfo(
                        handle.raw(),
                        device.as_raw(),
                        name,
                        size,
                        value,
                        needed,
                    )
                });
                DeviceLog { device: device.name().to_owned(), log: log.unwrap_or_default() }
            });
            return Err(ProgramBuildFailure::with_device_logs(status, logs.collect()).into());
        }
        built?;
        let kernels = signature::read_all(&handle)?;
        report!(Info, "built a program with {} kernels", kernels.len());
        Ok(Self::from_built(
            context,
            Arc::new(Built { handle, kernels, non_uniform_groups: false }),
        ))
    }

    /// `built` must come from a program of this context.
    pub(crate) fn from_built(context: &Context, built: Arc<Built>) -> Self {
        Self { built, context: context.clone() }
    }

    pub(crate) fn built(&self) -> &Arc<Built> {
        &self.built
    }

    /// The context that the program was built for.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The names of the program's kernels, in alphabetical order.
    pub fn kernel_names(&self) -> Vec<&str> {
        self.signatures().map(Signature::name).collect()
    }

    /// The signatures of the program's kernels, in the order of their names.
    pub fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.built.kernels.iter().map(|kernel| &kernel.signature)
    }

    /// The position of a kernel in `Built::kernels`.
    pub(crate) fn find_kernel(&self, name: &str) -> Result<usize> {
        let found = self.signatures().position(|signature| signature.name() == name);
        found
            .ok_or_else(|| Error::invalid_input(format_args!("no kernel `{name}` in this program")))
    }

    /// The `cl_program`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.built.handle.raw()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("kernels", &self.kernel_names()).finish()
    }
}
