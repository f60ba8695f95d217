//! What a lazy iterator is made of.

use crate::{
    compute::{
        engine::{Bindings, LOAD_PARAMETERS, map_indices},
        trace::{Expr, Trace, Traced},
    },
    element::Element,
    error::{AlgorithmError, Result},
    memory::Sink,
    queue::Queue,
};

/// The steps behind an [`Iter`](crate::Iter). Name it to pass iterators around:
/// `Iter<impl Chain<Item = Expr<f32>>>`.
///
/// ```
/// # use safecl::{Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// use safecl::{Expr, Iter, compute::Chain};
///
/// fn squares(count: i32) -> Iter<impl Chain<Item = Expr<i32>>> {
///     safecl::range(0..count).map(|n| n * n)
/// }
/// assert_eq!(squares(4).sum(&queue)?, 14);
/// # Ok::<(), safecl::Error>(())
/// ```
pub trait Chain {
    /// What closures are given: an [`Expr`] or another [`ExprOf`](crate::ExprOf), a
    /// [`Table`](crate::compute::Table), or a tuple of these.
    type Item: Copy;

    #[doc(hidden)]
    const FILTERED: bool;

    /// The number of items before any filter.
    #[doc(hidden)]
    fn extent(&self) -> Result<u64>;

    /// Traces the item at `index`, and whether it passes the filters if there are any.
    #[doc(hidden)]
    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item>;

    /// Writes the items, which pass no filter, to outputs that are as long.
    #[doc(hidden)]
    fn write<'a>(&'a self, queue: &Queue, outputs: Bindings<'a>) -> Result<()>
    where
        Self: Sized,
        Self::Item: Traced,
    {
        map(queue, self, outputs)
    }
}

pub type Step<T> = (T, Option<Expr<bool>>);

/// A [`Chain`] without a filter, so that each item's position is known beforehand.
#[diagnostic::on_unimplemented(
    message = "this needs the position of each item, which is not known after `filter`",
    note = "call it before `filter`, or `collect` the filtered items first"
)]
pub trait IndexedChain: Chain {}

// For the algorithms that run one chain several times.
impl<C: IndexedChain> IndexedChain for &C {}
impl<C: Chain> Chain for &C {
    type Item = C::Item;
    const FILTERED: bool = C::FILTERED;

    fn extent(&self) -> Result<u64> {
        C::extent(self)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        C::trace(self, index, bindings)
    }
}

/// The most items in a chain. A GPU takes seconds over them, so a longer range is a mistake.
const MAX_LEN: u64 = 1 << 40;

/// The number of items before any filter, if it is within the limit.
pub(crate) fn checked_extent(chain: &impl Chain) -> Result<u64> {
    match chain.extent()? {
        len @ ..=MAX_LEN => Ok(len),
        len => Err(AlgorithmError::TooLong { len, limit: MAX_LEN }.into()),
    }
}

/// Traces `Item load(...)`: the fields of an item, and whether it passes the filters.
pub(crate) fn trace_load<'a, C>(trace: &Trace, chain: &'a C, bindings: &mut Bindings<'a>)
where
    C: Chain<Item: Traced>,
{
    trace.function("Item", "load", LOAD_PARAMETERS, || {
        let (item, kept) = chain.trace(Expr::parameter("index"), bindings);
        (item, kept.unwrap_or_else(|| Expr::literal(true)))
    });
}

/// Binds `target` as the output of a chain, which must be as long.
pub(crate) fn only_output<'a, T: Element>(
    operation: &'static str,
    chain: &impl Chain,
    target: &'a mut impl Sink<T>,
) -> Result<Bindings<'a>> {
    AlgorithmError::equal_lengths(operation, chain.extent()?, target.as_view().len() as u64)?;
    let mut bindings = Bindings::default();
    bindings.output(target);
    Ok(bindings)
}

/// Writes the items of a chain without filters to `outputs`, which are as long, in one kernel.
pub(crate) fn map<'a>(
    queue: &Queue,
    chain: &'a impl Chain<Item: Traced>,
    outputs: Bindings<'a>,
) -> Result<()> {
    map_indices(queue, chain.extent()?, outputs, |index, bindings| chain.trace(index, bindings).0)
}
