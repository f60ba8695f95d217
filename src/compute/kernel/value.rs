//! The Rust types that a kernel can hold.

use crate::{
    compute::{
        ir::{Kind, Type},
        trace::Primitive,
    },
    element::{Declared, ElementType, ScalarType, Shape},
};

/// The names under which tuples and options are structs. No Rust type has them.
pub(super) const TUPLE: &str = "(tuple)";
pub(super) const OPTION: &str = "(option)";
pub(super) const OPTION_FIELDS: [&str; 2] = ["is_some", "value"];
pub(super) const TUPLE_FIELDS: [&str; 12] =
    ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"];

pub(super) mod sealed {
    pub trait Value {
        fn device_type() -> Result<super::Type, String>;
        /// Gives the bits of each number, and whether it is a `usize`. The type must be valid.
        fn for_each_word(&self, visit: &mut impl FnMut(u64, bool));
        /// The same, for a value that is all zeros.
        fn for_each_zero(visit: &mut impl FnMut(u64, bool));
    }
}

/// A type that a kernel can hold in a variable, and take by value.
///
/// These are numbers, `bool`, vectors such as [`Float4`](crate::element::vector::Float4), structs
/// from [`element_struct!`](crate::element_struct), and arrays, tuples and options of them. A `usize`
/// has 64 bits in a kernel.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot hold a value of type `{Self}`",
    note = "it can hold numbers, `bool`, vectors, structs from `element_struct!`, and arrays, tuples and options of them"
)]
pub trait Value: sealed::Value + Copy + 'static {}

impl<T: sealed::Value + Copy + 'static> Value for T {}

/// A type whose operators and associated functions are the crate's or the language's own.
#[diagnostic::on_unimplemented(
    message = "the operators and functions of `{Self}` are host code, and cannot be used in a kernel",
    note = "write a free function marked `#[safecl::device]`; for a generic number, add the bound `Scalar` or `Real`"
)]
pub trait BuiltIn {}

impl<T: BuiltIn + ?Sized> BuiltIn for &T {}
impl<T: BuiltIn, const N: usize> BuiltIn for [T; N] {}
impl<T: BuiltIn> BuiltIn for Option<T> {}

pub(super) fn words_of(value: &impl Value) -> Vec<u64> {
    let mut words = Vec::new();
    value.for_each_word(&mut |word, _| words.push(word));
    words
}

macro_rules! scalars {
    ($($rust:ty as $device:ty, $is_size:literal;)+) => {$(
        impl BuiltIn for $rust {}

        impl sealed::Value for $rust {
            fn device_type() -> Result<Type, String> {
                Ok(Type::Scalar(<$device>::KIND))
            }

            #[inline]
            fn for_each_word(&self, visit: &mut impl FnMut(u64, bool)) {
                visit((*self as $device).to_word(), $is_size);
            }

            fn for_each_zero(visit: &mut impl FnMut(u64, bool)) {
                visit(0, $is_size);
            }
        }
    )+};
}

scalars! {
    i8 as i8, false; i16 as i16, false; i32 as i32, false; i64 as i64, false;
    u8 as u8, false; u16 as u16, false; u32 as u32, false; u64 as u64, false;
    f32 as f32, false; f64 as f64, false; bool as bool, false;
    isize as i64, false; usize as u64, true;
}

impl<T: Value, const N: usize> sealed::Value for [T; N] {
    fn device_type() -> Result<Type, String> {
        Ok(Type::Array(T::device_type()?.into(), N))
    }

    #[inline]
    fn for_each_word(&self, visit: &mut impl FnMut(u64, bool)) {
        self.iter().for_each(|part| part.for_each_word(visit));
    }

    fn for_each_zero(visit: &mut impl FnMut(u64, bool)) {
        (0..N).for_each(|_| T::for_each_zero(visit));
    }
}

impl<T: Value> sealed::Value for Option<T> {
    fn device_type() -> Result<Type, String> {
        let types = [Type::Scalar(Kind::Bool), T::device_type()?];
        Ok(Type::Struct(OPTION, OPTION_FIELDS.into_iter().zip(types).collect()))
    }

    #[inline]
    fn for_each_word(&self, visit: &mut impl FnMut(u64, bool)) {
        visit(self.is_some().into(), false);
        match self {
            Some(value) => value.for_each_word(visit),
            None => T::for_each_zero(visit),
        }
    }

    fn for_each_zero(visit: &mut impl FnMut(u64, bool)) {
        Self::None.for_each_word(visit);
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: BuiltIn),*> BuiltIn for ($($part,)*) {}

        impl<$($part: Value),*> sealed::Value for ($($part,)*) {
            fn device_type() -> Result<Type, String> {
                Ok(Type::Struct(TUPLE, [$((TUPLE_FIELDS[$index], $part::device_type()?)),*].into()))
            }

            #[inline]
            fn for_each_word(&self, visit: &mut impl FnMut(u64, bool)) {
                $(self.$index.for_each_word(visit);)*
            }

            fn for_each_zero(visit: &mut impl FnMut(u64, bool)) {
                $($part::for_each_zero(visit);)*
            }
        }
    )*};
}

crate::compute::trace::for_tuples!(tuples);

impl<T: Declared> sealed::Value for T {
    fn device_type() -> Result<Type, String> {
        element_type(T::TYPE, size_of::<T>())
    }

    #[inline]
    fn for_each_word(&self, visit: &mut impl FnMut(u64, bool)) {
        element_words(T::TYPE, bytemuck::bytes_of(self), visit);
    }

    fn for_each_zero(visit: &mut impl FnMut(u64, bool)) {
        T::zeroed().for_each_word(visit);
    }
}

/// The device's type for an element of `size` bytes. Safe code can write any description, so this
/// checks that C's layout is the one described.
pub(super) fn element_type(element: &ElementType, size: usize) -> Result<Type, String> {
    let unusable = || format!("a kernel cannot compute with `{element}`");
    let ty = match element.shape() {
        Shape::Scalar(scalar) => Type::Scalar(Kind::of(scalar).ok_or_else(unusable)?),
        Shape::Vector(scalar, lanes @ (2 | 3 | 4 | 8 | 16)) => {
            Type::Vector(Kind::of(scalar).ok_or_else(unusable)?, lanes)
        }
        Shape::Array(part, len) => Type::Array(element_type(part, part.size())?.into(), len),
        Shape::Struct(fields) if ![TUPLE, OPTION].contains(&element.name()) => {
            let mut end = 0usize;
            let fields = fields.iter().map(|field| {
                let ty = element_type(field.element, field.element.size())?;
                if end.checked_next_multiple_of(ty.align()) != Some(field.offset) {
                    return Err(format!("the fields of `{element}` do not lie where C puts them"));
                }
                end = field.offset.saturating_add(ty.size());
                Ok((field.name, ty))
            });
            Type::Struct(element.name(), fields.collect::<Result<_, _>>()?)
        }
        _ => return Err(format!("{}; declare it with `element_struct!`", unusable())),
    };
    match ty.size() == size {
        true => Ok(ty),
        false => Err(format!("`{element}` has {size} bytes, but {} on a device", ty.size())),
    }
}

/// It stops early at a description that does not fit the bytes, which [`element_type`] refuses.
fn element_words(element: &ElementType, bytes: &[u8], visit: &mut impl FnMut(u64, bool)) {
    let mut numbers = |scalar: ScalarType, count| {
        for number in bytes.chunks_exact(scalar.size()).take(count) {
            let mut word = [0; 8];
            word[..number.len()].copy_from_slice(number);
            visit(u64::from_le_bytes(word), false);
        }
    };
    match element.shape() {
        Shape::Scalar(scalar) => numbers(scalar, 1),
        Shape::Vector(scalar, lanes) => numbers(scalar, lanes),
        Shape::Array(part, len) => {
            let parts = bytes.chunks(part.size().max(1)).take(len);
            parts.for_each(|bytes| element_words(part, bytes, visit));
        }
        Shape::Struct(fields) => fields.iter().for_each(|field| {
            element_words(field.element, bytes.get(field.offset..).unwrap_or_default(), visit);
        }),
        _ => {}
    }
}
