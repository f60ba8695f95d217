//! Removing elements from a buffer.

use crate::{
    compute::{
        iter::Equatable,
        trace::{Expr, ExprOf, IntoTraced, Traceable},
    },
    error::Result,
    memory::Buffer,
    queue::Queue,
};

impl<T: Traceable> Buffer<T> {
    /// Removes the elements that equal the one before, and shortens the buffer. Waits for the
    /// device. For a view, see [`Iter::dedup`](crate::Iter::dedup).
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[7, 7, 2, 7])?;
    /// x.dedup(&queue)?;
    /// assert_eq!(x.to_vec(&queue)?, [7, 2, 7]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "unique")]
    pub fn dedup(&mut self, queue: &Queue) -> Result<()> {
        self.dedup_by_key(queue, |element| element)
    }

    /// Removes the elements whose key equals that of the one before.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[10, 12, 25, 11])?;
    /// x.dedup_by_key(&queue, |x| x / 10)?;
    /// assert_eq!(x.to_vec(&queue)?, [10, 25, 11]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn dedup_by_key<K: IntoTraced<Traced: Equatable>>(
        &mut self,
        queue: &Queue,
        key: impl Fn(ExprOf<T>) -> K,
    ) -> Result<()> {
        let kept = self.iter().dedup_by_key(key).collect(queue)?;
        self.shorten_to(queue, &kept)
    }

    /// Removes the elements for which `predicate` does not hold, and shortens the buffer. Waits
    /// for the device. For a view, see [`Iter::filter`](crate::Iter::filter).
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// x.retain(&queue, |x| x.gt(1))?;
    /// assert_eq!(x.to_vec(&queue)?, [3, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("remove", "remove_if"))]
    pub fn retain(
        &mut self,
        queue: &Queue,
        predicate: impl Fn(ExprOf<T>) -> Expr<bool>,
    ) -> Result<()> {
        let kept = self.iter().filter(predicate).collect(queue)?;
        self.shorten_to(queue, &kept)
    }

    /// Copies, since a raw handle to this buffer's memory stays valid for as long as it lives.
    fn shorten_to(&mut self, queue: &Queue, kept: &Self) -> Result<()> {
        if kept.len() < self.len() {
            self.slice_mut(..kept.len())?.copy_from(queue, kept)?;
            self.truncate(kept.len());
        }
        Ok(())
    }
}
