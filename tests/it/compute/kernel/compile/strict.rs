//! A crate with strict lints.

#![forbid(unsafe_code)]
#![deny(unused, missing_docs, missing_debug_implementations)]
#![warn(clippy::pedantic, unused_qualifications, unreachable_pub, unused_results)]

use safecl::compute::{Atomics, Group, Item, Out, Scalar};

/// Adds up an array.
#[safecl::device]
#[must_use]
pub fn total<T: Scalar, const N: usize>(values: [T; N]) -> T {
    values.iter().fold(T::default(), |sum, &value| sum + value)
}

#[safecl::device]
fn twice(value: u32) -> u32 {
    value * 2
}

/// Has no use for its work-item.
#[safecl::kernel]
pub fn constant(_item: Item, out: Out<u32>, mut value: u32) {
    value += 1;
    out.set(total([twice(value), 3]));
}

/// Counts in groups.
#[safecl::kernel(group = 4)]
pub fn count(group: Group, counts: &Atomics<u32>, values: &[u32]) {
    let own = values.get(group.index()).copied().unwrap_or(0);
    assert_ne!(own, 9);
    if matches!(own, 1..5) {
        _ = counts[0].fetch_add(own);
    }
}

macro_rules! setter {
    ($name:ident, $value:expr) => {
        /// Sets each element.
        #[safecl::kernel]
        pub fn $name(_: Item, out: Out<u32>) {
            out.set($value);
        }
    };
}

setter!(three, 1 + 2);

/// Adds up the large items.
///
/// # Errors
///
/// Those of `sum`.
pub fn sum_above(queue: &safecl::Queue, x: &safecl::Buffer<u32>, limit: u32) -> safecl::Result<u32> {
    let large = x.iter().filter(safecl::closure!(move |x| x > limit && x != 9));
    let doubled = large.map(safecl::closure!(|mut x| {
        x += 1;
        twice(x)
    }));
    doubled.sum(queue)
}
