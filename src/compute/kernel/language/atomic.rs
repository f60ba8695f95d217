use std::ops::Index;

use super::{OnDevice, Position, device_methods};
use crate::compute::trace::Number;

/// An array with `D` axes that every work-item may write, in a buffer or in work-group memory.
///
/// For a `&Atomics` parameter the host passes `&mut` of a buffer, a view or a
/// [`GridViewMut`](crate::compute::GridViewMut). [`Group::atomics`](super::Group::atomics) makes one
/// for a group.
///
/// ```
/// use safecl::compute::{Atomics, Item};
///
/// #[safecl::kernel]
/// fn count(item: Item, counts: &Atomics<u32>, digits: &[u8]) {
///     counts[digits[item.index()] as usize].fetch_add(1);
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let digits = safecl::Buffer::from_slice(&queue, &[2, 0, 2, 2])?;
/// let mut counts = safecl::Buffer::zeroed(&queue, 3)?;
/// count(&queue, digits.len(), &mut counts, &digits)?;
/// assert_eq!(counts.to_vec(&queue)?, [1, 0, 3]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Debug)]
pub struct Atomics<T, const D: usize = 1>(OnDevice<T>);

/// One element of [`Atomics`]. Every operation is relaxed: a race leaves one of the stored values,
/// and only a [barrier](super::Group::barrier) or the end of the kernel orders anything.
#[derive(Debug)]
pub struct Atomic<T>(OnDevice<T>);

/// A number of 32 or 64 bits. Those of 64 need a device with 64-bit atomics.
pub trait AtomicNumber: Number {}

/// An integer of 32 or 64 bits.
pub trait AtomicInteger: AtomicNumber {}

impl AtomicNumber for f32 {}
impl AtomicNumber for f64 {}
impl<T: AtomicInteger> AtomicNumber for T {}
impl AtomicInteger for i32 {}
impl AtomicInteger for u32 {}
impl AtomicInteger for i64 {}
impl AtomicInteger for u64 {}

impl<T, const D: usize> Atomics<T, D> {
    device_methods! {
        /// The length of each axis.
        pub fn shape(&self) -> [usize; D];
        /// The element, if the position is inside.
        pub fn get(&self, position: impl Position<D>) -> Option<&Atomic<T>>;
    }
}

impl<T> Atomics<T> {
    device_methods! {
        /// The number of elements.
        pub fn len(&self) -> usize;
        /// Whether there are none.
        pub fn is_empty(&self) -> bool;
    }
}

impl<T, P: Position<D>, const D: usize> Index<P> for Atomics<T, D> {
    type Output = Atomic<T>;

    fn index(&self, _: P) -> &Atomic<T> {
        self.0.absent()
    }
}

impl<T: Number> Atomic<T> {
    device_methods! {
        /// Reads it, at the cost of a plain read.
        pub fn load(&self) -> T;
        /// Writes it, at the cost of a plain write.
        pub fn store(&self, value: T);
    }
}

impl<T: AtomicNumber> Atomic<T> {
    device_methods! {
        /// Writes it, and gives the old value.
        pub fn swap(&self, value: T) -> T;
        /// Adds to it, and gives the old value. A sum of floats rounds by the order of arrival.
        pub fn fetch_add(&self, value: T) -> T;
    }
}

impl<T: AtomicInteger> Atomic<T> {
    device_methods! {
        /// Subtracts from it, and gives the old value.
        pub fn fetch_sub(&self, value: T) -> T;
        /// Keeps the smaller, and gives the old value.
        pub fn fetch_min(&self, value: T) -> T;
        /// Keeps the larger, and gives the old value.
        pub fn fetch_max(&self, value: T) -> T;
        /// Applies `&=`, and gives the old value.
        pub fn fetch_and(&self, value: T) -> T;
        /// Applies `|=`, and gives the old value.
        pub fn fetch_or(&self, value: T) -> T;
        /// Applies `^=`, and gives the old value.
        pub fn fetch_xor(&self, value: T) -> T;
        /// Writes `new` if it holds `expected`, and gives the old value either way.
        pub fn compare_and_swap(&self, expected: T, new: T) -> T;
    }
}
