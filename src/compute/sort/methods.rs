//! The sorting methods of buffers and views.

use super::{
    key::SortKey,
    radix::{Direction, sort},
};
use crate::{
    compute::trace::{ExprOf, IntoTraced, Number, Traceable, call},
    element::Element,
    error::{AlgorithmError, Result},
    memory::Sink,
    queue::Queue,
};

fn sort_keys<K: Number>(
    queue: &Queue,
    keys: &mut impl Sink<K>,
    direction: Direction,
) -> Result<()> {
    sort::<K, K>(queue, keys.as_view_mut(), None, direction)
}

fn sort_pairs<K: Number, V: Element>(
    queue: &Queue,
    keys: &mut impl Sink<K>,
    values: &mut impl Sink<V>,
    direction: Direction,
) -> Result<()> {
    let (keys, values) = (keys.as_view_mut(), values.as_view_mut());
    AlgorithmError::equal_lengths("sort_with_values", keys.len() as u64, values.len() as u64)?;
    sort(queue, keys, Some(values), direction)
}

fn sort_by_key<T: Traceable, K: IntoTraced<Traced: SortKey>>(
    queue: &Queue,
    elements: &mut impl Sink<T>,
    f: impl Fn(ExprOf<T>) -> K,
    direction: Direction,
) -> Result<()> {
    let key = |element| call(&f, |f| f(element).into_traced());
    SortKey::sort_by(queue, &mut elements.as_view_mut(), &key, direction)
}

for_sinks! {
    /// Sorts the elements from least to greatest, floats in the order of
    /// [`f32::total_cmp`]. While it runs, it takes as much device memory again.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, -1, 2, 0])?;
    /// x.sort(&queue)?;
    /// assert_eq!(x.to_vec(&queue)?, [-1, 0, 2, 3]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "radix_sort")]
    pub fn sort(&mut self, queue: &Queue) -> Result<()> {
        sort_keys(queue, self, Direction::Ascending)
    }

    /// [`sort`](Self::sort), from greatest to least.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3, 1, 4, 1])?;
    /// x.sort_descending(&queue)?;
    /// assert_eq!(x.to_vec(&queue)?, [4, 3, 1, 1]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn sort_descending(&mut self, queue: &Queue) -> Result<()> {
        sort_keys(queue, self, Direction::Descending)
    }

    /// Sorts these keys, and moves each of `values`, which must be as long, with its key.
    /// The values of equal keys keep their order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut depths = Buffer::from_slice(&queue, &[0.7f32, 0.2, 0.5])?;
    /// let mut colours = Buffer::from_slice(&queue, &[[9u8, 0, 0], [0, 9, 0], [0, 0, 9]])?;
    /// depths.sort_with_values(&queue, &mut colours)?;
    /// assert_eq!(colours.to_vec(&queue)?, [[0, 9, 0], [0, 0, 9], [9, 0, 0]]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias("sort_pairs", "argsort"))]
    pub fn sort_with_values<V: Element>(
        &mut self,
        queue: &Queue,
        values: &mut impl Sink<V>,
    ) -> Result<()> {
        sort_pairs(queue, self, values, Direction::Ascending)
    }

    /// [`sort_with_values`](Self::sort_with_values), from the greatest key to the least.
    /// The values of equal keys still keep their order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut scores = Buffer::from_slice(&queue, &[0.3f32, 0.9, 0.1])?;
    /// let mut order = Buffer::from_slice(&queue, &[0u32, 1, 2])?;
    /// scores.sort_with_values_descending(&queue, &mut order)?;
    /// assert_eq!(order.to_vec(&queue)?, [1, 0, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn sort_with_values_descending<V: Element>(
        &mut self,
        queue: &Queue,
        values: &mut impl Sink<V>,
    ) -> Result<()> {
        sort_pairs(queue, self, values, Direction::Descending)
    }
}

for_sinks! {
    T: Traceable;

    /// Sorts the elements by `f(element)`, which is a number, a `bool` or a tuple of them.
    /// Elements with equal keys keep their order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[3.0f32, -1.0, -3.0, 2.0])?;
    /// x.sort_by_key(&queue, |x| x.abs())?;
    /// assert_eq!(x.to_vec(&queue)?, [-1.0, 2.0, 3.0, -3.0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn sort_by_key<K: IntoTraced<Traced: SortKey>>(
        &mut self,
        queue: &Queue,
        f: impl Fn(ExprOf<T>) -> K,
    ) -> Result<()> {
        sort_by_key(queue, self, f, Direction::Ascending)
    }

    /// [`sort_by_key`](Self::sort_by_key), from the greatest key to the least. Elements
    /// with equal keys still keep their order.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let mut x = Buffer::from_slice(&queue, &[1.0f32, -3.0, 2.0])?;
    /// x.sort_by_key_descending(&queue, |x| x.abs())?;
    /// assert_eq!(x.to_vec(&queue)?, [-3.0, 2.0, 1.0]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    pub fn sort_by_key_descending<K: IntoTraced<Traced: SortKey>>(
        &mut self,
        queue: &Queue,
        f: impl Fn(ExprOf<T>) -> K,
    ) -> Result<()> {
        sort_by_key(queue, self, f, Direction::Descending)
    }
}
