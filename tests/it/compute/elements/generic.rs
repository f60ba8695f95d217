use safecl::{
    Buffer, Element, ExprOf, Float2, Program, Queue,
    compute::{Float, Item, Out, Real},
};

use super::support::assert_holds;
use crate::{compute::support::is_supported, support::queue};

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Opaque(u32);

// SAFETY: it is one number.
unsafe impl safecl::bytemuck::Zeroable for Opaque {}
// SAFETY: as above.
unsafe impl safecl::bytemuck::Pod for Opaque {}
impl Element for Opaque {}

safecl::element_struct! {
    #[derive(Debug, PartialEq)]
    pub struct Complex<T> { pub re: T, pub im: T }

    struct Matrix<T: Copy + safecl::Element, const N: usize> { rows: [[Complex<T>; N]; N] }

    #[derive(Debug, PartialEq)]
    struct Entry<K, V> for Entry<u32, f32>, Entry<u64, Float2> { key: K, value: V }

    /// It is an element, though closures cannot compute with it.
    pub struct Handle { hidden: Opaque, entry: Entry<u32, f32>, name: [u8; 4096] }
}

#[test]
fn generic_structs_are_named_after_their_arguments() {
    let matrix = Matrix::<[f32; 3], 2>::TYPE;
    assert_eq!(matrix.to_string(), "Matrix<[f32; 3], 2>");
    assert_eq!(matrix.opencl_name(), "Matrix_floatx3_2");
    assert!(matrix.opencl_definition().contains("    Complex_floatx3 rows[2][2];\n"));
    assert_eq!(Entry::<u64, Float2>::TYPE.opencl_name(), "Entry_ulong_float2");
    assert_eq!(Handle::TYPE.size(), 4108);
}

fn square<T: Float>(queue: &Queue, values: &mut Buffer<Complex<T>>) -> safecl::Result<()> {
    values.map_in_place(queue, |ExprOf::<Complex<T>> { re, im }| ExprOf::<Complex<T>> {
        re: re * re - im * im,
        im: re * im + re * im,
    })
}

#[safecl::kernel]
fn multiply<T: Real>(_item: Item, values: Out<Complex<T>>, by: Complex<T>) {
    let z = values.get();
    values.set(Complex { re: z.re * by.re - z.im * by.im, im: z.re * by.im + z.im * by.re });
}

/// Adds `by`, `OFFSET` and `BIAS`, with no bound but `Element`.
fn add<T: Element>(
    queue: &Queue,
    values: &mut Buffer<Complex<T>>,
    by: Complex<T>,
) -> safecl::Result<()> {
    let source = "
        kernel void add(global COMPLEX* values, COMPLEX by) {
            const PAIR pair = BOTH;
            const REAL re = by.re + OFFSET.re + BIAS, im = by.im + pair[1];
            values[get_global_id(0)].re += re;
            values[get_global_id(0)].im += im;
        }";
    let program = (Program::builder().source("add.cl", source).declare::<Complex<T>>())
        .define("REAL", T::TYPE)
        .define("COMPLEX", Complex::<T>::TYPE)
        .define("PAIR", <[T; 2]>::TYPE)
        .define("OFFSET", by)
        .define("BIAS", by.re)
        .define("BOTH", [by.re, by.im])
        .build(queue.context())?;
    // SAFETY: each work-item changes its own element.
    unsafe { program.kernel("add")?.launch(queue, values.len(), (values, by)) }
}

#[test]
fn a_generic_struct_serves_chains_safe_kernels_and_opencl_c() {
    fn check<T: Float + Real + From<i8> + PartialEq>() {
        let (queue, complex) =
            (queue(), |re: i8, im: i8| Complex::<T> { re: re.into(), im: im.into() });
        let mut values = Buffer::from_slice(&queue, &[complex(1, 2), complex(0, -3)]).unwrap();
        square(&queue, &mut values).unwrap();
        multiply(&queue, 2, &mut values, complex(0, 1)).unwrap();
        add(&queue, &mut values, complex(10, -20)).unwrap();
        assert_holds(&queue, &values, [complex(26, -43), complex(30, -49)]);
    }
    check::<f32>();
    if is_supported::<f64>() {
        check::<f64>();
    }
}
