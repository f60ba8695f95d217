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
#[macro_export]
macro_rules! element_struct {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $ty:ty),+ $(,)?
        }
    )+) => {$(
        $(#[$attribute])*
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $ty),+
        }

        const _: () = {
            // An attribute could have changed the struct, so this proves its fields and their types.
            let _ = |value: $name| {
                let $name { $($field: _),+ } = value;
                $(let _: [$ty; 1] = [value.$field; 1].map(::core::convert::identity);)+
            };
            ::core::assert!(
                ::core::mem::size_of::<$name>() == 0 $(+ ::core::mem::size_of::<$ty>())+,
                ::core::concat!(
                    "`", ::core::stringify!($name), "` has padding between or after its fields; ",
                    "fill each gap with a field such as `_pad: [u8; N]`"
                )
            );
        };

        // SAFETY: every field is an `Element`, as `TYPE` below demands, and so may be all zeros.
        unsafe impl $crate::bytemuck::Zeroable for $name {}
        // SAFETY: every field is `Pod` likewise, and the assertion above rules out padding.
        unsafe impl $crate::bytemuck::Pod for $name {}

        impl $crate::element::Declared for $name {}

        impl $crate::Element for $name {
            const TYPE: &'static $crate::element::ElementType = &$crate::element::ElementType::new::<Self>(
                ::core::stringify!($name),
                $crate::element::Shape::Struct(&[$($crate::element::Field::new::<$ty>(
                    ::core::stringify!($field),
                    ::core::mem::offset_of!($name, $field),
                )),+]),
            );
        }
    )+};
}
