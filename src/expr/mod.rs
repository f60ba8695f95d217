//! Closures traced to OpenCL C.
//!
//! A closure is called once with [`Expr`] values that stand for its arguments. Each operation on
//! them appends a node to the thread's graph, which is then printed as C functions. Nothing here
//! touches a device.

mod control;
mod emit;
mod float;
mod graph;
mod integer;
mod kind;
mod operators;
mod primitive;
mod semantics;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod traced;
mod value;

pub(crate) use self::{
    control::only_if,
    emit::struct_bytes,
    graph::{CAPTURED_ARGUMENTS, Graph, Key, text_key},
    kind::Kind,
    trace::{Recording, Trace, call},
    traced::{Nothing, captured, fields, for_tuples, kinds},
};
pub use self::{
    control::{repeat, repeat_while},
    primitive::{Bits, Float, Integer, Number, Primitive, Signed},
    table::Table,
    traced::{IntoTraced, Traced},
    value::Expr,
};
