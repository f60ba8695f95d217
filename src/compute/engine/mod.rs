//! Building, caching and launching generated programs.
//!
//! An algorithm traces its closures to a graph, chooses a [`Shape`] from the queue's [`Plan`], and
//! joins the graph to a [`Template`] of device code. That gives a [`Module`] of kernels to launch.
//!
//! Each call traces its closures again, and uses their graph as the key of the context's cache.
//! Source is generated only on a miss, after the driver has passed the [`check`].
//!
//! The device code that templates share is in `device/`, where `warp.cl` holds all that differs
//! between GPUs. On a CPU, a work-item loops over a chunk of items in a form that the driver's
//! compiler vectorises.

mod argument;
mod bindings;
mod build;
mod check;
mod device;
mod guess;
mod map;
mod maths;
mod module;
mod options;
mod plan;
mod result;
mod scratch;
mod shape;
mod template;

#[cfg(feature = "kernels")]
pub(crate) use self::build::{ProgramInfo, build_cached};
pub(crate) use self::{
    argument::{Scalar, start_of},
    bindings::{Bindings, LOAD_PARAMETERS},
    device::{ACCUMULATOR, FOLD, STREAMS, WRITE},
    map::map_indices,
    module::Module,
    plan::MAX_WORK_ITEMS,
    scratch::Scratch,
    shape::{Shape, cpu_share, needs_regrouping, unroll_limit, words},
    template::{Define, Template},
};
pub use crate::device::Strategy;
pub(crate) use crate::device::{Plan, Warps};
