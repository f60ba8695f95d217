//! Running a [`Reduction`], for the host or for the device.

use super::{
    launch::{Order, reduce, reduce_into},
    reduction::Reduction,
};
use crate::{
    compute::iter::{Chain, Collect, IntoScalars, Iter, collect_all},
    error::Result,
    queue::Queue,
};

type Buffers<V, R> = <<R as Reduction<V>>::Value as Collect>::Buffers;

impl<C: Chain> Iter<C> {
    /// Runs a [`Reduction`], or a tuple of them in one pass.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// use safecl::compute::{Count, Max, Min, Sum};
    ///
    /// let x = Buffer::from_slice(&queue, &[3, -1, 4, 2])?;
    /// let positive = x.iter().filter(|x| x.gt(0));
    /// assert_eq!(positive.aggregate(&queue, (Count, Sum, Min))?, (3, 9, Some(2)));
    ///
    /// // Each part of a tuple goes to its own reduction.
    /// let norms = x.iter().map(|x| (x * x, x.abs())).aggregate(&queue, (Sum, Max))?;
    /// assert_eq!(norms, (30, Some(4)));
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn aggregate<R: Reduction<C::Item>>(
        self,
        queue: &Queue,
        reduction: R,
    ) -> Result<R::Output> {
        let (order, identity) = (Order::new(R::IS_COMMUTATIVE), reduction.identity());
        let (lift, combine) = (|_, item| reduction.lift(item), |a, b| reduction.combine(a, b));
        R::output(reduce(queue, &self.0, order, identity, lift, combine)?)
    }

    /// Like [`aggregate`](Self::aggregate), but does not wait: the result stays on the device, as a
    /// [`DeviceScalar`](crate::compute::DeviceScalar) or a tuple of them.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// use safecl::compute::{Max, Min};
    ///
    /// let x = Buffer::from_slice(&queue, &[3.0f32, 1.0, 5.0])?;
    /// let (low, high) = x.iter().aggregate_on_device(&queue, (Min, Max))?;
    /// let scaled = x.iter().with_scalar((&low, &high)).map(|(x, (low, high))| (x - low) / (high - low));
    /// assert_eq!(scaled.collect(&queue)?.to_vec(&queue)?, [0.5, 0.0, 1.0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn aggregate_on_device<R: Reduction<C::Item>>(
        self,
        queue: &Queue,
        reduction: R,
    ) -> Result<<Buffers<C::Item, R> as IntoScalars>::Scalars>
    where
        Buffers<C::Item, R>: IntoScalars,
    {
        collect_all::<R::Value>(queue, 1, |outputs| {
            reduce_into(queue, &self.0, &reduction, outputs)
        })
        .map(IntoScalars::into_scalars)
    }
}
