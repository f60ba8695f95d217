//! The terminal operations that store a chain's items.

use crate::{
    compute::{
        iter::{
            Chain, Collect, IndexedChain, Iter, checked_extent, collect_all, collect_some,
            only_output,
        },
        scan::compact,
        trace::{Nothing, Stored},
    },
    error::Result,
    memory::Sink,
    queue::Queue,
};

impl<C: Chain<Item: Collect>> Iter<C> {
    /// Stores the items in a new buffer. Tuples become a tuple of buffers, and `bool`s become
    /// `u8`s.
    ///
    /// After a filter, this waits for the device to learn the length. Otherwise it returns at once.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[5, -1, 7, -3])?;
    /// let (places, values) = x.iter().enumerate().filter(|(_, x)| x.lt(0)).collect(&queue)?;
    /// assert_eq!(places.to_vec(&queue)?, [1, 3]);
    /// assert_eq!(values.to_vec(&queue)?, [-1, -3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("unzip", "copy_if", "transform"))]
    pub fn collect(self, queue: &Queue) -> Result<<C::Item as Collect>::Buffers> {
        let len = checked_extent(&self.0)?;
        if !C::FILTERED {
            return collect_all::<C::Item>(queue, len, |outputs| self.0.write(queue, outputs));
        }
        collect_some::<C::Item>(queue, len, |outputs| {
            let lift = |_, kept| (kept, Nothing);
            compact(queue, &self.0, outputs, lift, |_, _| Nothing, |at| at.item)
        })
    }
}

impl<V: Stored, C: IndexedChain<Item = V>> Iter<C> {
    /// Stores the items in a buffer or view of the same length.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// safecl::range(7..9).collect_into(&queue, &mut x.slice_mut(1..3)?)?;
    /// assert_eq!(x.to_vec(&queue)?, [3, 7, 8, 1]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn collect_into(self, queue: &Queue, target: &mut impl Sink<V::Host>) -> Result<()> {
        self.0.write(queue, only_output("collect_into", &self.0, target)?)
    }
}
