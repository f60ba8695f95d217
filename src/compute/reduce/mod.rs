//! Reductions: sums, extremes, counts, and the searches that stop at a match.
//!
//! All of them come down to [`reduce`], which takes one launch with look-back and otherwise two.

mod aggregate;
mod by_key;
mod early_exit;
mod launch;
mod methods;
mod reduction;

pub use self::reduction::{Count, Fold, Max, Min, Product, Reduction, Sum};
pub(crate) use self::{
    launch::{Order, map_and_test, reduce},
    methods::{Maybe, combine_present},
};
