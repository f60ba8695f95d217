//! OpenCL's vector types, with the size and alignment that they have on a device.

/// Declares the vectors of one scalar type, each as `Name width bytes`.
macro_rules! vectors {
    ($rust:ty, $scalar:ident: $($name:ident $width:literal $bytes:literal),+) => {$(
        #[doc = concat!(
            "An OpenCL vector of ", $width, " `", stringify!($rust), "` in ", $bytes,
            " bytes. It derefs to an array of its components."
        )]
        #[derive(Clone, Copy, Default)]
        #[repr(C, align($bytes))]
        pub struct $name([$rust; $bytes / size_of::<$rust>()]);

        impl $name {
            /// The vector with these components.
            pub const fn new(components: [$rust; $width]) -> Self {
                // Vectors of three have a hidden fourth component.
                let mut stored = [components[0]; $bytes / size_of::<$rust>()];
                stored.split_at_mut($width).0.copy_from_slice(&components);
                Self(stored)
            }

            /// The vector with `value` in every component.
            pub const fn splat(value: $rust) -> Self {
                Self::new([value; $width])
            }
        }

        // SAFETY: the struct is an array of numbers that fills its whole size.
        #[allow(unsafe_code)]
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above, so it has no padding and every bit pattern is valid.
        #[allow(unsafe_code)]
        unsafe impl bytemuck::Pod for $name {}

        impl $crate::element::Declared for $name {}

        impl $crate::Element for $name {
            const TYPE: &'static $crate::element::ElementType = &$crate::element::ElementType::new::<Self>(
                stringify!($name),
                $crate::element::Shape::Vector($crate::element::ScalarType::$scalar, $width),
            );
        }

        impl std::ops::Deref for $name {
            type Target = [$rust; $width];

            fn deref(&self) -> &Self::Target {
                self.0.first_chunk().expect("the storage holds every component")
            }
        }

        impl std::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                self.0.first_chunk_mut().expect("the storage holds every component")
            }
        }

        impl From<[$rust; $width]> for $name {
            fn from(components: [$rust; $width]) -> Self {
                Self::new(components)
            }
        }

        impl From<$name> for [$rust; $width] {
            fn from(vector: $name) -> Self {
                *vector
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                **self == **other
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&**self).finish()
            }
        }
    )+};
}
#[cfg(feature = "half")]
pub(crate) use vectors;

vectors!(i8, Char: Char2 2 2, Char3 3 4, Char4 4 4, Char8 8 8, Char16 16 16);
vectors!(u8, UChar: UChar2 2 2, UChar3 3 4, UChar4 4 4, UChar8 8 8, UChar16 16 16);
vectors!(i16, Short: Short2 2 4, Short3 3 8, Short4 4 8, Short8 8 16, Short16 16 32);
vectors!(u16, UShort: UShort2 2 4, UShort3 3 8, UShort4 4 8, UShort8 8 16, UShort16 16 32);
vectors!(i32, Int: Int2 2 8, Int3 3 16, Int4 4 16, Int8 8 32, Int16 16 64);
vectors!(u32, UInt: UInt2 2 8, UInt3 3 16, UInt4 4 16, UInt8 8 32, UInt16 16 64);
vectors!(i64, Long: Long2 2 16, Long3 3 32, Long4 4 32, Long8 8 64, Long16 16 128);
vectors!(u64, ULong: ULong2 2 16, ULong3 3 32, ULong4 4 32, ULong8 8 64, ULong16 16 128);
vectors!(f32, Float: Float2 2 8, Float3 3 16, Float4 4 16, Float8 8 32, Float16 16 64);
vectors!(f64, Double: Double2 2 16, Double3 3 32, Double4 4 32, Double8 8 64, Double16 16 128);
