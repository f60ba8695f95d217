//! Computing on a device with no OpenCL C and no `unsafe`.

/// Adds methods to everything that can be read. `T` is a `Number`, unless a bound comes first.
macro_rules! for_sources {
    (T: $bound:ident; $($methods:tt)*) => {
        #[cfg(not(doctest))]
        impl<T: $bound> crate::memory::View<'_, T> { $($methods)* }
        for_sinks! { T: $bound; $($methods)* }
    };
    ($($methods:tt)*) => { for_sources! { T: Number; $($methods)* } };
}

/// The same for everything that can be written. The examples run once, for `Buffer`.
macro_rules! for_sinks {
    (T: $bound:ident; $($methods:tt)*) => {
        impl<T: $bound> crate::memory::Buffer<T> { $($methods)* }
        #[cfg(not(doctest))]
        impl<T: $bound> crate::memory::ViewMut<'_, T> { $($methods)* }
    };
    ($($methods:tt)*) => { for_sinks! { T: Number; $($methods)* } };
}

// Each group of modules uses only those above it.
pub(crate) mod ir;

pub(crate) mod trace;

mod engine;
mod number;

mod iter;

mod histogram;
mod reduce;

mod scan;

mod collect;

mod sort;

mod groups;
mod merge;
mod permute;
mod random;
mod search;

mod grid;

mod segments;

#[cfg(feature = "kernels")]
mod kernel;

#[cfg(feature = "kernels")]
pub use self::kernel::{
    Atomic, AtomicInteger, AtomicNumber, Atomics, Block, ColorPixel, Grid, Group, Item, Layout,
    Out, OutImage, Output, Parameter, PerGroup, PerRow, Position, RandomStream, Real, Row, Scalar,
    Strided, Texture, Tile, Value, private,
};
#[doc(inline)]
pub use self::{
    engine::Strategy,
    grid::{GridView, GridViewMut},
    groups::{IndexGroups, KeyGroups},
    iter::{
        Chain, Collect, DeviceScalar, Equatable, IndexedChain, IntoIter, Iter, RangeIndex, Scalars,
        range,
    },
    random::{Random, Weights, philox4x32},
    reduce::{Count, Fold, Max, Min, Product, Reduction, Sum},
    segments::{Offsets, Segments, SegmentsMut},
    sort::SortKey,
    trace::{
        Bits, Expr, ExprOf, Float, Integer, IntoTraced, Lanewise, Number, Primitive, Signed,
        Stored, Table, Traceable, Traced, VectorExpr, VectorLane, repeat, repeat_while,
    },
};
// For what `element_struct!` writes.
#[doc(hidden)]
pub use self::{ir::Kind, trace::Handle};
