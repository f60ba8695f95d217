//! Separating the items that pass a test from the others, each in their order.

use crate::{
    compute::{
        engine::Bindings,
        iter::{Chain, Collect, IndexedChain, Iter},
        scan::compact,
        trace::{Expr, ExprOf, Nothing, Traceable, call},
    },
    error::Result,
    memory::{Sink, ViewMut},
    queue::Queue,
};

/// The items for which `predicate` gives `wanted`. Both sides share one kernel.
fn side<C: Chain>(
    chain: C,
    predicate: &impl Fn(C::Item) -> Expr<bool>,
    wanted: bool,
) -> Iter<impl Chain<Item = C::Item>> {
    Iter(chain).filter(move |item| call(predicate, |f| f(item)).eq(Expr::captured(wanted)))
}

impl<C: Chain<Item: Collect>> Iter<C> {
    /// The items for which `predicate` holds, and the others. Waits for the device.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[5, -1, 7, -3])?;
    /// let (negative, others) = x.iter().partition(&queue, |x| x.lt(0))?;
    /// assert_eq!(negative.to_vec(&queue)?, [-1, -3]);
    /// assert_eq!(others.to_vec(&queue)?, [5, 7]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "partition_copy")]
    pub fn partition(
        self,
        queue: &Queue,
        predicate: impl Fn(C::Item) -> Expr<bool>,
    ) -> Result<<(C::Item, C::Item) as Collect>::Buffers> {
        let collect = |wanted| side(&self.0, &predicate, wanted).collect(queue);
        Ok((collect(true)?, collect(false)?))
    }
}

impl<C: IndexedChain> Iter<C> {
    /// Whether all the items for which `predicate` holds come before all the others.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[1, 1, 3, 4])?;
    /// assert!(x.iter().is_partitioned(&queue, |x| x.lt(2))?);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn is_partitioned(
        self,
        queue: &Queue,
        predicate: impl Fn(C::Item) -> Expr<bool>,
    ) -> Result<bool> {
        self.map(predicate).is_sorted_by(queue, |earlier, later| earlier | !later)
    }
}

fn partition_in_place<T: Traceable>(
    queue: &Queue,
    mut elements: ViewMut<'_, T>,
    predicate: impl Fn(ExprOf<T>) -> Expr<bool>,
) -> Result<usize> {
    // The predicate's results are stored, so each element is on one side whatever the closure does.
    let tested = elements.iter().map(|element| (element, call(&predicate, |f| f(element))));
    let (copy, flags) = tested.collect(queue)?;
    let mut write = |wanted, from| {
        let pairs = side(copy.iter().zip(&flags).0, &|(_, passed)| passed.ne(0), wanted);
        let (items, mut rest) = (pairs.map(|(element, _)| element), elements.slice_mut(from..)?);
        let mut outputs = Bindings::default();
        outputs.output(&mut rest);
        let lift = |_, kept| (kept, Nothing);
        compact(queue, &items.0, outputs, lift, |_, _| Nothing, |at| at.item)
    };
    let passed = write(true, 0)? as usize;
    if let Err(error) = write(false, passed) {
        elements.copy_from(queue, &copy)?;
        return Err(error);
    }
    Ok(passed)
}

for_sinks! {
    T: Traceable;

    /// Moves the elements for which `predicate` holds before the others, and returns how many they
    /// are. Both groups keep their order. Waits for the device, and takes as much memory again.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// assert_eq!(x.partition_in_place(&queue, |x| x.lt(2))?, 2);
    /// assert_eq!(x.to_vec(&queue)?, [1, 1, 3, 4]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("partition", "stable_partition"))]
    pub fn partition_in_place(
        &mut self,
        queue: &Queue,
        predicate: impl Fn(ExprOf<T>) -> Expr<bool>,
    ) -> Result<usize> {
        partition_in_place(queue, self.as_view_mut(), predicate)
    }
}
