//! Changing a buffer in place.

use crate::{
    compute::{
        engine::Bindings,
        iter::{Chain, IndexedChain, IntoIter, map},
        trace::{ExprOf, IntoTraced, Traceable},
    },
    error::{AlgorithmError, Result},
    memory::Sink,
    queue::Queue,
};

fn update<T: Traceable, O: IntoIter<Chain: IndexedChain>, R: IntoTraced<Traced = ExprOf<T>>>(
    queue: &Queue,
    target: &mut impl Sink<T>,
    other: O,
    f: impl Fn(ExprOf<T>, <O::Chain as Chain>::Item) -> R,
) -> Result<()> {
    let other = other.into_iter();
    let mut bindings = Bindings::default();
    let old = bindings.output(target);
    AlgorithmError::equal_lengths("update", old.len() as u64, other.0.extent()?)?;
    let new = old.iter().zip(other).map(move |(old, item)| f(old, item));
    map(queue, &new.0, bindings)
}

fn map_in_place<T: Traceable, R: IntoTraced<Traced = ExprOf<T>>>(
    queue: &Queue,
    target: &mut impl Sink<T>,
    f: impl Fn(ExprOf<T>) -> R,
) -> Result<()> {
    let mut bindings = Bindings::default();
    let new = bindings.output(target).iter().map(f);
    map(queue, &new.0, bindings)
}

for_sinks! {
    T: Traceable;

    /// Replaces each element with `f(element, item)`, where the items come from `other`,
    /// which must be as long.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1.0f32, 2.0])?;
    /// let mut y = Buffer::from_slice(&queue, &[10.0f32, 20.0])?;
    /// let a = 3.0;
    /// y.update(&queue, x.iter(), |y, x| y + a * x)?;
    /// assert_eq!(y.to_vec(&queue)?, [13.0, 26.0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn update<O: IntoIter<Chain: IndexedChain>, R: IntoTraced<Traced = ExprOf<T>>>(
        &mut self,
        queue: &Queue,
        other: O,
        f: impl Fn(ExprOf<T>, <O::Chain as Chain>::Item) -> R,
    ) -> Result<()> {
        update(queue, self, other, f)
    }

    /// Replaces each element with `f(element)`.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// x.map_in_place(&queue, |x| x * 10)?;
    /// assert_eq!(x.to_vec(&queue)?, [30, 10, 40, 10]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn map_in_place<R: IntoTraced<Traced = ExprOf<T>>>(
        &mut self,
        queue: &Queue,
        f: impl Fn(ExprOf<T>) -> R,
    ) -> Result<()> {
        map_in_place(queue, self, f)
    }
}
