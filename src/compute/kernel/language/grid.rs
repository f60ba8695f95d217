use std::ops::Index;

use super::{OnDevice, device_methods, sealed::Sealed};

/// A position along `D` axes: `[usize; D]`, or a `usize` for one axis.
pub trait Position<const D: usize>: Sealed {}

impl Sealed for usize {}
impl Position<1> for usize {}
impl<const D: usize> Sealed for [usize; D] {}
impl<const D: usize> Position<D> for [usize; D] {}

/// An array with `D` axes that a kernel can read: an input, or the contents of a tile.
///
/// For a `&Grid` parameter the host passes a [`GridView`](crate::compute::GridView). The first axis
/// runs fastest, and `grid[[x, y]]` is checked along each.
///
/// ```
/// use safecl::compute::{Grid, Item, Out};
///
/// #[safecl::kernel]
/// fn slopes(item: Item<2>, slopes: Out<i32>, heights: &Grid<i32>) {
///     let [x, y] = item.position();
///     slopes.set(heights[[x, y]] - heights.clamped([x - 1, y]));
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let heights = safecl::Buffer::from_slice(&queue, &[1, 4, 9, 7, 5, 6])?;
/// let mut result = safecl::Buffer::zeroed(&queue, 6)?;
/// slopes(&queue, [3, 2], &mut result, &heights.grid([3, 2])?)?;
/// assert_eq!(result.to_vec(&queue)?, [0, 3, 5, 0, -2, 1]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Debug)]
pub struct Grid<T, const D: usize = 2>(OnDevice<T>);

impl<T: Copy, const D: usize> Grid<T, D> {
    device_methods! {
        /// The length of each axis.
        pub fn shape(&self) -> [usize; D];
        /// The length of the first axis.
        pub fn width(&self) -> usize;
        /// The element, if the position is inside.
        pub fn get(&self, position: impl Position<D>) -> Option<&T>;
        /// The element, or `default` if the position is outside.
        pub fn get_or(&self, position: impl Position<D>, default: T) -> T;
        /// The nearest element. A coordinate that has wrapped below zero counts as negative.
        pub fn clamped(&self, position: impl Position<D>) -> T;
        /// The element of a grid that repeats along each axis, with negative coordinates likewise.
        pub fn wrapped(&self, position: impl Position<D>) -> T;
    }
}

impl<T> Grid<T, 2> {
    device_methods! {
        /// The length of the second axis.
        pub fn height(&self) -> usize;
        /// The elements at one position of the second axis.
        pub fn row(&self, y: usize) -> &[T];
    }
}

impl<T, P: Position<D>, const D: usize> Index<P> for Grid<T, D> {
    type Output = T;

    fn index(&self, _: P) -> &T {
        self.0.absent()
    }
}
