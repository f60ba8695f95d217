//! Sizes and positions in 2D and 3D arrays.

use crate::{
    error::{MemoryError, Result},
    ffi::RectLayout,
};

/// A size or position in one to three dimensions: a `usize`, or an array or tuple of them with x
/// first.
pub trait Extent: Copy + sealed::Extent {}

mod sealed {
    pub trait Extent {
        const DIMENSIONS: usize;

        /// In three dimensions, with `missing` for those that it lacks.
        fn padded(self, missing: usize) -> [usize; 3];
    }
}

impl Extent for usize {}

impl sealed::Extent for usize {
    const DIMENSIONS: usize = 1;

    #[inline]
    fn padded(self, missing: usize) -> [usize; 3] {
        [self, missing, missing]
    }
}

macro_rules! lists {
    ($($list:ty: $dimensions:literal),+) => {$(
        impl Extent for $list {}

        impl sealed::Extent for $list {
            const DIMENSIONS: usize = $dimensions;

            #[inline]
            fn padded(self, missing: usize) -> [usize; 3] {
                let given: [usize; $dimensions] = self.into();
                std::array::from_fn(|d| given.get(d).copied().unwrap_or(missing))
            }
        }
    )+};
}

lists!([usize; 1]: 1, [usize; 2]: 2, [usize; 3]: 3, (usize, usize): 2, (usize, usize, usize): 3);

/// A position in memory that is laid out as a 2D or 3D array, with x running fastest.
///
/// ```
/// use safecl::{Buffer, Window};
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
///
/// let grid = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6, 7, 8, 9u8])?;
/// let mut corner = [0; 4];
/// grid.read_rect(&queue, Window::new([3, 3]).at([1, 1]), &mut corner, Window::new([2, 2]), [2, 2])?;
/// assert_eq!(corner, [5, 6, 8, 9]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    shape: [usize; 3],
    origin: [usize; 3],
}

impl Window {
    /// The first element of an array of this width, height and depth, in elements.
    pub fn new(shape: impl Extent) -> Self {
        Self { shape: shape.padded(1), origin: [0; 3] }
    }

    /// The element at `origin` of the same array.
    #[must_use]
    pub fn at(self, origin: impl Extent) -> Self {
        Self { origin: origin.padded(0), ..self }
    }

    /// Checks a rectangle in an array that takes up `bytes` from byte `offset`. `None` if empty.
    pub(crate) fn layout<T>(
        self,
        side: &'static str,
        offset: usize,
        bytes: usize,
        size: [usize; 3],
    ) -> Result<Option<RectLayout>> {
        let (Self { shape, origin }, len) = (self, bytes / size_of::<T>());
        let elements =
            shape.iter().try_fold(1usize, |product, &extent| product.checked_mul(extent));
        if elements.is_none_or(|elements| elements > len) {
            return Err(MemoryError::ShapeTooLarge { side, shape, len }.into());
        }
        check_rectangle(side, origin, size, shape)?;
        Ok((!size.contains(&0)).then(|| {
            let row_pitch = shape[0] * size_of::<T>();
            let origin = [offset + origin[0] * size_of::<T>(), origin[1], origin[2]];
            RectLayout { origin, row_pitch, slice_pitch: row_pitch * shape[1] }
        }))
    }
}

/// `side` is the array's part in the operation, for the error.
pub(crate) fn check_rectangle(
    side: &'static str,
    origin: [usize; 3],
    size: [usize; 3],
    shape: [usize; 3],
) -> Result<()> {
    if (0..3).any(|d| origin[d].checked_add(size[d]).is_none_or(|end| end > shape[d])) {
        return Err(MemoryError::RectOutOfBounds { side, origin, size, shape }.into());
    }
    Ok(())
}
