//! Arithmetic on OpenCL's vectors, lane by lane, on the host and in kernels.

use std::{array::from_fn, ops};

use crate::{
    compute::{kernel::value::BuiltIn, trace::with_number_vectors},
    element::vector::*,
};

macro_rules! operators {
    ($vector:ident $lane:ty: $($trait:ident $method:ident $assign:ident $assign_method:ident),+) => {$(
        impl ops::$trait for $vector {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::new(from_fn(|lane| self[lane].$method(other[lane])))
            }
        }

        impl ops::$trait<$lane> for $vector {
            type Output = Self;

            fn $method(self, other: $lane) -> Self {
                self.$method(Self::splat(other))
            }
        }

        impl ops::$trait<$vector> for $lane {
            type Output = $vector;

            fn $method(self, other: $vector) -> $vector {
                $vector::splat(self).$method(other)
            }
        }

        impl<R> ops::$assign<R> for $vector
        where
            Self: ops::$trait<R, Output = Self>,
        {
            fn $assign_method(&mut self, other: R) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )+};
}

macro_rules! lanewise {
    ($($name:ident($($other:ident),*)),+) => {$(
        #[doc = concat!("`", stringify!($name), "` of each lane.")]
        pub fn $name(self $(, $other: Self)*) -> Self {
            Self::new(from_fn(|lane| self[lane].$name($($other[lane]),*)))
        }
    )+};
}

macro_rules! lanes {
    ($vector:ident $lane:ty: $($name:ident $index:literal),+) => {
        impl $vector {$(
            #[doc = concat!("Lane ", $index, ".")]
            pub fn $name(self) -> $lane {
                self[$index]
            }
        )+}
    };
}

macro_rules! numbers {
    ($($lane:ty: $two:ident $three:ident $four:ident $($more:ident)+;)+) => {$(
        numbers!(@each $lane: $two $three $four $($more)+);
        lanes!($two $lane: x 0, y 1);
        lanes!($three $lane: x 0, y 1, z 2);
        lanes!($four $lane: x 0, y 1, z 2, w 3);
    )+};
    (@each $lane:ty: $($vector:ident)+) => {$(
        impl BuiltIn for $vector {}

        operators!($vector $lane: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign, Div div DivAssign div_assign);

        impl $vector {
            lanewise!(min(other), max(other));
        }
    )+};
}

with_number_vectors!(numbers);

macro_rules! floats {
    ($($lane:ty: $three:ident $($other:ident)+;)+) => {$(
        floats!(@each $lane: $three $($other)+);

        impl $three {
            /// The cross product.
            pub fn cross(self, other: Self) -> Self {
                let turned = |vector: Self, by| Self::new(from_fn(|lane| vector[(lane + by) % 3]));
                turned(self, 1) * turned(other, 2) - turned(self, 2) * turned(other, 1)
            }
        }
    )+};
    (@each $lane:ty: $($vector:ident)+) => {$(
        impl ops::Neg for $vector {
            type Output = Self;

            fn neg(self) -> Self {
                Self::new(self.map(|lane| -lane))
            }
        }

        impl $vector {
            lanewise!(abs(), mul_add(factor, term));

            /// The sum of the products of the lanes.
            pub fn dot(self, other: Self) -> $lane {
                (self * other).iter().sum()
            }

            /// The Euclidean length.
            pub fn length(self) -> $lane {
                self.dot(self).sqrt()
            }

            /// The vector of length 1 that points the same way.
            pub fn normalize(self) -> Self {
                self * self.length().recip()
            }
        }
    )+};
}

floats! {
    f32: Float3 Float2 Float4 Float8 Float16;
    f64: Double3 Double2 Double4 Double8 Double16;
}
