//! Computing on a device with no OpenCL C and no `unsafe`.

/// Adds methods to everything that can be read.
macro_rules! for_sources {
    ($($methods:tt)*) => {
        #[cfg(not(doctest))]
        impl<T: Number> crate::memory::View<'_, T> { $($methods)* }
        for_sinks! { $($methods)* }
    };
}

/// Adds methods to everything that can be written. Their examples run once, for `Buffer`.
macro_rules! for_sinks {
    ($($methods:tt)*) => {
        impl<T: Number> crate::memory::Buffer<T> { $($methods)* }
        #[cfg(not(doctest))]
        impl<T: Number> crate::memory::ViewMut<'_, T> { $($methods)* }
    };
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
        Bits, Expr, Float, Integer, IntoTraced, Number, Primitive, Signed, Table, Traced, repeat,
        repeat_while,
    },
};
