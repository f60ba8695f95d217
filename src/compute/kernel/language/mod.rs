//! The types that kernels are written with.
//!
//! Most have no values on the host. They exist so that rustc can check a kernel, and the lowering
//! gives each method its meaning.

mod atomic;
mod grid;
mod group;
mod image;
mod item;
mod number;
mod output;
mod random;
mod vector;

use std::{convert::Infallible, fmt, marker::PhantomData};

pub use self::{
    atomic::{Atomic, AtomicInteger, AtomicNumber, Atomics},
    grid::{Grid, Position},
    group::{Group, Row, Tile},
    image::{OutImage, Texture},
    item::Item,
    number::{Real, Scalar},
    output::{Block, Layout, Out, PerGroup, PerRow, Strided},
    random::RandomStream,
};

pub(super) mod sealed {
    pub trait Sealed {}

    pub trait Layout {
        const PLACES: crate::compute::kernel::signature::Places;
    }
}

/// The field of a type that exists only on a device.
struct OnDevice<T = ()>(Infallible, PhantomData<fn() -> T>);

impl<T> OnDevice<T> {
    fn absent<R>(&self) -> R {
        match self.0 {}
    }
}

impl<T> Clone for OnDevice<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for OnDevice<T> {}

impl<T> fmt::Debug for OnDevice<T> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.absent()
    }
}

/// Declares methods that only a kernel can call.
macro_rules! device_methods {
    ($($(#[$attribute:meta])* pub fn $name:ident $([$($generics:tt)*])? (&$self:ident $(, $parameter:ident: $ty:ty)*) $(-> $result:ty)?;)*) => {$(
        $(#[$attribute])*
        #[allow(unused_variables)]
        pub fn $name $(<$($generics)*>)? (&$self $(, $parameter: $ty)*) $(-> $result)? {
            $self.0.absent()
        }
    )*};
}
use device_methods;
