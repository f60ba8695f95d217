use super::{Atomics, Grid, OnDevice, device_methods};
use crate::compute::{
    kernel::{Scalar, Value},
    trace::Number,
};

/// A work-item and its group: the first parameter of a kernel whose work-items cooperate.
///
/// The attribute gives the size of a group, and the host passes the size of the range. Only whole
/// groups run, so the last ones may reach past the range. Those work-items run too, but own no
/// place of an [`Out`](super::Out).
///
/// A *group operation* is any method from [`barrier`](Self::barrier) on, and those of a [`Row`] or a
/// [`Tile`]. All the work-items of a group must reach it together, or the launch is refused.
///
/// ```
/// use safecl::compute::{Group, Out, PerGroup};
///
/// #[safecl::kernel(group = 4)]
/// fn sums(group: Group, totals: Out<u32, PerGroup>, values: &[u32]) {
///     let own = values.get(group.index()).copied().unwrap_or(0);
///     totals.set(group.sum(own));
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let values = safecl::Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
/// let mut totals = safecl::Buffer::zeroed(&queue, 2)?;
/// sums(&queue, values.len(), &mut totals, &values)?;
/// assert_eq!(totals.to_vec(&queue)?, [10, 11]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Group<const D: usize = 1>(OnDevice);

/// The work-items of a [`Group`] that differ only along the first axis. Each row combines its own
/// values, but the whole group must make the call.
#[derive(Clone, Copy, Debug)]
pub struct Row(OnDevice);

/// Work-group memory, through which the work-items of a [`Group`] publish values to each other.
///
/// Publishing borrows the tile mutably and gives a view that can only be read. So no work-item sees
/// a value that is being written, and a view of older contents does not compile.
///
/// ```
/// use safecl::compute::{Group, Out};
///
/// #[safecl::kernel(group = 3)]
/// fn reverse_threes(group: Group, values: Out<u32>) {
///     let mut tile = group.tile();
///     let all = tile.share(values.get());
///     values.set(all[2 - group.local_index()]);
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut values = safecl::Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
/// reverse_threes(&queue, 6, &mut values)?;
/// assert_eq!(values.to_vec(&queue)?, [3, 2, 1, 6, 5, 4]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Debug)]
#[doc(alias("local", "shared memory"))]
pub struct Tile<T, const D: usize = 1>(OnDevice<T>);

macro_rules! collectives {
    () => {
        device_methods! {
            /// Everyone's value, combined in the order of their local indices. `combine` must be
            /// associative; floats may round differently from one kind of device to another.
            pub fn reduce[T: Value](&self, value: T, combine: impl Fn(T, T) -> T) -> T;
            /// The sum of everyone's value.
            pub fn sum[T: Scalar](&self, value: T) -> T;
            /// Whether the condition holds for anyone.
            pub fn any(&self, condition: bool) -> bool;
            /// Whether the condition holds for everyone.
            pub fn all(&self, condition: bool) -> bool;
            /// Like [`reduce`](Self::reduce), for the values up to this work-item's own.
            pub fn scan[T: Value](&self, value: T, combine: impl Fn(T, T) -> T) -> T;
            /// `start`, combined with the values before this work-item's own.
            pub fn exclusive_scan[T: Value](&self, value: T, start: T, combine: impl Fn(T, T) -> T) -> T;
            /// The value of the work-item that is at the index `from` among those that take part.
            pub fn broadcast[T: Value](&self, value: T, from: usize) -> T;
        }
    };
}

impl<const D: usize> Group<D> {
    device_methods! {
        /// The work-item's position in the range. It may lie past the end, and in a halo it may have
        /// wrapped below zero.
        pub fn position(&self) -> [usize; D];
        /// That position as one number, with the first axis running fastest.
        pub fn index(&self) -> usize;
        /// The size of the range.
        pub fn range(&self) -> [usize; D];
        /// Whether the work-item is within the range, and not in the group's halo.
        pub fn is_inside(&self) -> bool;
        /// The work-item's position in its group.
        #[doc(alias = "get_local_id")]
        pub fn local_position(&self) -> [usize; D];
        /// That position as one number.
        pub fn local_index(&self) -> usize;
        /// The group's position among the groups.
        #[doc(alias = "get_group_id")]
        pub fn group_position(&self) -> [usize; D];
        /// That position as one number.
        pub fn group_index(&self) -> usize;
        /// The [`position`](Self::position) of the group's first work-item.
        pub fn origin(&self) -> [usize; D];
        /// The size of the group.
        #[doc(alias = "get_local_size")]
        pub fn size(&self) -> [usize; D];
        /// The work-item's row.
        pub fn row(&self) -> Row;
        /// A new tile, with nothing in it.
        pub fn tile[T: Value](&self) -> Tile<T, D>;
        /// Waits for the whole group. What any of it wrote to [`Atomics`] before, all of it sees
        /// afterwards. Tiles need no barrier of yours.
        pub fn barrier(&self);
        /// A new array in work-group memory, with `value` in every element.
        pub fn atomics[T: Number, const E: usize](&self, shape: [usize; E], value: T) -> &'static Atomics<T, E>;
    }

    collectives!();
}

impl Row {
    collectives!();
}

#[allow(unused_variables)]
impl<T: Value, const D: usize> Tile<T, D> {
    /// Publishes each work-item's value at its local position.
    pub fn share(&mut self, value: T) -> &Grid<T, D> {
        self.0.absent()
    }

    /// Publishes `value_at(position)` for each position of `shape`, which may be larger than the
    /// group, and may be computed from the kernel's arguments.
    ///
    /// The group shares out the positions, so a value must not depend on which work-item computes it.
    pub fn fill<const E: usize>(
        &mut self,
        shape: [usize; E],
        value_at: impl Fn([usize; E]) -> T,
    ) -> &Grid<T, E> {
        self.0.absent()
    }
}
