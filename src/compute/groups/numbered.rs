//! A chain whose items know their place before its filters.

use crate::{
    compute::{
        engine::Bindings,
        iter::{Chain, Step},
        trace::Expr,
    },
    error::Result,
};

/// As `enumerate`, but also after a filter, whose dropped items keep their numbers.
pub(super) struct Numbered<C>(pub C);

impl<C: Chain> Chain for Numbered<C> {
    type Item = (Expr<u64>, C::Item);
    const FILTERED: bool = C::FILTERED;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        let (item, kept) = self.0.trace(index, bindings);
        ((index, item), kept)
    }
}
