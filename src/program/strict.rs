//! Turns warnings into errors on NVIDIA. Once its compiler has seen `-Werror`, it fails every
//! program of the process that has a warning, so it is never shown that option. Oclgrind ignores it.

use std::hash::{BuildHasher, RandomState};

use super::{
    BuildOption,
    driver::{self, ProgramHandle},
    unit::Unit,
};
use crate::{
    context::Context,
    error::{DeviceLog, ProgramBuildFailure, Result, Status},
};

const FLAG: &str = BuildOption::WarningsAsErrors.flag();

/// `options` without the one that makes warnings errors.
pub(super) fn relaxed(options: &str) -> String {
    options.split(' ').filter(|&word| word != FLAG).collect::<Vec<_>>().join(" ")
}

fn is_left_to_us(context: &Context, unit: &Unit) -> bool {
    context.device().quirks().unreliable_werror && unit.options.split(' ').any(|word| word == FLAG)
}

pub(super) fn driver_options(context: &Context, unit: &Unit) -> String {
    let options = match (is_left_to_us(context, unit), unit.hidden_input()) {
        (true, _) => relaxed(&unit.options),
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
    if !is_left_to_us(context, unit) {
        return Ok(());
    }
    let logs = driver::logs(context, program)?;
    if unit.warnings(&logs).is_empty() {
        return Ok(());
    }
    let logs = context.devices().iter().zip(logs).map(|(device, log)| DeviceLog {
        device: device.name().to_owned(),
        log: log.replace("warning: ", "error: "),
    });
    let locate = unit.source.map.locator();
    Err(ProgramBuildFailure::located(Status::BUILD_PROGRAM_FAILURE, logs.collect(), locate).into())
}
