//! A glance at a buffer's values.

use std::fmt;

use super::View;
use crate::{element::Element, error::Result, queue::Queue};

/// How many values are shown from each end.
const EDGE: usize = 4;

/// The first and last values of a buffer or a view, to print. A format's options, such as `{:.2}`
/// or `{:x?}`, apply to each value.
///
/// ```
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let x = safecl::Buffer::from_slice(&queue, &Vec::from_iter(0..100u32))?;
/// assert_eq!(x.preview(&queue)?.to_string(), "100 x u32: [0, 1, 2, 3, ..., 96, 97, 98, 99]");
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a preview is for printing"]
pub struct Preview<T> {
    len: usize,
    first: Vec<T>,
    last: Vec<T>,
}

impl<T: Element> Preview<T> {
    pub(super) fn new(queue: &Queue, view: View<'_, T>) -> Result<Self> {
        let len = view.len();
        let first = view.slice(..len.min(EDGE))?.to_vec(queue)?;
        let last = view.slice(len.saturating_sub(EDGE).max(first.len())..)?.to_vec(queue)?;
        Ok(Self { len, first, last })
    }
}

impl<T: Element + fmt::Debug> fmt::Display for Preview<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {}: ", self.len, T::TYPE)?;
        let mut list = f.debug_list();
        list.entries(&self.first);
        if self.len > 2 * EDGE {
            list.entry(&fmt::from_fn(|f| f.write_str("...")));
        }
        list.entries(&self.last).finish()
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for Preview<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
