//! Safe kernels: Rust functions that run on a device.
//!
//! The attributes turn a function into a [`syntax`] tree. At a kernel's first launch, [`lower`]
//! turns the tree into the IR, which checks, optimises and prints it. [`language`] has the types
//! that a kernel is written with, and [`launch`] ties each to what the host passes for it.
//! [`closure`] takes the closures of algorithms the same way.

mod closure;
mod language;
mod launch;
mod lower;
mod signature;
mod syntax;
mod translate;
mod value;

pub use self::{
    language::{
        Atomic, AtomicInteger, AtomicNumber, Atomics, Block, Grid, Group, Item, Layout, Out,
        OutImage, PerGroup, PerRow, Position, RandomStream, Real, Row, Scalar, Strided, Texture,
        Tile,
    },
    launch::{ColorPixel, Output, Parameter},
    value::Value,
};

/// What the attributes expand to. None of it is stable.
#[doc(hidden)]
pub mod private {
    pub use super::{
        closure::{Closures, capture, plain},
        launch::{KernelFunction, Translations, check_sizes, launch, source},
        syntax::*,
    };

    pub const fn is_built_in(name: &str) -> bool {
        super::lower::is_built_in_name(name)
    }
}
