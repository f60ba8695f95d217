//! To and from the `ndarray` crate's arrays. On the device, the last axis runs fastest.

use ndarray::{Array, Array2, Array3, ArrayRef, ArrayRef2, ArrayRef3, Dimension, IntoDimension};

use crate::{
    element::Element,
    error::{Error, OutOfMemory, Result},
    memory::{
        Buffer,
        image::{Image2d, Image3d, Pixel},
    },
    queue::Queue,
};

/// Lends the elements in row-major order, with a copy only if they are not laid out so.
fn in_rows<T: Element, D: Dimension, R>(
    queue: &Queue,
    array: &ArrayRef<T, D>,
    lend: impl FnOnce(&[T]) -> Result<R>,
) -> Result<R> {
    if let Some(elements) = array.as_slice() {
        return lend(elements);
    }
    // A broadcast view can be far larger than any memory.
    let requested = array.len() as u128 * size_of::<T>() as u128;
    queue.context().0.pool.check_size(requested)?;
    let mut elements = Vec::new();
    elements.try_reserve_exact(array.len()).map_err(|_| OutOfMemory::Host { requested })?;
    array.iter().for_each(|element| elements.push(*element));
    lend(&elements)
}

impl<T: Element> Buffer<T> {
    /// A buffer with a copy of `array` in row-major order, whatever its strides.
    ///
    /// ```
    /// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
    /// let matrix = ndarray::array![[1, 2, 3], [4, 5, 6u8]];
    /// let buffer = safecl::Buffer::from_array(&queue, &matrix.t())?;
    /// assert_eq!(buffer.to_vec(&queue)?, [1, 4, 2, 5, 3, 6]);
    /// assert_eq!(buffer.to_array(&queue, (3, 2))?, matrix.t());
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn from_array<D: Dimension>(queue: &Queue, array: &ArrayRef<T, D>) -> Result<Self> {
        in_rows(queue, array, |elements| Self::from_slice(queue, elements))
    }

    /// Waits for earlier writes, and copies the elements into a new array of this shape.
    pub fn to_array<D: IntoDimension>(&self, queue: &Queue, shape: D) -> Result<Array<T, D::Dim>> {
        let shape = shape.into_dimension();
        if shape.size_checked() != Some(self.len()) {
            return Err(Error::invalid_input(format_args!(
                "{} elements do not make an array of shape {shape:?}",
                self.len()
            )));
        }
        Array::from_shape_vec(shape, self.to_vec(queue)?).map_err(Error::invalid_input)
    }
}

impl<P: Pixel> Image2d<P> {
    /// An image with a copy of `array`, whose axes are y and x.
    pub fn from_array(queue: &Queue, array: &ArrayRef2<P::Value>) -> Result<Self> {
        let (height, width) = array.dim();
        in_rows(queue, array, |pixels| Self::from_slice(queue, [width, height], pixels))
    }

    /// Waits for earlier writes, and copies the pixels into a new array, whose axes are y and x.
    pub fn to_array(&self, queue: &Queue) -> Result<Array2<P::Value>> {
        let [width, height] = self.size();
        Array::from_shape_vec((height, width), self.to_vec(queue)?).map_err(Error::invalid_input)
    }
}

impl<P: Pixel> Image3d<P> {
    /// An image with a copy of `array`, whose axes are z, y and x.
    pub fn from_array(queue: &Queue, array: &ArrayRef3<P::Value>) -> Result<Self> {
        let (depth, height, width) = array.dim();
        in_rows(queue, array, |pixels| Self::from_slice(queue, [width, height, depth], pixels))
    }

    /// Waits for earlier writes, and copies the pixels into a new array, whose axes are z, y and x.
    pub fn to_array(&self, queue: &Queue) -> Result<Array3<P::Value>> {
        let [width, height, depth] = self.size();
        Array::from_shape_vec((depth, height, width), self.to_vec(queue)?)
            .map_err(Error::invalid_input)
    }
}
