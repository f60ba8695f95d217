//! The sources of chains, and the adaptors that leave each item at its index.

use std::{marker::PhantomData, ops::Range};

use super::chain::{Chain, IndexedChain, Step};
use crate::{
    compute::{
        engine::Bindings,
        trace::{Expr, ExprOf, Integer, IntoTraced, Table, Traceable, call, only_if},
    },
    error::{AlgorithmError, Result},
    memory::View,
};

/// The elements of a buffer or view.
#[derive(Clone, Copy, Debug)]
pub struct Elements<'v, T: Traceable>(pub View<'v, T>);

impl<T: Traceable> IndexedChain for Elements<'_, T> {}
impl<T: Traceable> Chain for Elements<'_, T> {
    type Item = ExprOf<T>;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        Ok(self.0.len() as u64)
    }

    fn trace<'a>(&'a self, _: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<ExprOf<T>> {
        (bindings.stream(self.0), None)
    }
}

/// A type that [`range`](crate::range) can count in: an [`Integer`], or `usize`, which is `u64` on
/// the device.
pub trait RangeIndex: Copy + sealed::Widen {
    /// The type of the items.
    type Item: Integer;
}

mod sealed {
    pub trait Widen {
        fn widen(self) -> i128;
    }
}

macro_rules! range_indices {
    ($($type:ty => $item:ty),*) => {$(
        impl RangeIndex for $type {
            type Item = $item;
        }
        impl sealed::Widen for $type {
            fn widen(self) -> i128 {
                self as i128
            }
        }
    )*};
}

range_indices!(i8 => i8, i16 => i16, i32 => i32, i64 => i64);
range_indices!(u8 => u8, u16 => u16, u32 => u32, u64 => u64, usize => u64);

/// Consecutive integers.
#[derive(Clone, Copy, Debug)]
pub struct Counting<T> {
    start: u64,
    len: u64,
    _item: PhantomData<T>,
}

impl<T: Integer> Counting<T> {
    pub fn new<I: RangeIndex<Item = T>>(range: Range<I>) -> Self {
        let (start, end) = (range.start.widen(), range.end.widen());
        Self { start: start as u64, len: (end - start).max(0) as u64, _item: PhantomData }
    }
}

impl<T: Integer> IndexedChain for Counting<T> {}
impl<T: Integer> Chain for Counting<T> {
    type Item = Expr<T>;
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        Ok(self.len)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, _: &mut Bindings<'a>) -> Step<Expr<T>> {
        let start = Expr::captured(T::from_word(self.start));
        (start + index.cast::<T>(), None)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Map<C, F>(pub C, pub F);

impl<C: IndexedChain, F: Fn(C::Item) -> U, U: IntoTraced> IndexedChain for Map<C, F> {}
impl<C: Chain, F: Fn(C::Item) -> U, U: IntoTraced> Chain for Map<C, F> {
    type Item = U::Traced;
    const FILTERED: bool = C::FILTERED;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<U::Traced> {
        let (item, kept) = self.0.trace(index, bindings);
        let mapped = only_if(kept, || call(&self.1, |f| f(item).into_traced()));
        (mapped, kept)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Filter<C, F>(pub C, pub F);

impl<C: Chain, F: Fn(C::Item) -> Expr<bool>> Chain for Filter<C, F> {
    type Item = C::Item;
    const FILTERED: bool = true;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<C::Item> {
        let (item, kept) = self.0.trace(index, bindings);
        let passes = only_if(kept, || call(&self.1, |f| f(item)));
        (item, Some(kept.map_or(passes, |kept| kept & passes)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Zip<A, B>(pub A, pub B);

impl<A: IndexedChain, B: IndexedChain> IndexedChain for Zip<A, B> {}
impl<A: IndexedChain, B: IndexedChain> Chain for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        AlgorithmError::equal_lengths("zip", self.0.extent()?, self.1.extent()?)
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        let (left, _) = self.0.trace(index, bindings);
        let (right, _) = self.1.trace(index, bindings);
        ((left, right), None)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Enumerate<C>(pub C);

impl<C: IndexedChain> IndexedChain for Enumerate<C> {}
impl<C: IndexedChain> Chain for Enumerate<C> {
    type Item = (Expr<u64>, C::Item);
    const FILTERED: bool = false;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        ((index, self.0.trace(index, bindings).0), None)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct With<'v, C, T: Traceable>(pub C, pub View<'v, T>);

impl<C: IndexedChain, T: Traceable> IndexedChain for With<'_, C, T> {}
impl<C: Chain, T: Traceable> Chain for With<'_, C, T> {
    type Item = (C::Item, Table<T>);
    const FILTERED: bool = C::FILTERED;

    fn extent(&self) -> Result<u64> {
        self.0.extent()
    }

    fn trace<'a>(&'a self, index: Expr<u64>, bindings: &mut Bindings<'a>) -> Step<Self::Item> {
        let (item, kept) = self.0.trace(index, bindings);
        ((item, bindings.table(self.1)), kept)
    }
}
