//! A built program.

use std::{
    cell::Cell,
    ffi::c_void,
    fmt,
    hash::{Hash, Hasher},
    path::PathBuf,
    sync::Arc,
    time::Instant,
};

use super::{
    cache::SharedBuilds,
    compile::{Executable, Unit, options},
    diagnostics,
    reflect::Types,
    signature::{self, Signature},
};
use crate::{
    context::Context,
    device::Version,
    error::{Diagnostic, Result, UnknownKernel},
    ffi::{Handle, kind, sys},
    logging::report,
};

/// OpenCL C, built for all the devices of a context. Clones are cheap.
///
/// Asking for the same program again in one context gives an equal `Program` and
/// [builds nothing](crate::manual::programs#building-once), unless one of its files has changed.
///
/// ```
/// use safecl::{Context, Device, Program};
///
/// let context = Context::new(&Device::best()?)?;
/// let program = Program::build(&context, "kernel void clear(global int* x) { *x = 0; }")?;
/// assert_eq!(program.kernel_names(), ["clear"]);
///
/// let error = program.kernel("claer").unwrap_err();
/// assert_eq!(error.to_string(), "no kernel `claer` in this program; did you mean `clear`?");
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "cl_program")]
pub struct Program {
    pub(super) built: Arc<Built>,
    pub(super) context: Context,
}

assert_send_sync!(Program);

/// A program without its context, so that it can be shared without keeping that alive.
pub(crate) struct Built {
    pub(crate) handle: Handle<kind::Program>,
    pub(crate) number: u64,
    pub(crate) signatures: Vec<Signature>,
    /// Whether the local size need not divide the global size, on a device that allows it.
    pub(crate) non_uniform_groups: bool,
    pub(crate) types: Types,
    warnings: Vec<Diagnostic>,
    pub(super) logs: Vec<String>,
    from_cache: bool,
    /// The text and the options, which a driver does not know when it is given a cached binary.
    pub(super) source: Vec<u8>,
    pub(super) options: Option<String>,
    pub(super) files: Vec<PathBuf>,
}

impl Built {
    /// Whether its kernels could keep state in `global` variables, which came with OpenCL C 2.0.
    fn may_have_state(&self, context: &Context, options: &str) -> Result<bool> {
        let is_asked_for = options::ask_for_opencl_c_2(options);
        for device in context.devices() {
            if !is_asked_for && !device.bugs().defaults_to_opencl_c_3 {
                continue;
            }
            let counts =
                device.version() >= Version::V2_0 && device.max_global_variable_size()? > 0;
            let name = sys::CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;
            // A compiler may take them even if its device does not count them.
            if !counts || self.handle.build_info::<usize>(device.id(), name)? > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn of_unit(context: &Context, executable: Executable, unit: Unit) -> Self {
        let warnings = diagnostics::report_warnings(&executable.logs, &unit.source.map);
        let non_uniform_groups = options::allow_non_uniform_groups(&unit.options);
        let (source, options) = (unit.source.text.clone(), Some(unit.options.clone()));
        let files = unit.source.files.clone();
        let types = Types::of_units(&executable.signatures, [unit]);
        Self {
            files,
            source,
            options,
            ..Self::new(context, executable, types, warnings, non_uniform_groups)
        }
    }

    pub(super) fn new(
        context: &Context,
        executable: Executable,
        types: Types,
        warnings: Vec<Diagnostic>,
        non_uniform_groups: bool,
    ) -> Self {
        let Executable { handle, mut signatures, logs, from_cache } = executable;
        signature::restore_names(context, &mut signatures);
        let names: Vec<_> = signatures.iter().map(Signature::name).collect();
        let origin = if from_cache { " from the cache" } else { "" };
        report!(Info, "built a program{origin} with the kernels {names:?}");
        let (source, options) = (Vec::new(), None);
        Self {
            handle,
            number: crate::runtime::next_build_number(),
            signatures,
            non_uniform_groups,
            types,
            warnings,
            logs,
            from_cache,
            source,
            options,
            files: Vec::new(),
        }
    }
}

impl Program {
    /// Builds `source` for all the context's devices. Diagnostics call it `<source>`.
    #[doc(alias = "clBuildProgram")]
    pub fn build(context: &Context, source: &str) -> Result<Self> {
        Self::from_unit(context, Unit::of_text(context, source, "")?, true)
    }

    /// For the crate's own source and options, which go to the driver unchecked.
    #[cfg(feature = "algorithms")]
    pub(crate) fn build_with_options(
        context: &Context,
        source: &str,
        options: &str,
    ) -> Result<Self> {
        Self::from_unit(context, Unit::of_text(context, source, options)?, false)
    }

    /// A user's program is first checked for what would crash the driver, and its context keeps it.
    /// The crate's own have a cache of their own.
    pub(super) fn from_unit(context: &Context, unit: Unit, is_users: bool) -> Result<Self> {
        let is_own = Cell::new(false);
        let build = || {
            is_own.set(true);
            let start = Instant::now();
            if is_users {
                Unit::check(context, &[&unit])?;
            }
            let executable = unit.build(context)?;
            report!(Debug, "the build took {:?}", start.elapsed());
            Ok(Built::of_unit(context, executable, unit.clone()))
        };
        static BUILDS: SharedBuilds<Built> = SharedBuilds::new();
        let mut built = unit.share(&BUILDS, context, build)?;
        if is_users {
            if !built.may_have_state(context, &unit.options)? {
                unit.keep(context, &built);
            } else if !is_own.get() {
                // Each program has its own `global` variables.
                built = Arc::new(build()?);
            }
        }
        Ok(Self::from_built(context, built))
    }

    /// A program that did not come from one source.
    pub(super) fn new(
        context: &Context,
        executable: Executable,
        types: Types,
        warnings: Vec<Diagnostic>,
        non_uniform_groups: bool,
    ) -> Self {
        let built = Built::new(context, executable, types, warnings, non_uniform_groups);
        Self::from_built(context, Arc::new(built))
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
        self.built.signatures.iter()
    }

    /// The position of a kernel in `Built::signatures`.
    pub(crate) fn find_kernel(&self, name: &str) -> Result<usize> {
        let found =
            self.signatures().position(|kernel| kernel.name() == name || kernel.symbol == name);
        found.ok_or_else(|| {
            let kernels = self.kernel_names().into_iter().map(str::to_owned).collect();
            UnknownKernel { name: name.to_owned(), kernels }.into()
        })
    }

    /// The compiler's warnings with their notes, and none of the driver's progress messages.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.built.warnings
    }

    /// The files on disk that the build may have read, as canonical paths in order. Watch them to
    /// [reload](crate::manual::programs#reloading) the program.
    ///
    /// A header under a condition is listed even if the compiler skipped it. One that was left to the
    /// driver to find is not.
    pub fn files(&self) -> &[PathBuf] {
        &self.built.files
    }

    /// Whether the program came from the [disk cache](super::ProgramCache).
    pub fn is_from_cache(&self) -> bool {
        self.built.from_cache
    }

    /// The number that its launches have in [profiles](crate::queue::CommandRecord::build). Later
    /// builds have higher numbers.
    pub fn build_number(&self) -> u64 {
        self.built.number
    }

    /// The `cl_program`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.built.handle.raw()
    }
}

impl PartialEq for Program {
    /// Whether both are the same build.
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_raw().hash(state);
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("kernels", &self.kernel_names()).finish()
    }
}
