//! Ties each type of parameter to what the host passes for it.

use super::{
    arguments::{Arguments, Bound},
    output::Output,
};
use crate::{
    compute::{
        Random,
        grid::{GridView, Placement},
        ir::Type,
        kernel::{
            Atomics, Grid, Group, Item, Layout, Out, RandomStream, Value, signature::ParameterType,
            value::element_type,
        },
        trace::Number,
    },
    element::Element,
    memory::{Flag, Source},
};

/// The type of a parameter of a safe kernel.
///
/// | Parameter | The host passes |
/// |---|---|
/// | [`Item`] or [`Group`], which comes first | the range: a `usize` or `[usize; D]` |
/// | a [`Value`] | the same |
/// | `&[T]` | `&` of a buffer or a view |
/// | `&`[`Grid`] | `&` of a [`GridView`] |
/// | [`Out`], `&`[`Atomics`] | `&mut` of an [`Output`] |
/// | `&mut [T]` | the same; each work-item gets an equal slice, in the order of their indices |
/// | `&`[`Texture`](crate::compute::Texture), [`OutImage`](crate::compute::OutImage) | `&` or `&mut` of an image |
/// | `&`[`Flag`] | the same |
/// | [`RandomStream`] | `&mut` of a [`Random`] |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a kernel",
    note = "a kernel takes values, `&[T]`, `&Grid<T>`, `Out<T>`, `&mut [T]`, `&Atomics<T>`, `&Texture<P>`, `OutImage<P>`, `&Flag` and `RandomStream`"
)]
pub trait Parameter: 'static {
    /// What the host passes.
    type Argument<'a>;
}

/// A parameter after the first.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a kernel at this position"
)]
#[allow(unnameable_types, reason = "it seals the parameters")]
pub trait Bind: Parameter {
    fn describe() -> Result<ParameterType, String>;
    fn bind<'a>(argument: Self::Argument<'a>, arguments: &mut Arguments<'a>) -> Bound;
}

#[diagnostic::on_unimplemented(
    message = "a kernel's first parameter must be an `Item` or a `Group` with 1 to 3 axes"
)]
#[allow(unnameable_types, reason = "it seals the parameters")]
pub trait WorkItem: Parameter {
    const AXES: usize;
    const IS_GROUP: bool;
    fn range(argument: Self::Argument<'_>) -> [usize; 3];
}

/// `()`, or a parameter and the list of those after it.
#[allow(unnameable_types, reason = "it seals the parameters")]
pub trait List: 'static {
    type Arguments<'a>;
    fn describe(types: &mut Vec<Result<ParameterType, String>>);
    fn bind<'a>(values: Self::Arguments<'a>, arguments: &mut Arguments<'a>) -> Bound;
}

impl List for () {
    type Arguments<'a> = ();

    fn describe(_: &mut Vec<Result<ParameterType, String>>) {}

    #[inline]
    fn bind<'a>((): (), _: &mut Arguments<'a>) -> Bound {
        Ok(())
    }
}

impl<First: Bind, Rest: List> List for (First, Rest) {
    type Arguments<'a> = (First::Argument<'a>, Rest::Arguments<'a>);

    fn describe(types: &mut Vec<Result<ParameterType, String>>) {
        types.push(First::describe());
        Rest::describe(types);
    }

    #[inline]
    fn bind<'a>((first, rest): Self::Arguments<'a>, arguments: &mut Arguments<'a>) -> Bound {
        First::bind(first, arguments)?;
        arguments.count += 1;
        Rest::bind(rest, arguments)
    }
}

macro_rules! work_items {
    ($($axes:literal: $range:ty, |$given:pat_param| $padded:expr;)+) => {$(
        work_items!(@one Item<$axes>, false, $axes, $range, |$given| $padded);
        work_items!(@one Group<$axes>, true, $axes, $range, |$given| $padded);
    )+};
    (@one $item:ty, $is_group:literal, $axes:literal, $range:ty, |$given:pat_param| $padded:expr) => {
        impl Parameter for $item {
            type Argument<'a> = $range;
        }

        impl WorkItem for $item {
            const AXES: usize = $axes;
            const IS_GROUP: bool = $is_group;

            #[inline]
            fn range($given: $range) -> [usize; 3] {
                $padded
            }
        }
    };
}

work_items! {
    1: usize, |x| [x, 1, 1];
    2: [usize; 2], |[x, y]| [x, y, 1];
    3: [usize; 3], |range| range;
}

/// Each entry is the generics, the parameter, its argument, its description, and how it is bound.
macro_rules! parameters {
    ($([$($generics:tt)*] $parameter:ty => $argument:ty, $describe:expr, |$value:ident, $arguments:ident| $bind:expr;)+) => {$(
        impl<$($generics)*> Parameter for $parameter {
            type Argument<'a> = $argument;
        }

        impl<$($generics)*> Bind for $parameter {
            fn describe() -> Result<ParameterType, String> {
                Ok($describe)
            }

            #[inline]
            fn bind<'a>($value: Self::Argument<'a>, $arguments: &mut Arguments<'a>) -> Bound {
                $bind;
                Ok(())
            }
        }
    )+};
}
pub(super) use parameters;

fn element<T: Element>() -> Result<Type, String> {
    element_type(T::TYPE, size_of::<T>())
}

fn checked_axes<const D: usize>() -> usize {
    const { assert!(1 <= D && D <= 3, "a grid has one to three axes") };
    D
}

fn value<T: Value>() -> Result<ParameterType, String> {
    let (ty, mut is_size) = (T::device_type()?, Vec::new());
    T::for_each_zero(&mut |_, flag| is_size.push(flag));
    Ok(ParameterType::Value(ty, is_size))
}

parameters! {
    [T: Value] T => T, value::<T>()?, |value, arguments| value.for_each_word(&mut |word, is_size| {
        arguments.words.push(word);
        arguments.largest_value = arguments.largest_value.max(if is_size { word } else { 0 });
    });

    [T: Element] &'static [T] => &'a dyn Source<T>,
    ParameterType::Input { element: element::<T>()?, axes: 1 },
    |source, arguments| arguments.buffer::<T>(&Placement::flat(source.as_view()), 1, false);

    [T: Element, const D: usize] &'static Grid<T, D> => &'a GridView<'a, T, D>,
    ParameterType::Input { element: element::<T>()?, axes: checked_axes::<D>() },
    |grid, arguments| arguments.buffer::<T>(&grid.0, D, false);

    [T: Element, L: Layout] Out<T, L> => &'a mut dyn Output<T>,
    ParameterType::Out { element: element::<T>()?, places: L::PLACES },
    |output, arguments| arguments.output::<T>((*output).placement(), L::PLACES)?;

    [T: Element] &'static mut [T] => &'a mut dyn Output<T>,
    ParameterType::Chunk { element: element::<T>()? },
    |output, arguments| arguments.chunks::<T>((*output).placement())?;

    [T: Number, const D: usize] &'static Atomics<T, D> => &'a mut dyn Output<T>,
    ParameterType::Atomics { element: Type::Scalar(T::KIND), axes: checked_axes::<D>() },
    |output, arguments| arguments.atomics::<T>((*output).placement(), D)?;

    [] &'static Flag => &'a Flag, ParameterType::Flag, |flag, arguments| {
        arguments.objects.push(flag.arg());
        // Its offset and its length.
        arguments.words.extend([0, 1]);
    };

    [] RandomStream => &'a mut Random, ParameterType::Random, |random, arguments| {
        let stream = random.next_stream();
        arguments.words.extend([stream.seed, stream.number]);
    };
}
