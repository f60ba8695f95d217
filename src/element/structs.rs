//! Structs as elements.

/// Declares `#[repr(C)]` structs as [`Element`](crate::Element)s, with no `unsafe`.
///
/// The macro derives `Clone` and `Copy`, and passes other attributes on. A launch compares the
/// struct with the kernel's own definition of it; or let
/// [`ProgramBuilder::declare`](crate::ProgramBuilder::declare) write that definition.
///
/// ```
/// #![forbid(unsafe_code)]
/// use safecl::{Element, Float2};
///
/// safecl::element_struct! {
///     #[derive(Debug, Default, PartialEq)]
///     pub struct Particle {
///         pub position: Float2,
///         pub mass: f32,
///         pub id: u32,
///     }
/// }
///
/// assert_eq!(
///     Particle::TYPE.opencl_definition(),
///     "typedef struct Particle {\n    float2 position;\n    float mass;\n    uint id;\n} Particle;\n"
/// );
/// ```
///
/// Every byte of an element is copied, so padding must be spelt out as a field, such as
/// `_pad: [u32; 3]` here. The kernel's definition need not have that field.
///
/// ```compile_fail,E0080
/// safecl::element_struct! {
///     struct Padded { direction: safecl::Float3, length: f32 }
/// }
/// ```
///
/// Every field must be an element itself:
///
/// ```compile_fail,E0277
/// safecl::element_struct! {
///     struct Flagged { flag: bool }
/// }
/// ```
///
/// # Generic structs
///
/// A struct whose fields are all made of its type parameter has no padding for any element:
///
/// ```
/// use safecl::Element;
///
/// safecl::element_struct! {
///     pub struct Complex<T> { pub re: T, pub im: T }
///     pub struct Matrix<T, const N: usize> { pub rows: [[Complex<T>; N]; N] }
/// }
///
/// assert_eq!(Complex::<f64>::TYPE.opencl_name(), "Complex_double");
/// assert_eq!(Matrix::<f32, 2>::TYPE.size(), 32);
/// ```
///
/// Any other lists the types that are to be elements, and each of those is checked:
///
/// ```
/// safecl::element_struct! {
///     pub struct Entry<K, V> for Entry<u32, f32>, Entry<u64, f64> { pub key: K, pub value: V }
/// }
/// ```
///
/// ```compile_fail,E0080
/// safecl::element_struct! {
///     struct Entry<K, V> for Entry<u32, f32>, Entry<u32, f64> { key: K, value: V }
/// }
/// ```
///
/// ```compile_fail,E0277
/// safecl::element_struct! {
///     struct Tagged<T> { value: T, tag: u32 }
/// }
/// ```
///
/// ```compile_fail,E0588
/// safecl::element_struct! {
///     #[repr(align(16))]
///     struct Aligned<T> { re: T, im: T }
/// }
/// ```
///
/// A parameter may have bounds that are plain paths, such as `T: Default + safecl::Element`.
#[macro_export]
macro_rules! element_struct {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident
        $(<$($word:ident $($constant:ident)? $(: $($bound:ident)::+ $(+ $($more:ident)::+)*)?),+ $(,)?>)?
        $(for $($listed:ty),+)?
        { $($fields:tt)+ }
    )+) => {$(
        $crate::__element_struct! {
            @parameters [$($([$word $($constant)? $(: $($bound)::+ $(+ $($more)::+)*)?])+)?] [] [] [] []
            [$($($listed),+)?] [$(#[$attribute])*] $visibility $name { $($fields)+ }
        }
    )+};
}

/// The steps of [`element_struct!`], for one struct.
#[doc(hidden)]
#[macro_export]
macro_rules! __element_struct {
    // Sorts the generic parameters into four lists: as declared, as arguments, the types alone, and
    // their descriptions.
    (@parameters [[const $constant:ident $($ty:tt)+] $($later:tt)*]
        [$($parameters:tt)*] [$($arguments:tt)*] $types:tt [$($described:tt)*] $($rest:tt)+
    ) => {
        $crate::__element_struct! {
            @parameters [$($later)*] [$($parameters)* const $constant $($ty)+,] [$($arguments)* $constant,]
            $types [$($described)* $crate::element::GenericArgument::Const($constant as _),] $($rest)+
        }
    };
    (@parameters [[$type:ident $($bounds:tt)*] $($later:tt)*]
        [$($parameters:tt)*] [$($arguments:tt)*] [$($types:tt)*] [$($described:tt)*] $($rest:tt)+
    ) => {
        $crate::__element_struct! {
            @parameters [$($later)*] [$($parameters)* $type $($bounds)*,] [$($arguments)* $type,]
            [$($types)* $type]
            [$($described)* $crate::element::GenericArgument::Type(<$type as $crate::Element>::TYPE),]
            $($rest)+
        }
    };
    (@parameters [] [$($parameters:tt)*] [$($arguments:tt)*] [$($type:ident)*] $described:tt $listed:tt
        [$($attributes:tt)*] $visibility:vis $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $ty:ty),+ $(,)?
        }
    ) => {
        $($attributes)*
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #[repr(C)]
        $visibility struct $name<$($parameters)*> {
            $($(#[$field_attribute])* $field_visibility $field: $ty),+
        }

        const _: () = {
            // An attribute could have changed the struct, so this proves its fields and their types.
            fn _has_these_fields<$($parameters)*>(value: $name<$($arguments)*>) where $($type: $crate::Element,)* {
                let $name { $($field: _),+ } = value;
                $(let _: [$ty; 1] = [value.$field; 1].map(::core::convert::identity);)+
            }

            $crate::__element_struct! {
                @prove [$($arguments)*] $listed [$($type)*] [$($parameters)*] $name [$($ty),+]
                [$described [$visibility] $($field_visibility $field: $ty),+]
            }
        };
    };

    // Proves that there is no padding: in a plain struct, in the listed types, or for any argument.
    (@prove [] [] [] [] $name:ident $fields:tt $rest:tt) => {
        $crate::__element_struct!(@sizes [] [] $name $fields [$name]);
        $crate::__element_struct!(@implement [] [] [] $name $rest);
    };
    (@prove [$($arguments:tt)*] [$($listed:ty),+] [$($type:ident)*] $parameters:tt $name:ident $fields:tt $rest:tt) => {
        $crate::__element_struct!(@sizes $parameters [$($arguments)*] $name $fields [$($listed),+]);
        $(
            // SAFETY: `@sizes` asserts it.
            unsafe impl $crate::element::Unpadded for $listed {}
        )+
        $crate::__element_struct! {
            @implement $parameters [$($arguments)*]
            [$($type: $crate::Element,)* $name<$($arguments)*>: $crate::element::Unpadded,] $name $rest
        }
    };
    (@prove [$($arguments:tt)*] [] [$type:ident] [$($parameters:tt)*] $name:ident [$($ty:ty),+] $rest:tt) => {
        fn _has_no_gaps<$($parameters)*>() where $type: $crate::Element {
            $($crate::element::made_of::<$ty, $type, _>();)+
        }

        // This does not compile if the struct has `repr(align)`, which could add padding at its end.
        #[repr(C, packed)]
        struct _HasNaturalAlignment<$($parameters)*>($name<$($arguments)*>);

        // SAFETY: so is each field, and nothing lies between or after them.
        unsafe impl<$($parameters)* __Unit, __Path> $crate::element::MadeOf<__Unit, $crate::element::Inside<__Path>>
            for $name<$($arguments)*> where $type: $crate::Element + $crate::element::MadeOf<__Unit, __Path> {}

        $crate::__element_struct!(@implement [$($parameters)*] [$($arguments)*] [$type: $crate::Element,] $name $rest);
    };
    (@prove $arguments:tt [] $types:tt $parameters:tt $name:ident $fields:tt $rest:tt) => {
        ::core::compile_error!(::core::concat!(
            "`", ::core::stringify!($name), "` could have padding for some arguments; list the types that ",
            "are needed, as in `struct Entry<K, V> for Entry<u32, f32>, Entry<u64, f64> { .. }`"
        ));
    };
    (@sizes [$($parameters:tt)*] [$($arguments:tt)*] $name:ident [$($ty:ty),+] [$($listed:ty),+]) => {
        const fn _fills<$($parameters)*>(_: ::core::marker::PhantomData<$name<$($arguments)*>>) -> ::core::primitive::bool {
            ::core::mem::size_of::<$name<$($arguments)*>>() == 0 $(+ ::core::mem::size_of::<$ty>())+
        }

        $(::core::assert!(
            _fills(::core::marker::PhantomData::<$listed>),
            "{}",
            ::core::concat!(
                "`", ::core::stringify!($listed), "` has padding between or after its fields; ",
                "fill each gap with a field such as `_pad: [u8; N]`"
            )
        );)+
    };

    (@implement [$($parameters:tt)*] [$($arguments:tt)*] [$($bounds:tt)*] $name:ident
        [[$($described:tt)*] $visibility:tt $($field_visibility:vis $field:ident: $ty:ty),+]
    ) => {
        // SAFETY: every field is an `Element`, as `TYPE` below demands, and so may be all zeros.
        unsafe impl<$($parameters)*> $crate::bytemuck::Zeroable for $name<$($arguments)*> where $($bounds)* {}
        // SAFETY: every field is `Pod` likewise, and `@prove` rules out padding.
        unsafe impl<$($parameters)*> $crate::bytemuck::Pod for $name<$($arguments)*> where $($bounds)* {}

        impl<$($parameters)*> $crate::element::Declared for $name<$($arguments)*> where $($bounds)* {}

        impl<$($parameters)*> $crate::Element for $name<$($arguments)*> where $($bounds)* {
            const TYPE: &'static $crate::element::ElementType = &$crate::element::ElementType::new::<Self>(
                ::core::stringify!($name),
                $crate::element::Shape::Struct(&[$($crate::element::Field::new::<$ty>(
                    ::core::stringify!($field),
                    ::core::mem::offset_of!(Self, $field),
                )),+]),
            )
            .with_arguments(&[$($described)*]);
        }

        $crate::__traced_struct! {
            $visibility $name [$($parameters)*] [$($arguments)*] [$($bounds)*] $($field_visibility $field: $ty),+
        }
    };
}

/// Without closures, a struct needs no traced form.
#[cfg(not(feature = "algorithms"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __traced_struct {
    ($($anything:tt)*) => {};
}
