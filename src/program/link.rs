//! Separate compilation.

use std::{ffi::c_void, fmt, sync::Arc};

use super::{
    Program,
    driver::{self, ProgramHandle},
    log_warnings, options,
    types::Types,
    unit::{ARGUMENT_INFO, Executable, Unit},
};
use crate::{
    context::Context,
    error::{Diagnostic, Error, Result},
};

/// Compiled source, or a library of it, that can be [linked](Program::link) into programs. Clones
/// are cheap.
///
/// ```
/// use safecl::{Context, Device, Program, ProgramObject};
///
/// let context = Context::new(&Device::best()?)?;
/// let compile = |name, text| Program::builder().source(name, text).compile(&context);
/// let twice = compile("twice.cl", "int twice(int x) { return 2 * x; }")?;
/// let main = compile("main.cl", "int twice(int); kernel void k(global int* x) { *x = twice(*x); }")?;
///
/// let library = ProgramObject::library(&context, &[&twice])?;
/// let program = Program::link(&context, &[&main, &library])?;
/// assert_eq!(program.kernel_names(), ["k"]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
pub struct ProgramObject(Arc<Object>);

assert_send_sync!(ProgramObject);

struct Object {
    handle: ProgramHandle,
    units: Vec<Arc<Unit>>,
    warnings: Vec<Diagnostic>,
    context: Context,
}

impl ProgramObject {
    pub(super) fn compile(context: &Context, unit: Unit) -> Result<Self> {
        let handle = driver::create_from_source(context, &unit.source.text)?;
        driver::compile(context, &handle, &unit.options, &unit.source.map)?;
        let warnings = unit.warnings(&driver::logs(context, &handle)?);
        log_warnings(&warnings);
        let (units, context) = (vec![Arc::new(unit)], context.clone());
        Ok(Self(Arc::new(Object { handle, units, warnings, context })))
    }

    /// Bundles objects into a library.
    pub fn library(context: &Context, objects: &[&Self]) -> Result<Self> {
        link(context, objects, "-create-library").map(|library| Self(Arc::new(library)))
    }

    /// The compiler's warnings, with their notes.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The `cl_program`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }
}

impl Program {
    /// Links objects and libraries into a program. A failure is a
    /// [`ProgramBuildFailure`](crate::ProgramBuildFailure), as for compiling.
    #[doc(alias = "clLinkProgram")]
    pub fn link(context: &Context, objects: &[&ProgramObject]) -> Result<Self> {
        let must_ask = context.device().quirks().links_need_argument_info;
        let Object { handle, units, warnings, .. } =
            link(context, objects, if must_ask { ARGUMENT_INFO } else { "" })?;
        let non_uniform = units.iter().all(|unit| options::allow_non_uniform_groups(&unit.options));
        let executable = Executable::describe(context, handle)?;
        let types = Types::of_units(&executable.signatures, units);
        Ok(Self::new(context, executable, types, warnings, non_uniform))
    }
}

fn link(context: &Context, objects: &[&ProgramObject], options: &str) -> Result<Object> {
    if objects.is_empty() {
        return Err(Error::invalid_input("linking needs at least one object"));
    }
    if let Some(index) = objects.iter().position(|object| object.0.context != *context) {
        return Err(Error::invalid_input(format_args!(
            "cannot link object {index}: it was compiled for another context"
        )));
    }
    let handles: Vec<_> = objects.iter().map(|object| &object.0.handle).collect();
    Ok(Object {
        handle: driver::link(context, &handles, options)?,
        units: objects.iter().flat_map(|object| object.0.units.clone()).collect(),
        warnings: objects.iter().flat_map(|object| object.0.warnings.clone()).collect(),
        context: context.clone(),
    })
}

impl fmt::Debug for ProgramObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProgramObject").field(&self.0.handle).finish()
    }
}
