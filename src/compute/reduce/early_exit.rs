//! Searches that stop soon after their first match.

#![allow(unsafe_code)]

use crate::{
    compute::{
        engine::{Bindings, Plan, Strategy},
        iter::{Chain, Step, checked_extent},
        trace::Expr,
    },
    error::Result,
    queue::Queue,
};

const FIRST_LEN: u64 = 1 << 16;
const GROWTH: u64 = 8;
/// Offsets within a part fit a `u32`, of which a vector holds twice as many.
const MAX_LEN: u64 = 1 << 31;

/// Consecutive items of a chain.
pub(super) struct Part<'c, C> {
    chain: &'c C,
    pub start: u64,
    len: u64,
}

impl<C: Chain> Chain for Part<'_, C> {
    type Item = C::Item;
    const FILTERED: bool = C::FILTERED;

    fn extent(&self) -> Result<u64> {
        Ok(self.len)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        if self.chain.extent().is_ok_and(|whole| whole == self.len) {
            return self.chain.trace(index, bindings);
        }
        let index = index + Expr::captured(self.start);
        // SAFETY: `search` makes only parts that lie within the chain.
        unsafe { bindings.at(index, None, |bindings| self.chain.trace(index, bindings)) }
    }
}

/// The first thing that `look` finds in ever longer parts of the chain. A GPU gets long ones from
/// the start, since it reads millions of items in the time of one more round trip.
pub(super) fn search<C: Chain, R>(
    queue: &Queue,
    chain: &C,
    look: impl Fn(&Part<'_, C>) -> Result<Option<R>>,
) -> Result<Option<R>> {
    let whole = checked_extent(chain)?;
    queue.state.context.check()?;
    let in_parts = Plan::of(queue).strategy == Strategy::Cpu && whole > FIRST_LEN * GROWTH;
    let (mut start, mut end) = (0, if in_parts { FIRST_LEN } else { whole.min(MAX_LEN) });
    loop {
        let found = look(&Part { chain, start, len: end - start })?;
        if found.is_some() || end == whole {
            return Ok(found);
        }
        (start, end) = (end, whole.min(end * GROWTH).min(end + MAX_LEN));
    }
}
