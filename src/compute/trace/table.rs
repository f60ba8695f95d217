//! Reading a buffer at computed positions.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{
    primitive::{Integer, Number},
    recorder,
    value::Expr,
};
use crate::compute::ir::Op;

/// A whole buffer or view as a closure sees it, to be read at any index. `Iter::with` makes one.
#[derive(Clone, Copy, Debug)]
pub struct Table<T> {
    len: Expr<u64>,
    _element: PhantomData<T>,
}

impl<T: Number> Table<T> {
    /// The next table of the trace. The launch must pass the tables in the same order.
    pub(crate) fn declare() -> Self {
        Self { len: Expr::new(recorder::table(T::KIND)), _element: PhantomData }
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
    pub fn get_or<I: Integer>(self, index: Expr<I>, default: impl Into<Expr<T>>) -> Expr<T> {
        let operands = [self.len.handle, index.cast::<u64>().handle, default.into().handle];
        Expr::apply(Op::TableGetOr, &operands)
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
    ) -> Expr<T> {
        match exists {
            Some(exists) => {
                Expr::apply(Op::TableGetIf, &[self.len.handle, index.handle, exists.handle])
            }
            None => Expr::apply(Op::TableGetIf, &[self.len.handle, index.handle]),
        }
    }
}
