//! Reading a buffer at computed positions.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{
    element::{ExprOf, Traceable},
    layout::{Layout, unpack},
    primitive::Integer,
    recorder,
    traced::{IntoTraced, map_fields},
    value::Expr,
};
use crate::compute::ir::Op;

/// A whole buffer or view as a closure sees it, to be read at any index. `Iter::with` makes one.
#[derive(Clone, Copy, Debug)]
pub struct Table<T> {
    pub(super) len: Expr<u64>,
    _element: PhantomData<T>,
}

impl<T: Traceable> Table<T> {
    /// The next table of the trace. The launch must pass the tables in the same order.
    pub(crate) fn declare() -> Self {
        Self { len: Expr::new(recorder::table(Layout::of::<T>().word)), _element: PhantomData }
    }

    /// The table that was declared as number `slot`.
    pub(crate) fn declared(slot: usize) -> Self {
        Self { len: Expr::new(recorder::table_again(slot)), _element: PhantomData }
    }

    /// The number of elements.
    pub fn len(self) -> Expr<u64> {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> Expr<bool> {
        self.len.eq(Expr::literal(0))
    }

    /// The element at `index`, or `default` if the index is negative or past the end.
    pub fn get_or<I: Integer>(
        self,
        index: Expr<I>,
        default: impl IntoTraced<Traced = ExprOf<T>>,
    ) -> ExprOf<T> {
        let index = index.cast::<u64>();
        if Layout::of::<T>().is_number() {
            return map_fields([default.into_traced()], |kind, [default]| {
                recorder::apply(Op::TableGetOr, kind, &[self.len.handle, index.handle, default])
            });
        }
        let exists = index.lt(self.len);
        // SAFETY: the index is compared with the length.
        exists.select(unsafe { self.get_unchecked(index, Some(exists)) }, default)
    }

    /// The element at `index`, or zero if `exists` is given and false.
    ///
    /// # Safety
    ///
    /// Whenever the element is read, `index` is below the length.
    pub(crate) unsafe fn get_unchecked(
        self,
        index: Expr<u64>,
        exists: Option<Expr<bool>>,
    ) -> ExprOf<T> {
        unpack::<T>(|kind, word| {
            let position = match Layout::of::<T>().words as u64 {
                1 => index,
                words => index * Expr::literal(words) + Expr::literal(word as u64),
            };
            let (table, position) = (self.len.handle, position.handle);
            match exists {
                Some(exists) => {
                    recorder::apply(Op::TableGetIf, kind, &[table, position, exists.handle])
                }
                None => recorder::apply(Op::TableGetIf, kind, &[table, position]),
            }
        })
    }
}
