//! The intermediate representation of generated code, and its printing as OpenCL C. Nothing here
//! touches a device.
//!
//! The closures of algorithms become a [`Graph`] of functions, and a safe kernel becomes a
//! [`Kernel`]. Both are lists of the same [`Node`]s, with the same meaning and the same printer.

#![cfg_attr(not(feature = "kernels"), allow(dead_code, reason = "closures need only a part"))]

#[cfg(feature = "kernels")]
mod closure;
mod evaluate;
mod graph;
#[cfg(feature = "kernels")]
mod kernel;
mod kind;
mod literals;
mod node;
mod print;
mod reciprocal;
pub(crate) mod semantics;
#[cfg(feature = "kernels")]
mod types;

pub use self::kind::Kind;
#[cfg(feature = "kernels")]
pub(crate) use self::{
    closure::{Closure, Input},
    graph::Callee,
    kernel::{AtomicOp, Formula, Kernel, Memory, Sharing, Storage, Variance, reciprocal_word},
    node::LoopKind,
    print::{KernelStyle, WORDS_IN_AN_ARGUMENT},
    types::Type,
};
pub(crate) use self::{
    evaluate::evaluate,
    graph::{CAPTURED_ARGUMENTS, Function, Graph, Key, text_key},
    node::{Id, Node, Op},
    print::struct_bytes,
    reciprocal::{DIVIDE, reciprocal, reciprocal_kind},
};
