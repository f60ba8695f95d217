//! Rust's operators on [`Expr`], with an expression or a plain value on either side.

use std::ops;

use super::{
    primitive::{Bits, Integer, Number, Signed},
    value::Expr,
};
use crate::compute::ir::Op;

macro_rules! operators {
    ($bound:ident $types:tt: $($trait:ident $method:ident $assign:ident $assign_method:ident $op:ident;)*) => {$(
        impl<T: $bound> ops::$trait for Expr<T> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.binary(Op::$op, other)
            }
        }

        impl<T: $bound> ops::$trait<T> for Expr<T> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.binary(Op::$op, other)
            }
        }

        operators!(@assign $bound $trait $method $assign $assign_method);
        operators!(@plain_left $types $trait $method);
    )*};
    (@assign $bound:ident $trait:ident $method:ident $assign:ident $assign_method:ident) => {
        impl<T: $bound, R> ops::$assign<R> for Expr<T>
        where
            Self: ops::$trait<R, Output = Self>,
        {
            fn $assign_method(&mut self, other: R) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    };
    (@plain_left [$($type:ty)*] $trait:ident $method:ident) => {$(
        impl ops::$trait<Expr<$type>> for $type {
            type Output = Expr<$type>;
            fn $method(self, other: Expr<$type>) -> Expr<$type> {
                ops::$trait::$method(Expr::from(self), other)
            }
        }
    )*};
}

operators! {
    Number [i8 i16 i32 i64 u8 u16 u32 u64 f32 f64]:
    Add add AddAssign add_assign Add;
    Sub sub SubAssign sub_assign Sub;
    Mul mul MulAssign mul_assign Mul;
    Div div DivAssign div_assign Div;
    Rem rem RemAssign rem_assign Rem;
}

operators! {
    Bits [i8 i16 i32 i64 u8 u16 u32 u64 bool]:
    BitAnd bitand BitAndAssign bitand_assign And;
    BitOr bitor BitOrAssign bitor_assign Or;
    BitXor bitxor BitXorAssign bitxor_assign Xor;
}

/// The amount of a shift can be of any integer type.
macro_rules! shifts {
    ($($trait:ident $method:ident $assign:ident $assign_method:ident;)*) => {$(
        impl<T: Integer, U: Integer> ops::$trait<Expr<U>> for Expr<T> {
            type Output = Self;
            fn $method(self, amount: Expr<U>) -> Self {
                Self::apply(Op::$trait, &[self.handle, amount.handle])
            }
        }

        impl<T: Integer, U: Integer> ops::$trait<U> for Expr<T> {
            type Output = Self;
            fn $method(self, amount: U) -> Self {
                ops::$trait::$method(self, Expr::from(amount))
            }
        }

        operators!(@assign Integer $trait $method $assign $assign_method);
        operators!(@plain_left [i8 i16 i32 i64 u8 u16 u32 u64] $trait $method);
    )*};
}

shifts! {
    Shl shl ShlAssign shl_assign;
    Shr shr ShrAssign shr_assign;
}

impl<T: Signed> ops::Neg for Expr<T> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Op::Neg)
    }
}

impl<T: Bits> ops::Not for Expr<T> {
    type Output = Self;
    fn not(self) -> Self {
        self.unary(Op::Not)
    }
}
