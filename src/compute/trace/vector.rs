//! OpenCL's vectors in closures.

#![allow(unsafe_code)]

use std::{array, ops};

use super::{
    element::{Lanewise, Stored},
    primitive::{Float, Number, Signed},
    recorder::Handle,
    traced::{IntoTraced, Traced},
    value::Expr,
};
use crate::{
    compute::ir::Kind,
    element::{Element, vector::*},
};

/// A vector of `N` numbers of type `T` that will be computed on the device. For a
/// [`Float3`], closures are given a `VectorExpr<f32, 3>`.
///
/// `+`, `-`, `*` and `/` work lane by lane. The other side can be a vector or a single number, traced
/// or plain. It derefs to an array of its lanes.
///
/// ```
/// # use safecl::{Buffer, Context, Device, Queue};
/// # let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// use safecl::{Float2, Float3, compute::VectorExpr};
///
/// let points = [[3.0, 4.0, 1.0], [1.0, 0.0, 0.5]].map(Float3::new);
/// let points = Buffer::from_slice(&queue, &points)?;
/// let projected = points.iter().map(|p| VectorExpr::new([p.x(), p.y()]) / p.z());
/// assert_eq!(projected.sum(&queue)?, Float2::new([5.0, 4.0]));
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "an expression has no effect unless its closure returns it"]
pub struct VectorExpr<T, const N: usize>([Expr<T>; N]);

/// A number of which OpenCL has a vector of `N`. That is 2, 3, 4, 8 or 16.
pub trait VectorLane<const N: usize>: Number {
    /// That vector: [`Float3`] for three `f32`.
    type Vector: Element + From<[Self; N]> + IntoTraced<Traced = VectorExpr<Self, N>>;
}

impl<T: Number, const N: usize> VectorExpr<T, N> {
    /// The vector with these lanes.
    pub fn new(lanes: [Expr<T>; N]) -> Self {
        Self(lanes)
    }

    /// The vector with `value` in every lane.
    pub fn splat(value: impl Into<Expr<T>>) -> Self {
        Self([value.into(); N])
    }

    /// Applies `f` to each lane, as in `v.map(Expr::floor)`.
    pub fn map<U: Number>(self, f: impl Fn(Expr<T>) -> Expr<U>) -> VectorExpr<U, N> {
        VectorExpr(self.0.map(f))
    }

    fn zip_with(self, other: impl Into<Self>, f: fn(Expr<T>, Expr<T>) -> Expr<T>) -> Self {
        Self(self.0.lanewise(other.into().0, f))
    }

    /// [`Expr::cast`] of each lane.
    pub fn cast<U: Number>(self) -> VectorExpr<U, N> {
        self.map(Expr::cast)
    }

    /// Whether all lanes are equal.
    pub fn eq(self, other: impl Into<Self>) -> Expr<bool> {
        super::equal(self.0, other.into().0)
    }

    /// Whether some lane differs.
    pub fn ne(self, other: impl Into<Self>) -> Expr<bool> {
        !self.eq(other)
    }

    /// [`Expr::min`] of each lane.
    pub fn min(self, other: impl Into<Self>) -> Self {
        self.zip_with(other, Expr::min)
    }

    /// [`Expr::max`] of each lane.
    pub fn max(self, other: impl Into<Self>) -> Self {
        self.zip_with(other, Expr::max)
    }

    /// [`Expr::clamp`] of each lane.
    pub fn clamp(self, min: impl Into<Self>, max: impl Into<Self>) -> Self {
        let (min, max) = (min.into(), max.into());
        Self(array::from_fn(|lane| self[lane].clamp(min[lane], max[lane])))
    }

    /// The sum of the products of the lanes.
    pub fn dot(self, other: impl Into<Self>) -> Expr<T> {
        (self * other).0.into_iter().reduce(|a, b| a + b).unwrap_or_else(Expr::zero)
    }
}

impl<T: Signed, const N: usize> VectorExpr<T, N> {
    /// [`Expr::abs`] of each lane.
    pub fn abs(self) -> Self {
        self.map(Expr::abs)
    }
}

impl<T: Float, const N: usize> VectorExpr<T, N> {
    /// [`Expr::mul_add`] of each lane.
    pub fn mul_add(self, factor: impl Into<Self>, term: impl Into<Self>) -> Self {
        let (factor, term) = (factor.into(), term.into());
        Self(array::from_fn(|lane| self[lane].mul_add(factor[lane], term[lane])))
    }

    /// The Euclidean length.
    pub fn length(self) -> Expr<T> {
        self.dot(self).sqrt()
    }

    /// The vector of length 1 that points the same way.
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }
}

impl<T: Signed> VectorExpr<T, 3> {
    /// The cross product.
    pub fn cross(self, other: impl Into<Self>) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.into().0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }
}

macro_rules! named_lanes {
    ($($width:literal: $($name:ident $index:literal),+;)+) => {$(
        impl<T: Number> VectorExpr<T, $width> {$(
            #[doc = concat!("Lane ", $index, ".")]
            pub fn $name(self) -> Expr<T> {
                self[$index]
            }
        )+}
    )+};
}

named_lanes! {
    2: x 0, y 1;
    3: x 0, y 1, z 2;
    4: x 0, y 1, z 2, w 3;
}

impl<T, const N: usize> ops::Deref for VectorExpr<T, N> {
    type Target = [Expr<T>; N];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, const N: usize> ops::DerefMut for VectorExpr<T, N> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T: Number, const N: usize> From<T> for VectorExpr<T, N> {
    fn from(value: T) -> Self {
        Self::splat(value)
    }
}

impl<T: Number, const N: usize> From<Expr<T>> for VectorExpr<T, N> {
    fn from(value: Expr<T>) -> Self {
        Self::splat(value)
    }
}

impl<T: Signed, const N: usize> ops::Neg for VectorExpr<T, N> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|lane| -lane)
    }
}

impl<T: VectorLane<N>, const N: usize> IntoTraced for VectorExpr<T, N> {
    type Traced = Self;

    fn into_traced(self) -> Self {
        self
    }
}

// SAFETY: each method is that of the array of its lanes.
unsafe impl<T: VectorLane<N>, const N: usize> Traced for VectorExpr<T, N> {
    type Host = T::Vector;

    fn for_each_kind(visit: &mut impl FnMut(Kind)) {
        <[Expr<T>; N]>::for_each_kind(visit);
    }

    fn for_each_field(self, visit: &mut impl FnMut(Kind, Handle)) {
        self.0.for_each_field(visit);
    }

    fn from_fields(next: &mut impl FnMut(Kind) -> Handle) -> Self {
        Self(Traced::from_fields(next))
    }

    fn host_from_words(next: &mut impl FnMut(Kind) -> u64) -> T::Vector {
        <[Expr<T>; N]>::host_from_words(next).into()
    }
}

impl<T: VectorLane<N>, const N: usize> Stored for VectorExpr<T, N> {}

impl<T: VectorLane<N>, const N: usize> Lanewise for VectorExpr<T, N> {
    type Lane = T;
}

macro_rules! operators {
    ($($trait:ident $method:ident $assign:ident $assign_method:ident;)+) => {$(
        impl<T: Number, const N: usize, R: Into<Self>> ops::$trait<R> for VectorExpr<T, N> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.zip_with(other, ops::$trait::$method)
            }
        }

        impl<T: Number, const N: usize, R: Into<Self>> ops::$assign<R> for VectorExpr<T, N> {
            fn $assign_method(&mut self, other: R) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )+};
}

operators! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div DivAssign div_assign;
}

/// The operators whose left side must first become the `$result`.
macro_rules! from_the_left {
    ($generics:tt $left:ty, $right:ty => $result:ty) => {
        from_the_left!(@one $generics $left, $right => $result: Add add);
        from_the_left!(@one $generics $left, $right => $result: Sub sub);
        from_the_left!(@one $generics $left, $right => $result: Mul mul);
        from_the_left!(@one $generics $left, $right => $result: Div div);
    };
    (@one [$($generics:tt)*] $left:ty, $right:ty => $result:ty: $trait:ident $method:ident) => {
        impl<$($generics)*> ops::$trait<$right> for $left {
            type Output = $result;

            #[inline]
            fn $method(self, other: $right) -> $result {
                ops::$trait::$method(<$result>::from(self), other)
            }
        }
    };
}

from_the_left!([T: Number, const N: usize] Expr<T>, VectorExpr<T, N> => VectorExpr<T, N>);

macro_rules! vectors {
    ($($lane:ty: $two:ident $three:ident $four:ident $eight:ident $sixteen:ident;)+) => {$(
        from_the_left!([const N: usize] $lane, VectorExpr<$lane, N> => VectorExpr<$lane, N>);
        vectors!(@each $lane: $two 2, $three 3, $four 4, $eight 8, $sixteen 16);
    )+};
    (@each $lane:ty: $($vector:ident $width:literal),+) => {$(
        impl VectorLane<$width> for $lane {
            type Vector = $vector;
        }

        impl From<$vector> for VectorExpr<$lane, $width> {
            #[inline]
            fn from(vector: $vector) -> Self {
                Self((*vector).into_traced())
            }
        }

        impl IntoTraced for $vector {
            type Traced = VectorExpr<$lane, $width>;

            #[inline]
            fn into_traced(self) -> Self::Traced {
                self.into()
            }
        }

        from_the_left!([] $vector, VectorExpr<$lane, $width> => VectorExpr<$lane, $width>);
        from_the_left!(@one [] $vector, Expr<$lane> => VectorExpr<$lane, $width>: Mul mul);
        from_the_left!(@one [] $vector, Expr<$lane> => VectorExpr<$lane, $width>: Div div);

        impl ops::Mul<$vector> for Expr<$lane> {
            type Output = VectorExpr<$lane, $width>;

            #[inline]
            fn mul(self, other: $vector) -> Self::Output {
                self * other.into_traced()
            }
        }
    )+};
}

/// Passes the vectors of each number type to the macro `$each`.
macro_rules! with_number_vectors {
    ($each:ident) => {
        $each! {
            i8: Char2 Char3 Char4 Char8 Char16;
            u8: UChar2 UChar3 UChar4 UChar8 UChar16;
            i16: Short2 Short3 Short4 Short8 Short16;
            u16: UShort2 UShort3 UShort4 UShort8 UShort16;
            i32: Int2 Int3 Int4 Int8 Int16;
            u32: UInt2 UInt3 UInt4 UInt8 UInt16;
            i64: Long2 Long3 Long4 Long8 Long16;
            u64: ULong2 ULong3 ULong4 ULong8 ULong16;
            f32: Float2 Float3 Float4 Float8 Float16;
            f64: Double2 Double3 Double4 Double8 Double16;
        }
    };
}
#[cfg(feature = "kernels")]
pub(crate) use with_number_vectors;

with_number_vectors!(vectors);
