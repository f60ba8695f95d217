//! What can be sorted by.

use super::radix::{Direction, sort};
use crate::{
    compute::trace::{Expr, ExprOf, Number, Traceable, Traced, for_tuples},
    error::Result,
    memory::{Sink, ViewMut},
    queue::Queue,
};

/// What [`sort_by_key`](crate::Buffer::sort_by_key) can sort by: a number, a `bool` (`false`
/// first), or a tuple or array of keys, whose first field counts most.
pub trait SortKey: Traced {
    #[doc(hidden)]
    fn sort_by<T: Traceable>(
        queue: &Queue,
        elements: &mut ViewMut<'_, T>,
        key: &dyn Fn(ExprOf<T>) -> Self,
        direction: Direction,
    ) -> Result<()>;
}

macro_rules! stored_keys {
    ($([$($generics:tt)*] $key:ty),*) => {$(
        impl<$($generics)*> SortKey for Expr<$key> {
            fn sort_by<T: Traceable>(
                queue: &Queue,
                elements: &mut ViewMut<'_, T>,
                key: &dyn Fn(ExprOf<T>) -> Self,
                direction: Direction,
            ) -> Result<()> {
                let mut keys = elements.iter().map(key).collect(queue)?;
                sort(queue, keys.as_view_mut(), Some(elements.as_view_mut()), direction)
            }
        }
    )*};
}

stored_keys!([K: Number] K, [] bool);

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: SortKey),*> SortKey for ($($part,)*) {
            fn sort_by<T: Traceable>(
                queue: &Queue,
                elements: &mut ViewMut<'_, T>,
                key: &dyn Fn(ExprOf<T>) -> Self,
                direction: Direction,
            ) -> Result<()> {
                // Each sort is stable, so the field that is sorted by last counts most.
                for field in [$($index),*].into_iter().rev() {
                    $(if field == $index {
                        $part::sort_by(queue, elements, &|element| key(element).$index, direction)?;
                    })*
                }
                Ok(())
            }
        }
    )*};
}

for_tuples!(tuples);

impl<K: SortKey, const N: usize> SortKey for [K; N] {
    fn sort_by<T: Traceable>(
        queue: &Queue,
        elements: &mut ViewMut<'_, T>,
        key: &dyn Fn(ExprOf<T>) -> Self,
        direction: Direction,
    ) -> Result<()> {
        (0..N).rev().try_for_each(|i| K::sort_by(queue, elements, &|item| key(item)[i], direction))
    }
}
