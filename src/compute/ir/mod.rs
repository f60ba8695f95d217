//! The intermediate representation of generated code, and its printing as OpenCL C. Nothing here
//! touches a device.

mod emit;
mod graph;
mod kind;
pub(crate) mod semantics;

pub(crate) use self::{
    emit::struct_bytes,
    graph::{CAPTURED_ARGUMENTS, Function, Graph, Key, Node, Op, text_key},
    kind::Kind,
};
