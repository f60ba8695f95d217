//! Turns warnings into errors on NVIDIA. Once its compiler has seen `-Werror`, it fails every
//! program of the process that has a warning, so it is never shown that option. Oclgrind ignores it.

use std::hash::{BuildHasher, RandomState};

use super::{driver::ProgramHandle, options::BuildOption, unit::Unit};
use crate::{
    context::Context,
    error::{Result, Status},
    program::diagnostics,
};

const FLAG: &str = BuildOption::WarningsAsErrors.flag();

pub(in crate::program) fn without_werror(options: &str) -> String {
    options.split(' ').filter(|&word| word != FLAG).collect::<Vec<_>>().join(" ")
}

fn is_emulated(context: &Context, unit: &Unit) -> bool {
    context.device().bugs().unreliable_werror && unit.options.split(' ').any(|word| word == FLAG)
}

pub(super) fn driver_options(context: &Context, unit: &Unit) -> String {
    let options = match (is_emulated(context, unit), unit.hidden_input()) {
        (true, _) => without_werror(&unit.options),
        (false, Some(_)) => unit.options.clone(),
        (false, None) => return unit.options.clone(),
    };
    // A driver's own cache may forget warnings, and overlook a changed file that the driver reads
    // itself. So it must not recognise the build.
    let fresh = RandomState::new().hash_one(());
    format!("{options} -DSAFECL_BUILD={fresh}").trim_start().to_owned()
}

/// Fails if `program`, built with [`driver_options`], has warnings that `unit` does not allow.
pub(super) fn enforce(context: &Context, unit: &Unit, program: &ProgramHandle) -> Result<()> {
    if !is_emulated(context, unit) {
        return Ok(());
    }
    let (logs, map) = (diagnostics::logs(context, program)?, &unit.source.map);
    if diagnostics::warnings(&logs, map).is_empty() {
        return Ok(());
    }
    let logs = logs.iter().map(|log| log.replace("warning: ", "error: "));
    Err(diagnostics::failure(context, Status::BUILD_PROGRAM_FAILURE, logs, map))
}
