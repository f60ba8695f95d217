//! Reductions: sums, extremes, counts, and the searches that stop at a match.

mod early_exit;
mod launch;
mod methods;

pub(crate) use self::{
    launch::{Order, map_and_test, reduce},
    methods::{Maybe, combine_present},
};
