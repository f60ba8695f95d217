//! Which Rust types may live on a device.
//!
//! Buffers hold an [`Element`], and kernels take one by value. Each element has an [`ElementType`],
//! a description of its layout that a launch compares with the kernel's parameter. This module also
//! has OpenCL's vector types:
//!
//! ```
//! use safecl::Float3;
//!
//! let mut direction = Float3::new([1.0, 0.0, 0.0]);
//! direction[2] = 0.5;
//! assert_eq!((*direction, size_of::<Float3>()), ([1.0, 0.0, 0.5], 16));
//! ```

mod definition;
mod description;
mod padding;
mod structs;
pub(crate) mod vector;

/// The crate whose `Pod` trait every [`Element`] implements.
pub use bytemuck;

pub(crate) use self::definition::opencl_definitions;
#[doc(hidden)]
pub use self::{
    description::GenericArgument,
    padding::{Inside, Itself, MadeOf, Unpadded, made_of},
};
pub use self::{
    description::{ElementType, Field, ScalarType, Shape},
    vector::*,
};

/// A type that can be stored in a [`Buffer`](crate::Buffer) or passed to a kernel by value.
///
/// The fixed-width integers, `f32`, `f64`, the vector types such as [`Float4`] and arrays of
/// elements are elements. `bool` and `usize` are not: their size differs between devices.
///
/// Structs are declared with [`element_struct!`](crate::element_struct).
/// Any other [`bytemuck::Pod`] type becomes one with an empty `impl Element for MyType {}`. Only
/// its size can then be checked against a kernel.
#[diagnostic::on_unimplemented(
    note = "elements are fixed-width numbers, vectors such as `Float4`, arrays and `element_struct!` structs",
    note = "for `usize` or `bool`, convert to the integer type that the kernel declares"
)]
pub trait Element: bytemuck::Pod + Send + Sync {
    /// What launches compare with a kernel's parameter.
    const TYPE: &'static ElementType = &ElementType::new::<Self>("an opaque type", Shape::Opaque);
}

/// A vector, or a struct from [`element_struct!`](crate::element_struct). Safe kernels take these by
/// value, and arrays by another rule.
#[doc(hidden)]
pub trait Declared: Element {}

/// `T::TYPE`, after proving at compile time that it describes `T` and that `T` takes up space.
#[inline]
pub(crate) const fn type_of<T: Element>() -> &'static ElementType {
    const {
        assert!(size_of::<T>() > 0, "a device cannot hold zero-sized elements");
        assert!(T::TYPE.size() == size_of::<T>(), "`Element::TYPE` describes another type");
        T::TYPE
    }
}

macro_rules! scalars {
    ($($rust:ty: $scalar:ident),+) => {$(
        impl Element for $rust {
            const TYPE: &'static ElementType = &ElementType::new::<Self>(
                ScalarType::$scalar.rust_name(),
                Shape::Scalar(ScalarType::$scalar),
            );
        }
    )+};
}

scalars!(i8: Char, u8: UChar, i16: Short, u16: UShort, i32: Int, u32: UInt, i64: Long, u64: ULong);
scalars!(f32: Float, f64: Double);

impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: &'static ElementType = &ElementType::new::<Self>("array", Shape::Array(T::TYPE, N));
}
