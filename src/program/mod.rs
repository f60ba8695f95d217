//! Building OpenCL C.

mod builder;
mod cache;
mod define;
mod driver;
#[cfg(test)]
mod fault_tests;
mod info;
mod link;
mod load;
mod options;
mod package;
mod parameterless;
mod recursion;
mod reflect;
mod source;
mod strict;
mod unit;

use std::{cell::Cell, ffi::c_void, fmt, path::Path, sync::Arc, time::Instant};

#[allow(unused_imports, reason = "only the compute layer keeps records")]
pub(crate) use self::cache::DriverRecord;
pub(crate) use self::reflect::{ArgType, ObjectType};
pub use self::{
    builder::ProgramBuilder,
    cache::ProgramCache,
    define::DefineValue,
    link::ProgramObject,
    options::BuildOption,
    reflect::signature::{AddressSpace, ImageAccess, Parameter, Signature},
};
use self::{
    reflect::{Types, signature},
    source::{Headers, Input},
    unit::{Executable, Unit},
};
use crate::{
    context::Context,
    error::{Diagnostic, Result, UnknownKernel},
    ffi::{Handle, kind},
    logging::report,
};

/// OpenCL C, built for all the devices of a context. Clones are cheap.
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
    built: Arc<Built>,
    context: Context,
}

assert_send_sync!(Program);

/// A program without its context, so that the context can cache it.
pub(crate) struct Built {
    pub(crate) handle: Handle<kind::Program>,
    pub(crate) signatures: Vec<Signature>,
    /// Whether the local size need not divide the global size, on a device that allows it.
    pub(crate) non_uniform_groups: bool,
    pub(crate) types: Types,
    warnings: Vec<Diagnostic>,
    logs: Vec<String>,
    from_cache: bool,
    /// The text and the options, which a driver does not know when it is given a cached binary.
    source: Vec<u8>,
    options: Option<String>,
}

impl Built {
    fn of_unit(context: &Context, executable: Executable, unit: Unit) -> Self {
        let warnings = unit.warnings(&executable.logs);
        log_warnings(&warnings);
        let non_uniform_groups = options::allow_non_uniform_groups(&unit.options);
        let (source, options) = (unit.source.text.clone(), Some(unit.options.clone()));
        let types = Types::of_units(&executable.signatures, [unit]);
        Self {
            source,
            options,
            ..Self::new(context, executable, types, warnings, non_uniform_groups)
        }
    }

    fn new(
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
            signatures,
            non_uniform_groups,
            types,
            warnings,
            logs,
            from_cache,
            source,
            options,
        }
    }
}

impl Program {
    /// Builds `source` for all the context's devices. Diagnostics call it `<source>`.
    #[doc(alias = "clBuildProgram")]
    pub fn build(context: &Context, source: &str) -> Result<Self> {
        Self::build_with_options(context, source, "")
    }

    /// Builds a file, whose folder is searched for its headers.
    pub fn from_file(context: &Context, path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().file(path).build(context)
    }

    /// Starts a program of several sources, or with headers, defines or options.
    pub fn builder() -> ProgramBuilder {
        ProgramBuilder::default()
    }

    /// `options` go to the driver unchecked, so they must be the crate's own.
    pub(crate) fn build_with_options(
        context: &Context,
        source: &str,
        options: &str,
    ) -> Result<Self> {
        let inputs = [Input::text("<source>", source.as_bytes())];
        let (headers, cache) = (Headers::default(), ProgramCache::default());
        Self::from_unit(context, Unit::assemble(context, &inputs, &headers, options, &cache)?)
    }

    fn from_unit(context: &Context, unit: Unit) -> Result<Self> {
        let is_own = Cell::new(false);
        let build = || {
            is_own.set(true);
            let start = Instant::now();
            let executable = unit.build(context)?;
            report!(Debug, "the build took {:?}", start.elapsed());
            Ok(Built::of_unit(context, executable, unit.clone()))
        };
        static BUILDS: cache::SharedBuilds<Built> = cache::SharedBuilds::new();
        let program = Self::from_built(context, unit.share(&BUILDS, context, build)?);
        // Each program has its own `global` variables.
        if !is_own.get() && program.has_global_variables()? {
            return Ok(Self::from_built(context, Arc::new(build()?)));
        }
        Ok(program)
    }

    fn new(context: &Context, built: Built) -> Self {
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

    /// The compiler's warnings with their notes, and none of the driver's chatter.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.built.warnings
    }

    /// Whether the program came from the [disk cache](ProgramCache).
    pub fn is_from_cache(&self) -> bool {
        self.built.from_cache
    }

    /// The `cl_program`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.built.handle.raw()
    }
}

fn log_warnings(warnings: &[Diagnostic]) {
    for warning in warnings {
        report!(Warning, "{warning}");
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("kernels", &self.kernel_names()).finish()
    }
}
