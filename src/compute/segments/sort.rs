//! Sorting each segment in place.

use super::{layout::Layout, offsets::Offsets};
use crate::{
    compute::{
        grid::{GridViewMut, rows_apart},
        sort::{Direction, sort_rows, sort_segments},
        trace::{Number, Traceable},
    },
    error::{AlgorithmError, Result},
    memory::{Sink, Source, ViewMut, Window},
    queue::Queue,
};

/// Borrowed elements that are divided into rows, columns or segments, to sort each by itself.
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let mut x = Buffer::from_slice(&queue, &[6, 4, 5, 3, 1, 2])?;
/// x.grid_mut([3, 2])?.rows_mut().sort(&queue)?;
/// assert_eq!(x.to_vec(&queue)?, [4, 5, 6, 1, 2, 3]);
/// x.grid_mut([3, 2])?.columns_mut().sort(&queue)?;
/// assert_eq!(x.to_vec(&queue)?, [1, 2, 3, 4, 5, 6]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Debug)]
pub struct SegmentsMut<'a, T: Number> {
    /// For a part of a grid, this includes what lies between its rows.
    elements: ViewMut<'a, T>,
    /// The distance between the rows of a grid.
    pitch: usize,
    layout: Layout<'a>,
}

impl<T: Number> GridViewMut<'_, T> {
    /// The elements, divided into rows. See [`SegmentsMut`].
    pub fn rows_mut(&mut self) -> SegmentsMut<'_, T> {
        self.divided(Layout::Rows)
    }

    /// The elements, divided into columns. See [`SegmentsMut`].
    pub fn columns_mut(&mut self) -> SegmentsMut<'_, T> {
        self.divided(Layout::Columns)
    }

    fn divided(&mut self, layout: fn([u64; 2]) -> Layout<'static>) -> SegmentsMut<'_, T> {
        let layout = layout(self.shape().map(|len| len as u64));
        SegmentsMut {
            elements: ViewMut::new(self.0.covered::<T>()),
            pitch: self.0.pitches[1],
            layout,
        }
    }
}

for_sinks! {
    /// The elements, divided at these [`Offsets`], of which the last must be their number.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue, compute::Offsets};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let offsets = Offsets::new(&queue, &Buffer::from_slice(&queue, &[0, 3, 5])?)?;
    /// let mut x = Buffer::from_slice(&queue, &[5, 3, 4, 2, 1])?;
    /// x.segments_mut(&offsets).sort(&queue)?;
    /// assert_eq!(x.to_vec(&queue)?, [3, 4, 5, 1, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "segmented_sort")]
    pub fn segments_mut<'s>(&'s mut self, offsets: &'s Offsets) -> SegmentsMut<'s, T> {
        SegmentsMut { elements: self.as_view_mut(), pitch: 0, layout: Layout::Offsets(offsets) }
    }
}

impl<T: Number> SegmentsMut<'_, T> {
    /// Sorts each segment from least to greatest, floats in the order of [`f32::total_cmp`].
    pub fn sort(&mut self, queue: &Queue) -> Result<()> {
        self.sort_pairs::<T>(queue, None, Direction::Ascending)
    }

    /// [`sort`](Self::sort), from greatest to least.
    pub fn sort_descending(&mut self, queue: &Queue) -> Result<()> {
        self.sort_pairs::<T>(queue, None, Direction::Descending)
    }

    /// Sorts each segment, and moves each of `values` with its key. There is one for each element,
    /// row after row. The values of equal keys keep their order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut distances = Buffer::from_slice(&queue, &[0.7f32, 0.2, 0.5, 0.1, 0.9, 0.4])?;
    /// let mut nearest = safecl::range(0..3u32).repeat(2).collect(&queue)?;
    /// distances.grid_mut([3, 2])?.rows_mut().sort_with_values(&queue, &mut nearest)?;
    /// assert_eq!(nearest.to_vec(&queue)?, [1, 2, 0, 0, 2, 1]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "argsort")]
    pub fn sort_with_values<V: Traceable>(
        &mut self,
        queue: &Queue,
        values: &mut impl Sink<V>,
    ) -> Result<()> {
        self.sort_pairs(queue, Some(values.as_view_mut()), Direction::Ascending)
    }

    /// [`sort_with_values`](Self::sort_with_values), from the greatest key to the least. The values
    /// of equal keys still keep their order.
    pub fn sort_with_values_descending<V: Traceable>(
        &mut self,
        queue: &Queue,
        values: &mut impl Sink<V>,
    ) -> Result<()> {
        self.sort_pairs(queue, Some(values.as_view_mut()), Direction::Descending)
    }

    fn sort_pairs<V: Traceable>(
        &mut self,
        queue: &Queue,
        values: Option<ViewMut<'_, V>>,
        direction: Direction,
    ) -> Result<()> {
        let len = match self.layout {
            Layout::Rows([width, height]) | Layout::Columns([width, height]) => width * height,
            Layout::Offsets(_) => self.layout.check(&self.elements.iter().0)?,
        };
        if let Some(values) = &values {
            AlgorithmError::equal_lengths("sort_with_values", len, values.len() as u64)?;
        }
        let keys = self.elements.as_view_mut();
        match self.layout {
            Layout::Offsets(offsets) => {
                sort_segments(queue, keys, values, offsets.owners()?.to_buffer(queue)?, direction)
            }
            Layout::Rows(shape) => without_gaps(queue, keys, shape, self.pitch, |keys, shape| {
                sort_rows(queue, keys, values, shape[0], direction)
            }),
            Layout::Columns(shape) => {
                without_gaps(queue, keys, shape, self.pitch, |keys, shape| {
                    sort_columns(queue, keys, values, shape, direction)
                })
            }
        }
    }
}

/// Calls `change` with the rows next to each other: in a copy, if they are part of wider ones.
fn without_gaps<T: Number>(
    queue: &Queue,
    mut elements: ViewMut<'_, T>,
    shape: [u64; 2],
    pitch: usize,
    change: impl FnOnce(ViewMut<'_, T>, [usize; 2]) -> Result<()>,
) -> Result<()> {
    let shape @ [width, height] = shape.map(|len| len as usize);
    if elements.len() == width * height {
        return change(elements, shape);
    }
    // The last row ends early, so it is not part of a window.
    let (most, last) = ([width, height - 1], (height - 1) * pitch);
    let (wide, narrow) = (Window::new([pitch, height - 1]), Window::new(most));
    let mut copy = rows_apart(elements.as_view(), shape, pitch).collect(queue)?;
    change(copy.as_view_mut(), shape)?;
    elements.copy_rect_from(queue, wide, &copy, narrow, most)?;
    elements.slice_mut(last..)?.copy_from(queue, &copy.slice(copy.len() - width..)?)
}

fn sort_columns<K: Number, V: Traceable>(
    queue: &Queue,
    mut keys: ViewMut<'_, K>,
    values: Option<ViewMut<'_, V>>,
    [width, height]: [usize; 2],
    direction: Direction,
) -> Result<()> {
    let mut sorted = keys.grid([width, height])?.transpose(queue)?;
    let moved = values.as_ref().map(|values| values.grid([width, height])?.transpose(queue));
    let mut moved = moved.transpose()?;
    sort_rows(
        queue,
        sorted.as_view_mut(),
        moved.as_mut().map(Sink::as_view_mut),
        height,
        direction,
    )?;
    // Whatever can be refused comes before the first key is moved.
    let moved = moved.map(|moved| moved.grid([height, width])?.transpose(queue)).transpose()?;
    sorted.grid([height, width])?.transpose_into(queue, &mut keys)?;
    values.zip(moved).map_or(Ok(()), |(mut values, moved)| values.copy_from(queue, &moved))
}
