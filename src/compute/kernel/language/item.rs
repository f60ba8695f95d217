use super::{OnDevice, device_methods};

/// One work-item of a range with `D` axes: the first parameter of a kernel that needs no group.
///
/// The host passes the size of the range for it, as a `usize` or as `[usize; D]`. The kernel runs
/// once for each position in that range, in any order.
///
/// ```
/// use safecl::compute::{Item, Out};
///
/// #[safecl::kernel]
/// fn table(item: Item<2>, products: Out<u32>) {
///     let [x, y] = item.position();
///     products.set((x * y) as u32);
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut products = safecl::Buffer::zeroed(&queue, 6)?;
/// table(&queue, [3, 2], &mut products)?;
/// assert_eq!(products.to_vec(&queue)?, [0, 0, 0, 0, 1, 2]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Item<const D: usize = 1>(OnDevice);

impl<const D: usize> Item<D> {
    device_methods! {
        /// Its position in the range.
        #[doc(alias = "get_global_id")]
        pub fn position(&self) -> [usize; D];
        /// Its position as one number, with the first axis running fastest.
        pub fn index(&self) -> usize;
        /// The size of the range.
        #[doc(alias = "get_global_size")]
        pub fn range(&self) -> [usize; D];
    }
}
