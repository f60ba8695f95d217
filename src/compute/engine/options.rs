//! The compiler's options for generated programs.

use crate::{context::Context, device::FloatConfig, error::Result};

/// `traced` tells whether the program has traced functions, or only a template.
pub(super) fn build_options(context: &Context, traced: bool) -> Result<String> {
    let (mut options, bugs) = (String::new(), context.device().bugs());
    if context.device().is_simulator() && traced {
        // Oclgrind lacks intrinsics that its own compiler emits, as when it inlines a function
        // that returns a struct.
        options += " -cl-opt-disable -DINLINE=static -DFINDS_RACES";
    }
    if bugs.crashes_vectorising_fmod {
        options += " -DHIDE_FMOD";
    }
    if context.device().tuning().maths_stops_vectoriser {
        options += " -DOWN_MATHS";
    }
    if bugs.loses_constant_nan {
        options += " -DGUARD_NAN";
    }
    if bugs.repeats_loads {
        options += " -DREPEATS_LOADS";
    }
    if bugs.vectorises_dependent_updates {
        options += " -DVECTORISES_DEPENDENT_UPDATES";
    }
    #[cfg(feature = "kernels")]
    if bugs.speculates_private_loads {
        options += " -DSPECULATES_PRIVATE_LOADS";
    }
    let mut rounds_correctly = true;
    for device in context.devices() {
        let config = device.single_fp_config()?;
        rounds_correctly &= config.contains(FloatConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT);
    }
    if rounds_correctly {
        options += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    Ok(options)
}
