//! Choices and loops.

use super::{
    recorder,
    traced::{IntoTraced, map_fields},
    value::Expr,
};
use crate::compute::ir::{Kind, Op};

impl Expr<bool> {
    /// `if self { then } else { otherwise }`, for numbers and for tuples. Both are computed.
    pub fn select<A, B>(self, then: A, otherwise: B) -> A::Traced
    where
        A: IntoTraced,
        B: IntoTraced<Traced = A::Traced>,
    {
        let choices = [then.into_traced(), otherwise.into_traced()];
        map_fields(choices, |kind, [then, otherwise]| {
            recorder::apply(Op::Select, kind, &[self.handle, then, otherwise])
        })
    }
}

/// A loop on the device: replaces the state with `step(turn, state)` for each turn in `0..turns`.
///
/// ```
/// use safecl::{Expr, repeat};
///
/// fn factorial(n: Expr<u32>) -> Expr<u64> {
///     repeat(n, 1u64, |turn, product| product * (turn + 1).cast::<u64>())
/// }
/// ```
pub fn repeat<S: IntoTraced, N: IntoTraced<Traced = S::Traced>>(
    turns: impl Into<Expr<u32>>,
    start: S,
    step: impl FnOnce(Expr<u32>, S::Traced) -> N,
) -> S::Traced {
    let mut turns = turns.into();
    if let Some(wanted) = recorder::wanted() {
        turns = Expr::<bool>::new(wanted).select(turns, Expr::literal(0));
    }
    let each = |op, value| map_fields([value], |kind, field| recorder::apply(op, kind, &field));
    let state = each(Op::Variable, start.into_traced());
    if let Some(turn) = recorder::begin_loop(turns.handle) {
        let next = each(Op::Snapshot, step(Expr::new(turn), state).into_traced());
        map_fields([state, next], |kind, pair| recorder::apply(Op::Assign, kind, &pair));
        recorder::end_loop();
    }
    state
}

/// A loop on the device with an early exit: replaces the state with `step(state)` while
/// `condition(state)` holds, at most `max_turns` times.
///
/// ```
/// use safecl::{Expr, repeat_while};
///
/// fn gcd(a: Expr<u32>, b: Expr<u32>) -> Expr<u32> {
///     repeat_while(64, (a, b), |(_, b)| b.ne(0), |(a, b)| (b, a % b)).0
/// }
/// ```
pub fn repeat_while<S: IntoTraced, N: IntoTraced<Traced = S::Traced>>(
    max_turns: impl Into<Expr<u32>>,
    start: S,
    condition: impl FnOnce(S::Traced) -> Expr<bool>,
    step: impl FnOnce(S::Traced) -> N,
) -> S::Traced {
    repeat(max_turns, start, |_, state| {
        recorder::apply(Op::BreakUnless, Kind::Bool, &[condition(state).handle]);
        step(state)
    })
}

/// Traces `body`, whose result is thrown away unless `condition` holds. Its loops are then skipped:
/// a filter may be all that keeps them short.
pub(crate) fn only_if<R>(condition: Option<Expr<bool>>, body: impl FnOnce() -> R) -> R {
    let Some(condition) = condition else { return body() };
    let outer = recorder::wanted();
    let both = outer.map_or(condition, |outer| Expr::<bool>::new(outer) & condition);
    recorder::set_wanted(Some(both.handle));
    let result = body();
    recorder::set_wanted(outer);
    result
}
