//! Has the driver compile and link, through the caches and around its compiler's faults.

mod build;
mod checks;
pub(super) mod driver;
mod executable;
pub(super) mod options;
mod parameterless;
mod unit;
mod werror;

pub(super) use self::{
    checks::spirv_words,
    executable::Executable,
    unit::{Part, Unit},
    werror::without_werror,
};
