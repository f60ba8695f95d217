//! Single values that stay on the device.

#![allow(unsafe_code)]

use super::{
    chain::{Chain, IndexedChain, Step},
    iterator::Iter,
};
use crate::{
    compute::{
        engine::Bindings,
        trace::{Expr, ExprOf, Traceable, for_tuples},
    },
    error::Result,
    memory::{Buffer, Source, sealed},
    queue::Queue,
    runtime::Span,
};

/// One value on the device, such as the result of [`Iter::aggregate_on_device`]. Later work can use
/// it without the host waiting for it.
///
/// A closure gets it through [`Iter::with_scalar`]. It is also a [`Source`] of one element, so a
/// safe kernel takes it as `&[T]`, and OpenCL C takes its [view](Source::as_view).
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let x = Buffer::from_slice(&queue, &[1.0f32, 3.0])?;
/// let total = x.iter().aggregate_on_device(&queue, safecl::compute::Sum)?;
/// let shares = x.iter().with_scalar(&total).map(|(x, total)| x / total).collect(&queue)?;
///
/// // Only now does the host wait.
/// assert_eq!(shares.to_vec(&queue)?, [0.25, 0.75]);
/// assert_eq!(total.get(&queue)?, 4.0);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Debug)]
pub struct DeviceScalar<T: Traceable>(Buffer<T>);

impl<T: Traceable> DeviceScalar<T> {
    /// Puts `value` on the device.
    pub fn new(queue: &Queue, value: T) -> Result<Self> {
        Buffer::filled(queue, 1, value).map(Self)
    }

    /// Waits for the value, and brings it to the host.
    pub fn get(&self, queue: &Queue) -> Result<T> {
        Ok(self.0.to_vec(queue)?[0])
    }
}

impl<T: Traceable> sealed::Source<T> for DeviceScalar<T> {
    fn span(&self) -> Span<'_> {
        self.0.span()
    }
}

impl<T: Traceable> Source<T> for DeviceScalar<T> {}

/// A buffer of one element, or a tuple of such.
#[allow(unnameable_types, reason = "it only names the result of `aggregate_on_device`")]
pub trait IntoScalars {
    type Scalars;

    fn into_scalars(self) -> Self::Scalars;
}

impl<T: Traceable> IntoScalars for Buffer<T> {
    type Scalars = DeviceScalar<T>;

    fn into_scalars(self) -> DeviceScalar<T> {
        assert_eq!(self.len(), 1);
        DeviceScalar(self)
    }
}

/// `&`[`DeviceScalar`], or a tuple of up to eight `Scalars`.
pub trait Scalars: Copy {
    /// What a closure gets for them.
    type Item: Copy;

    #[doc(hidden)]
    fn trace<'a>(&'a self, bindings: &mut Bindings<'a>) -> Self::Item;
}

impl<T: Traceable> Scalars for &DeviceScalar<T> {
    type Item = ExprOf<T>;

    fn trace<'a>(&'a self, bindings: &mut Bindings<'a>) -> ExprOf<T> {
        // SAFETY: the buffer always has one element.
        unsafe { bindings.table(self.0.as_view()).get_unchecked(Expr::literal(0), None) }
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: IntoScalars),*> IntoScalars for ($($part,)*) {
            type Scalars = ($($part::Scalars,)*);

            fn into_scalars(self) -> Self::Scalars {
                ($(self.$index.into_scalars(),)*)
            }
        }

        impl<$($part: Scalars),*> Scalars for ($($part,)*) {
            type Item = ($($part::Item,)*);

            fn trace<'a>(&'a self, bindings: &mut Bindings<'a>) -> Self::Item {
                ($(self.$index.trace(bindings),)*)
            }
        }
    )*};
}

for_tuples!(tuples);

#[derive(Clone, Copy, Debug)]
pub struct WithScalar<C, S>(C, S);

impl<C: IndexedChain, S: Scalars> IndexedChain for WithScalar<C, S> {}
impl<C: Chain, S: Scalars> Chain for WithScalar<C, S> {
    type Item = (C::Item, S::Item);
    const FILTERED: bool = C::FILTERED;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        let (item, kept) = self.0.trace(index, bindings);
        ((item, self.1.trace(bindings)), kept)
    }
}

impl<C: Chain> Iter<C> {
    /// Pairs each item with the value of a [`DeviceScalar`], or with those of a tuple of them.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[3, 9, 4, 9])?;
    /// let top = x.iter().aggregate_on_device(&queue, safecl::compute::Max)?;
    /// assert_eq!(x.iter().with_scalar(&top).filter(|(x, top)| x.eq(top)).count(&queue)?, 2);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn with_scalar<S: Scalars>(self, scalars: S) -> Iter<WithScalar<C, S>> {
        Iter(WithScalar(self.0, scalars))
    }
}
