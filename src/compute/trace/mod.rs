//! Closures traced to OpenCL C.
//!
//! A closure is called once with [`Expr`] values that stand for its arguments. Each operation on
//! them appends a node to the thread's graph, which is then printed as C functions. Nothing here
//! touches a device.

#[cfg(feature = "kernels")]
mod arguments;
mod control;
mod element;
mod field_bits;
mod float;
mod integer;
mod layout;
mod leaves;
#[cfg(feature = "kernels")]
mod methods;
mod operators;
mod primitive;
mod recorder;
mod table;
#[cfg(test)]
mod tests;
mod traced;
mod value;
mod vector;

#[cfg(feature = "kernels")]
pub(crate) use self::{
    arguments::Arguments,
    methods::{Fragment, NUMBER_METHODS},
    vector::with_number_vectors,
};
pub(crate) use self::{
    control::only_if,
    field_bits::{field_bits, from_field_bits},
    layout::{Layout, unpack_fields},
    leaves::{beats, equal, zeroed},
    recorder::{Recording, Trace, call},
    traced::{Nothing, captured, fields, for_tuples, kinds},
};
pub use self::{
    control::{repeat, repeat_while},
    element::{ExprOf, Lanewise, Stored, Traceable},
    primitive::{Bits, Float, Integer, Number, Primitive, Signed},
    recorder::Handle,
    table::Table,
    traced::{IntoTraced, Traced},
    value::Expr,
    vector::{VectorExpr, VectorLane},
};
