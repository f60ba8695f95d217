//! Buffers seen as arrays with several axes: the views, their elements as a chain, and transposing.

mod elements;
mod transpose;
mod view;

pub(crate) use self::elements::{check_rows, coordinates, height_of, rows_apart};
#[cfg(feature = "kernels")]
pub(crate) use self::view::Placement;
pub use self::view::{GridView, GridViewMut};
