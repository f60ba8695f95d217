//! Separate compilation.

use std::{
    collections::{BTreeSet, HashSet},
    ffi::c_void,
    fmt,
    sync::Arc,
};

use super::{
    built::{Built, Program},
    compile::{
        Executable, Part, Unit,
        driver::{self, ProgramHandle},
        options,
    },
    diagnostics,
    reflect::Types,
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
/// let twice = compile("twice.cl", "uint twice(uint x) { return 2 * x; }")?;
/// let main = compile("main.cl", "uint twice(uint); kernel void k(global uint* x) { *x = twice(*x); }")?;
///
/// let library = ProgramObject::library(&context, &[&twice])?;
/// let program = Program::link(&context, &[&main, &library])?;
/// assert_eq!(program.kernel_names(), ["k"]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
pub struct ProgramObject(Arc<Object>);

assert_send_sync!(ProgramObject);

impl PartialEq for ProgramObject {
    /// Whether one is a clone of the other.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for ProgramObject {}

impl std::hash::Hash for ProgramObject {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

struct Object {
    handle: Arc<ProgramHandle>,
    /// The compiled sources that it consists of.
    parts: Vec<Arc<Part>>,
    warnings: Vec<Diagnostic>,
    context: Context,
}

impl ProgramObject {
    pub(super) fn compile(context: &Context, unit: Unit) -> Result<Self> {
        let part = unit.into_part(context)?;
        let logs = diagnostics::logs(context, &part.handle)?;
        let warnings = diagnostics::report_warnings(&logs, &part.unit.source.map);
        let (handle, parts) = (part.handle.clone(), vec![part]);
        Ok(Self(Arc::new(Object { handle, parts, warnings, context: context.clone() })))
    }

    /// Bundles objects into a library.
    pub fn library(context: &Context, objects: &[&Self]) -> Result<Self> {
        let (parts, warnings) = gather(context, objects)?;
        let handles: Vec<_> = parts.iter().map(|part| &*part.handle).collect();
        let handle = driver::link(context, &handles, "-create-library")?.into();
        Ok(Self(Arc::new(Object { handle, parts, warnings, context: context.clone() })))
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
        let (parts, warnings) = gather(context, objects)?;
        let executable = Executable::link(context, &parts)?;
        let units = parts.iter().map(|part| {
            let others = parts.iter().filter(|other| !Arc::ptr_eq(other, part));
            Unit { link_with: others.cloned().collect(), ..part.unit.clone() }
        });
        let types = Types::of_units(&executable.signatures, units);
        let non_uniform =
            parts.iter().all(|part| options::allow_non_uniform_groups(&part.unit.options));
        let mut built = Built::new(context, executable, types, warnings, non_uniform);
        let files: BTreeSet<_> = parts.iter().flat_map(|part| &part.unit.source.files).collect();
        built.files = files.into_iter().cloned().collect();
        Ok(Self::from_built(context, Arc::new(built)))
    }
}

/// The objects' parts, each once and checked, and their warnings. Libraries are linked through
/// their parts, so two may share one.
fn gather(
    context: &Context,
    objects: &[&ProgramObject],
) -> Result<(Vec<Arc<Part>>, Vec<Diagnostic>)> {
    if objects.is_empty() {
        return Err(Error::invalid_input("linking needs at least one object"));
    }
    if let Some(index) = objects.iter().position(|object| object.0.context != *context) {
        return Err(Error::invalid_input(format_args!(
            "cannot link object {index}: it was compiled for another context"
        )));
    }
    let mut seen = HashSet::new();
    let parts = objects.iter().flat_map(|object| &object.0.parts);
    let parts: Vec<_> = parts.filter(|part| seen.insert(Arc::as_ptr(part))).cloned().collect();
    Unit::check(context, &parts.iter().map(|part| &part.unit).collect::<Vec<_>>())?;
    Ok((parts, objects.iter().flat_map(|object| object.0.warnings.clone()).collect()))
}

impl fmt::Debug for ProgramObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProgramObject").field(&self.0.handle).finish()
    }
}
