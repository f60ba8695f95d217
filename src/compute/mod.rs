//! Computing on a device with no OpenCL C and no `unsafe`.

pub(crate) mod algorithm;
pub(crate) mod ir;
pub(crate) mod trace;

pub use self::{
    algorithm::{
        Chain, Collect, Equatable, IndexedChain, IntoIter, Iter, Random, RangeIndex, SortKey,
        Strategy, Weights, philox4x32, range,
    },
    trace::{
        Bits, Expr, Float, Integer, IntoTraced, Number, Primitive, Signed, Table, Traced, repeat,
        repeat_while,
    },
};
