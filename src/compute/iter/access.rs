//! Reading a chain at any index.

#![allow(unsafe_code)]

use super::{
    chain::{Chain, IndexedChain, Step},
    iterator::Iter,
};
use crate::{
    compute::{
        engine::Bindings,
        trace::{Expr, only_if},
    },
    error::Result,
};

/// The chain's extent, on the device. A chain that has none is refused before it runs.
pub(super) fn len_of(chain: &impl Chain) -> Expr<u64> {
    Expr::captured(chain.extent().unwrap_or(0))
}

/// The item at `index`, counted before any filter. Past the end, it has an unspecified value.
pub(crate) fn item_at<'a, C: Chain>(
    chain: &'a C,
    index: Expr<u64>,
    bindings: &mut Bindings<'a>,
) -> C::Item {
    // SAFETY: the index is compared with the extent.
    unsafe { item_if(chain, index, index.lt(len_of(chain)), bindings) }
}

/// Which neighbour.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Before,
    After,
}

/// Whether the item being traced, at `index` of `chain`, has a neighbour, and that neighbour.
pub(crate) fn neighbour<'a, C: Chain>(
    chain: &'a C,
    index: Expr<u64>,
    side: Side,
    bindings: &mut Bindings<'a>,
) -> (Expr<bool>, C::Item) {
    let index = match side {
        Side::Before => index - Expr::literal(1),
        Side::After => index + Expr::literal(1),
    };
    let within = index.lt(len_of(chain));
    let exists = bindings.is_inner().map_or(within, |inner| inner | within);
    // SAFETY: a chain that is traced at a kernel's own index has all the items of that kernel.
    (exists, unsafe { item_if(chain, index, exists, bindings) })
}

/// # Safety
///
/// Whenever `exists` holds, `index` is below the chain's extent.
unsafe fn item_if<'a, C: Chain>(
    chain: &'a C,
    index: Expr<u64>,
    exists: Expr<bool>,
    bindings: &mut Bindings<'a>,
) -> C::Item {
    // SAFETY: the caller vouches for the index.
    only_if(Some(exists), || unsafe {
        bindings.at(index, Some(exists), |bindings| chain.trace(index, bindings).0)
    })
}

/// The item at `index`, read without a check.
///
/// # Safety
///
/// If the item being traced exists, `index` is below the chain's extent.
pub(crate) unsafe fn existing_item<'a, C: Chain>(
    chain: &'a C,
    index: Expr<u64>,
    bindings: &mut Bindings<'a>,
) -> C::Item {
    // SAFETY: the caller vouches for the index.
    unsafe { bindings.at(index, None, |bindings| chain.trace(index, bindings).0) }
}

/// `len` items, each computed from its index and from the chains in `sources`.
///
/// Constants in `item` are written into the kernel, so those that vary must be `Expr::captured`.
pub(crate) fn computed<S, T: Copy, F>(len: u64, sources: S, item: F) -> Iter<Computed<S, F>>
where
    F: for<'a> Fn(&'a S, Expr<u64>, &mut Bindings<'a>) -> T,
{
    Iter(Computed { len, sources, item })
}

#[derive(Clone, Copy)]
pub(crate) struct Computed<S, F> {
    len: u64,
    sources: S,
    item: F,
}

impl<S, F> IndexedChain for Computed<S, F> where Self: Chain {}
impl<S, T: Copy, F> Chain for Computed<S, F>
where
    F: for<'a> Fn(&'a S, Expr<u64>, &mut Bindings<'a>) -> T,
{
    type Item = T;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        Ok(self.len)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<T> {
        ((self.item)(&self.sources, index, bindings), None)
    }
}
