use super::{OnDevice, Position, device_methods, sealed};
use crate::compute::kernel::signature::Places;

/// The places of an output that belong to this work-item. No other can write them.
///
/// The host passes `&mut` of a buffer, a view or a [`GridViewMut`](crate::compute::GridViewMut),
/// whose size must be the one that the range and the layout `L` give. By default each work-item owns
/// the element at its own position. Where a place does not exist, as for a work-item outside the
/// range, `set` does nothing and `get` gives zeros.
///
/// ```
/// use safecl::compute::{Block, Item, Out};
///
/// #[safecl::kernel]
/// fn powers(item: Item, pairs: Out<u32, Block<2>>) {
///     let n = item.index() as u32;
///     pairs.set_at(0, n * n);
///     pairs.set_at(1, n * n * n);
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut pairs = safecl::Buffer::zeroed(&queue, 5)?;
/// powers(&queue, 3, &mut pairs)?;
/// assert_eq!(pairs.to_vec(&queue)?, [0, 0, 1, 1, 4]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Out<T, L = Block<1>>(OnDevice<(T, L)>);

/// How the elements of an [`Out`] are dealt out.
pub trait Layout: sealed::Layout + 'static {}

/// Each work-item owns `W` by `H` neighbouring elements. The range is the output's shape divided by
/// the block's, rounded up.
#[derive(Clone, Copy, Debug)]
pub enum Block<const W: usize, const H: usize = 1> {}

/// Each work-item owns `W` by `H` elements that lie a group's size apart, so that neighbouring
/// work-items write neighbouring elements. The range is as for a [`Block`].
///
/// A group's places are dealt out among all its work-items, so those outside the range may own some.
#[derive(Clone, Copy, Debug)]
pub enum Strided<const W: usize, const H: usize = 1> {}

/// Each [`Row`](super::Row) of a group owns one element. The whole row must call `set`, and the
/// value of its first work-item is kept; `get` too works only for that one.
#[derive(Clone, Copy, Debug)]
pub enum PerRow {}

/// Each group owns one element, as a row does with [`PerRow`].
#[derive(Clone, Copy, Debug)]
pub enum PerGroup {}

impl<L: sealed::Layout + 'static> Layout for L {}

impl<const W: usize, const H: usize> sealed::Layout for Block<W, H> {
    const PLACES: Places = Places::Block(block(W, H));
}

impl<const W: usize, const H: usize> sealed::Layout for Strided<W, H> {
    const PLACES: Places = Places::Strided(block(W, H));
}

impl sealed::Layout for PerRow {
    const PLACES: Places = Places::PerRow;
}

impl sealed::Layout for PerGroup {
    const PLACES: Places = Places::PerGroup;
}

const fn block(width: usize, height: usize) -> [usize; 3] {
    assert!(0 < width && width <= 1 << 12, "a work-item owns 1 to 4,096 places along an axis");
    assert!(0 < height && height <= 1 << 12, "a work-item owns 1 to 4,096 places along an axis");
    [width, height, 1]
}

impl<T, L: Layout> Out<T, L> {
    device_methods! {
        /// What the first place holds.
        pub fn get(&self) -> T;
        /// Writes the first place.
        pub fn set(&self, value: T);
    }
}

macro_rules! several_places {
    ($($layout:ident),+) => {$(
        impl<T, const W: usize, const H: usize> Out<T, $layout<W, H>> {
            device_methods! {
                /// What one of the places holds. `place` is checked against `W` and `H`.
                pub fn get_at[const D: usize](&self, place: impl Position<D>) -> T;
                /// Writes one of the places.
                pub fn set_at[const D: usize](&self, place: impl Position<D>, value: T);
                /// Where one of the places is in the output, which has `D` axes.
                pub fn position_at[const D: usize](&self, place: [usize; D]) -> [usize; D];
            }
        }
    )+};
}

several_places!(Block, Strided);
