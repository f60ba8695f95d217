//! Chains that read another by row and column: a part of a grid, and a repeated row or column.

#![allow(unsafe_code)]

use super::view::GridView;
use crate::{
    compute::{
        engine::Bindings,
        iter::{Chain, IndexedChain, IntoIter, Iter, Step, existing_item},
        trace::{Expr, Traceable},
    },
    error::{AlgorithmError, Error, Result},
    memory::View,
};

/// The column and the row of the item being traced, at `index` in a grid of this shape.
pub(crate) fn coordinates(
    index: Expr<u64>,
    [width, height]: [u64; 2],
    bindings: &Bindings<'_>,
) -> [Expr<u64>; 2] {
    if let Some(row) = bindings.known_row(width) {
        return [index - row * Expr::captured(width), row];
    }
    // Narrow division is several times quicker.
    if u32::try_from(width.saturating_mul(height)).is_ok() {
        let (index, width) = (index.cast::<u32>(), Expr::captured(width as u32));
        let row = index / width;
        return [(index - row * width).cast(), row.cast()];
    }
    let width = Expr::captured(width);
    let row = index / width;
    [index - row * width, row]
}

/// How many whole rows of `width` the chain has. One without a length is refused before it runs.
pub(crate) fn height_of(chain: &impl Chain, width: usize) -> u64 {
    chain.extent().unwrap_or(0).checked_div(width as u64).unwrap_or(0)
}

/// Refuses `len` items unless they fill this shape.
pub(crate) fn check_rows(len: u64, [width, height]: [u64; 2]) -> Result<()> {
    if width.checked_mul(height) == Some(len) {
        return Ok(());
    }
    Err(Error::invalid_input(format_args!("{len} items do not make whole rows of {width}")))
}

/// A grid whose item in column `x` and row `y` is the inner one at `x * steps[0] + y * steps[1]`.
#[derive(Clone, Copy, Debug)]
pub struct Reindexed<C> {
    inner: C,
    /// The inner length that the shape was made for.
    inner_len: u64,
    shape: [u64; 2],
    steps: [u64; 2],
}

impl<C: IndexedChain> IndexedChain for Reindexed<C> {}
impl<C: IndexedChain> Chain for Reindexed<C> {
    type Item = C::Item;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        let len = AlgorithmError::equal_lengths("repeat", self.inner_len, self.inner.extent()?)?;
        let [width, height] = self.shape;
        let too_long = || AlgorithmError::TooLong { len, limit: u64::MAX / width.max(height) };
        width.checked_mul(height).ok_or_else(|| too_long().into())
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        if self.steps == [1, self.shape[0]] {
            return self.inner.trace(index, bindings);
        }
        let [x, y] = coordinates(index, self.shape, bindings);
        let term = |coordinate: Expr<u64>, step| match step {
            0 => Expr::literal(0),
            1 => coordinate,
            _ => coordinate * Expr::captured(step),
        };
        let index = term(x, self.steps[0]) + term(y, self.steps[1]);
        // SAFETY: each maker of this type gives steps that keep its shape within the inner chain.
        (unsafe { existing_item(&self.inner, index, bindings) }, None)
    }
}

impl<C: IndexedChain> Iter<C> {
    /// All the items, `times` over. This makes a row as long as a matrix of that height.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut matrix = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
    /// let bias = Buffer::from_slice(&queue, &[10, 20, 30])?;
    /// matrix.update(&queue, bias.iter().repeat(2), |x, bias| x + bias)?;
    /// assert_eq!(matrix.to_vec(&queue)?, [11, 22, 33, 14, 25, 36]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("tile", "cycle", "broadcast"))]
    pub fn repeat(self, times: usize) -> Iter<Reindexed<C>> {
        let inner_len = height_of(&self.0, 1);
        Iter(Reindexed {
            inner: self.0,
            inner_len,
            shape: [inner_len, times as u64],
            steps: [1, 0],
        })
    }

    /// Each item, `times` in a row. This makes a column as long as a matrix of that width.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut matrix = Buffer::from_slice(&queue, &[1.0f32, 3.0, 4.0, 4.0])?;
    /// let sums = matrix.grid([2, 2])?.rows().sum(&queue)?;
    /// matrix.update(&queue, sums.iter().repeat_each(2), |x, sum| x / sum)?;
    /// assert_eq!(matrix.to_vec(&queue)?, [0.25, 0.75, 0.5, 0.5]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("repeat_interleave", "broadcast"))]
    pub fn repeat_each(self, times: usize) -> Iter<Reindexed<C>> {
        let inner_len = height_of(&self.0, 1);
        Iter(Reindexed {
            inner: self.0,
            inner_len,
            shape: [times as u64, inner_len],
            steps: [0, 1],
        })
    }
}

impl<'a, T: Traceable> GridView<'a, T> {
    /// A lazy iterator over the elements, row after row.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(x.grid([3, 2])?.part([1, 0], [2, 2])?.iter().sum(&queue)?, 2 + 3 + 5 + 6);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn iter(&self) -> Iter<<Self as IntoIter>::Chain> {
        rows_apart(View::new(self.0.covered::<T>()), self.shape(), self.0.pitches[1])
    }
}

/// The elements of a grid whose rows start `pitch` apart.
pub(crate) fn rows_apart<T: Traceable>(
    elements: View<'_, T>,
    shape @ [width, height]: [usize; 2],
    pitch: usize,
) -> Iter<<GridView<'_, T> as IntoIter>::Chain> {
    assert!(shape.contains(&0) || (height - 1) * pitch + width <= elements.len());
    let (inner, shape) = (elements.iter().0, shape.map(|len| len as u64));
    Iter(Reindexed { inner, inner_len: elements.len() as u64, shape, steps: [1, pitch as u64] })
}

impl<'a, T: Traceable> IntoIter for GridView<'a, T> {
    type Chain = Reindexed<<View<'a, T> as IntoIter>::Chain>;

    fn into_iter(self) -> Iter<Self::Chain> {
        self.iter()
    }
}
