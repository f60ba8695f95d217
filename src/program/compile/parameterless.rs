//! Works around NVIDIA's compiler, which writes invalid PTX for a kernel without parameters when it
//! is asked to describe parameters.
//!
//! Such a program is built without the descriptions. They are read from a probe program, in which a
//! macro gives each of those kernels a parameter.

use super::{
    executable::Executable,
    unit::{ARGUMENT_INFO, Unit},
};
use crate::{
    context::Context,
    error::{Error, Result, Status},
    logging::report,
    program::signature::Signature,
};

/// Whether `error` may have this cause. A failed link has no log to tell by.
pub(super) fn may_explain(context: &Context, error: &Error) -> bool {
    let Error::ProgramBuildFailure(failure) = error else { return false };
    context.device().bugs().cannot_describe_no_parameters
        && (failure.build_log().contains("Parsing error near '}'")
            || failure.status() == Status::LINK_PROGRAM_FAILURE)
}

pub(super) fn undescribed(unit: &Unit) -> Unit {
    report!(Debug, "trying without {ARGUMENT_INFO}, as a kernel may have no parameters");
    Unit { options: unit.options.replace(ARGUMENT_INFO, "").trim().to_owned(), ..unit.clone() }
}

/// Makes an executable of `units` with `make`, after the `first` try to do so.
pub(super) fn complete(
    context: &Context,
    first: Result<Executable>,
    units: &[&Unit],
    make: impl Fn(&[Unit]) -> Result<Executable>,
) -> Result<Executable> {
    let mut executable = match first {
        Err(error) if may_explain(context, &error) => {
            make(&units.iter().copied().map(undescribed).collect::<Vec<_>>())?
        }
        other => other?,
    };
    let signatures = &mut executable.signatures;
    let bare = signatures.iter().filter(|kernel| kernel.parameter_count() == 0);
    let macros: String = bare
        .map(|kernel| format!("#define {0}(nothing) {0}(int safecl_unused)\n", kernel.name()))
        .collect();
    if macros.is_empty() || signatures.iter().all(|kernel| kernel.parameters().is_some()) {
        return Ok(executable);
    }

    let probes = units.iter().map(|&unit| {
        let mut probe = unit.clone();
        probe.source.text.splice(..0, macros.bytes());
        probe
    });
    match make(&probes.collect::<Vec<_>>()) {
        Ok(probe) => adopt_descriptions(signatures, probe.signatures),
        Err(error) => {
            report!(Warning, "the driver cannot describe this program's kernels: {error}")
        }
    }
    Ok(executable)
}

/// Both lists are in the order of their names.
fn adopt_descriptions(signatures: &mut [Signature], described: Vec<Signature>) {
    for (own, probe) in signatures.iter_mut().zip(described) {
        if (own.name(), own.parameter_count()) == (probe.name(), probe.parameter_count()) {
            *own = probe;
        }
    }
}
