//! Building, caching and launching generated programs.
//!
//! An algorithm traces its closures to a graph, chooses a [`Shape`] from the queue's [`Plan`], and
//! joins the graph to a [`Template`] of device code. That gives a [`Module`] of kernels to launch.

mod argument;
mod bindings;
mod check;
mod device;
mod map;
mod module;
mod options;
mod plan;
mod result;
mod scratch;
mod shape;
mod strategy;
mod template;

pub use self::strategy::Strategy;
pub(crate) use self::{
    argument::{Scalar, start_of},
    bindings::{Bindings, LOAD_PARAMETERS},
    device::{ACCUMULATOR, FOLD, STREAMS, WRITE},
    map::map_indices,
    module::Module,
    plan::{MAX_WORK_ITEMS, Plan},
    scratch::Scratch,
    shape::{Shape, cpu_share, needs_regrouping, unroll_limit, words},
    strategy::Warps,
    template::{Define, Template},
};
