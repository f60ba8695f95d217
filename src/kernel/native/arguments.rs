//! The memory that a native kernel gets as slices.

use std::slice;

use crate::{
    element::{Element, ElementType},
    kernel::for_each_tuple,
    memory::{Buffer, View, ViewMut, sealed::Source as _},
    runtime::Span,
};

/// One argument of [`Queue::run_native`](crate::Queue::run_native): a borrowed buffer or a view.
pub trait NativeArg: sealed::NativeArg {
    /// What the closure gets for it: `&[T]`, or `&mut [T]` for an exclusive borrow.
    type Slice<'s>;

    #[doc(hidden)]
    unsafe fn slice<'s>(start: *mut u8, bytes: usize) -> Self::Slice<'s>;
}

/// A tuple of up to 32 [`NativeArg`]s.
pub trait NativeArgs: sealed::NativeArgs {
    /// The tuple of slices that the closure gets.
    type Slices<'s>;

    /// `regions` gives the start and size of each argument's memory, which must be the closure's
    /// for `'s`.
    #[doc(hidden)]
    unsafe fn slices<'s>(regions: &[(*mut u8, usize)]) -> Self::Slices<'s>;
}

mod sealed {
    use super::{ElementType, Span};

    pub trait NativeArg {
        /// The memory, whether it is written, and its elements' type.
        fn memory(&self) -> (Span<'_>, bool, &'static ElementType);
    }

    pub trait NativeArgs {
        fn memories(&self) -> Vec<(Span<'_>, bool, &'static ElementType)>;
    }
}

macro_rules! arguments {
    ($writes:literal, $slice:ty, $make:ident: $($argument:ty),+) => {$(
        impl<T: Element> sealed::NativeArg for $argument {
            fn memory(&self) -> (Span<'_>, bool, &'static ElementType) {
                // `TYPE` may be that of a less aligned type, but the slice needs `T`'s own alignment.
                (self.span(), $writes, const { &ElementType::new::<T>(T::TYPE.name(), T::TYPE.shape()) })
            }
        }

        impl<T: Element> NativeArg for $argument {
            type Slice<'s> = $slice;

            unsafe fn slice<'s>(start: *mut u8, bytes: usize) -> $slice {
                if bytes == 0 {
                    return Default::default();
                }
                // SAFETY: the caller lends these aligned bytes, and any bytes are valid elements.
                unsafe { slice::$make(start.cast::<T>(), bytes / size_of::<T>()) }
            }
        }
    )+};
}

arguments!(false, &'s [T], from_raw_parts: &Buffer<T>, View<'_, T>, &View<'_, T>);
arguments!(true, &'s mut [T], from_raw_parts_mut: &mut Buffer<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);

macro_rules! tuple {
    ($($arg:ident)*) => {
        impl<$($arg: NativeArg),*> sealed::NativeArgs for ($($arg,)*) {
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn memories(&self) -> Vec<(Span<'_>, bool, &'static ElementType)> {
                let ($($arg,)*) = self;
                vec![$($arg.memory()),*]
            }
        }

        impl<$($arg: NativeArg),*> NativeArgs for ($($arg,)*) {
            type Slices<'s> = ($($arg::Slice<'s>,)*);

            #[allow(non_snake_case, clippy::unused_unit, reason = "one macro serves every length")]
            unsafe fn slices<'s>(regions: &[(*mut u8, usize)]) -> Self::Slices<'s> {
                let &[$($arg),*] = regions else { unreachable!("each argument has a region") };
                // SAFETY: the caller's promise.
                ($(unsafe { $arg::slice($arg.0, $arg.1) },)*)
            }
        }
    };
}

for_each_tuple!(tuple);
