//! How [`element_struct!`](crate::element_struct) proves that a generic struct has no padding.
//!
//! The proof must hold when the struct is declared. An assertion that waits for a use would not be
//! reached by `bytemuck`, which trusts every `Pod` type.

#![allow(unsafe_code)]

use std::marker::PhantomData;

/// A type that is a whole number of `T`s. `Path` only keeps the implementations apart.
///
/// # Safety
///
/// Its size is a multiple of that of `T`, and its alignment is at most that of `T`.
#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` would leave padding for some choices of `{T}`",
    note = "list the choices that are needed, as in `struct Name<T> for Name<f32>, Name<f64> {{ .. }}`"
)]
pub unsafe trait MadeOf<T, Path> {}

/// The path from a type to itself.
#[derive(Debug)]
pub struct Itself;

/// The path from an array or struct through its parts.
#[derive(Debug)]
pub struct Inside<Path>(PhantomData<Path>);

// SAFETY: it is one `T`.
unsafe impl<T> MadeOf<T, Itself> for T {}
// SAFETY: an array has the alignment of its elements, and no gaps between them.
unsafe impl<T, Path, U: MadeOf<T, Path>, const N: usize> MadeOf<T, Inside<Path>> for [U; N] {}

/// Compiles only if `Field` is made of `T`.
pub const fn made_of<Field: MadeOf<T, Path>, T, Path>() {}

/// A generic struct with arguments that its declaration lists.
///
/// # Safety
///
/// It has no padding.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element",
    note = "add it to the list after `for` in its `element_struct!`"
)]
pub unsafe trait Unpadded {}
