//! The histogram of floats, in bins of equal width.
//!
//! Float arithmetic gives an item's bin only roughly. So that estimate picks the nearest edge, and
//! an exact comparison with the edge decides which side the item is on.

use std::ops::Range;

use super::{
    count::count,
    edges::{Edges, smallest_normal},
};
use crate::{
    compute::{
        iter::{Chain, Iter},
        number::{digits, float},
        trace::{Expr, Float, Table},
    },
    error::{Error, Result},
    memory::Buffer,
    queue::Queue,
};

impl<T: Float + Into<f64>, C: Chain<Item = Expr<T>>> Iter<C> {
    /// How many items fall in each of `bins` equal parts of `range`. Items outside it, and NaNs,
    /// are not counted. Bin `k` starts at exactly `start + k * (end - start) / bins`, with no
    /// rounding, and includes that value.
    ///
    /// ```
    /// # use safecl::{Buffer, Context, Device, Queue};
    /// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
    /// let x = Buffer::from_slice(&queue, &[0.1f32, 0.6, 0.7, 1.0])?;
    /// assert_eq!(x.iter().histogram_in(&queue, 0.0..1.0, 2)?.to_vec(&queue)?, [1, 2]);
    /// # Ok::<(), safecl::Error>(())
    /// ```
    #[doc(alias = "histogram_even")]
    pub fn histogram_in(self, queue: &Queue, range: Range<T>, bins: usize) -> Result<Buffer<u64>> {
        let Range { start, end } = range;
        let width = T::from_f64(end.into() - start.into()).into();
        let scale = T::from_f64(bins.max(1) as f64 / width);
        if !(width > 0.0 && width.is_finite() && scale.into().is_finite()) {
            return Err(Error::invalid_input(format_args!(
                "cannot divide {range:?} into {bins} bins: their width must be finite and above zero"
            )));
        }
        let counts = Buffer::zeroed(queue, bins)?;
        let edges = Edges { start, end, bins: bins.max(1) as u64 };
        let inside = self.filter(move |x| x.ge(start) & x.lt(end));
        let nearest_edge = move |x: Expr<T>| (x - start) * scale + float(0.5);
        let steps = search_steps::<T>(bins, width, scale.into());

        if steps == 1 && edges.scaled_are_exact() {
            // `x` is below edge `k` if `bins * x < bins * start + k * width`. Nothing on the right
            // is rounded, and the one rounding of `mul_add` keeps the sign of the difference.
            let [bins, first, width] =
                [bins as f64, bins as f64 * start.into(), width].map(T::from_f64);
            let bin = move |x: Expr<T>| {
                let edge = nearest_edge(x).trunc();
                let is_below = x.mul_add(bins, -(edge * width + first)).lt(float(0.0));
                edge.cast::<i64>() - is_below.cast::<i64>()
            };
            return count(queue, inside.map(bin), counts);
        }

        let table = Buffer::from_slice(queue, &edges.rounded_up())?;
        let bin = move |(x, table): (Expr<T>, Table<T>)| {
            let lowest = nearest_edge(x).cast::<i64>() - (1 << (steps - 1));
            (0..steps).rev().fold(lowest.max(0), |bin, step| {
                let higher = bin + (1 << step);
                x.ge(table.get_or(higher, end)).select(higher, bin)
            })
        };
        count(queue, inside.with(&table).map(bin), counts)
    }
}

/// How many steps of a binary search cover the error of an estimated bin. It is one, except for
/// about a million bins of `f32`, or a range at the limits of its type.
fn search_steps<T: Float + Into<f64>>(bins: usize, width: f64, scale: f64) -> u32 {
    let rounding = 8.0 * bins as f64 * 0.5f64.powi(digits::<T>() as i32);
    // The difference or the scale may be subnormal, and a device may flush it to zero.
    let error = rounding + smallest_normal::<T>() * scale + smallest_normal::<T>() * width;
    ((2.0 * (error + 0.5)).ceil() as u64).next_power_of_two().ilog2().max(1)
}
