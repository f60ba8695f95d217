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

/// A loop on the device: replaces the state with `step(i, state)` for each `i` in `0..count`.
///
/// ```
/// use safecl::{Expr, repeat};
///
/// fn factorial(n: Expr<u32>) -> Expr<u64> {
///     repeat(n, 1u64, |i, product| product * (i + 1).cast::<u64>())
/// }
/// ```
///
/// `step` runs on the host, to be recorded, and not once for each iteration. So all that changes
/// must be part of the state. A `step` that changes a variable outside itself does not compile:
///
/// ```compile_fail,E0594
/// # use safecl::{Expr, repeat};
/// fn last_but_one(n: Expr<u32>) -> Expr<u32> {
///     let mut previous = n;
///     let _ = repeat(4, n, |_, state| {
///         previous = state;
///         state + 1
///     });
///     previous
/// }
/// ```
///
/// One that does so through a `Cell` or a lock makes its algorithm return an error.
pub fn repeat<S: IntoTraced, N: IntoTraced<Traced = S::Traced>>(
    count: impl Into<Expr<u32>>,
    start: S,
    step: impl Fn(Expr<u32>, S::Traced) -> N,
) -> S::Traced {
    let mut count = count.into();
    if let Some(wanted) = recorder::wanted() {
        count = Expr::<bool>::new(wanted).select(count, Expr::literal(0));
    }
    let each = |op, value| map_fields([value], |kind, field| recorder::apply(op, kind, &field));
    let state = each(Op::Variable, start.into_traced());
    recorder::repeatable_loop(count.handle, &|index| {
        // A copy that exists only inside the loop, so that `step` cannot hand it out.
        let current = each(Op::Snapshot, state);
        let next = each(Op::Snapshot, step(Expr::new(index), current).into_traced());
        map_fields([state, next], |kind, pair| recorder::apply(Op::Assign, kind, &pair));
    });
    state
}

/// A loop on the device with an early exit: replaces the state with `step(state)` while
/// `condition(state)` holds, at most `limit` times.
///
/// ```
/// use safecl::{Expr, repeat_while};
///
/// fn gcd(a: Expr<u32>, b: Expr<u32>) -> Expr<u32> {
///     repeat_while(64, (a, b), |(_, b)| b.ne(0), |(a, b)| (b, a % b)).0
/// }
/// ```
pub fn repeat_while<S: IntoTraced, N: IntoTraced<Traced = S::Traced>>(
    limit: impl Into<Expr<u32>>,
    start: S,
    condition: impl Fn(S::Traced) -> Expr<bool>,
    step: impl Fn(S::Traced) -> N,
) -> S::Traced {
    repeat(limit, start, |_, state| {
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
