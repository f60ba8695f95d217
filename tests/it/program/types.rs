use safecl::{
    Buffer, Capabilities, Element, Float3, Float4, Local, Program, Queue, element::Shape,
    kernel::KernelArgs,
};

use super::source;
use crate::support::{assert_refused, device, lacks, queue};

/// Kernels that do nothing, so any launch of them is sound.
pub struct Empty {
    pub queue: Queue,
    pub program: Program,
}

impl Empty {
    /// Each of `kernels` is like `name(int parameter)`.
    pub fn new(declarations: &str, kernels: &[impl AsRef<str>]) -> Self {
        let kernels: String = kernels
            .iter()
            .map(|kernel| format!("kernel void {} {{}}\n", kernel.as_ref()))
            .collect();
        let queue = queue();
        let program = source(&format!("{declarations}\n{kernels}")).build(queue.context()).unwrap();
        Self { queue, program }
    }

    /// An empty range is checked like any other, and spares the driver the kernel's compilation.
    pub fn pass(&self, kernel: &str, arguments: impl KernelArgs) -> safecl::Result<()> {
        // SAFETY: the kernel does nothing.
        unsafe { self.program.kernel(kernel)?.launch(&self.queue, 0, arguments) }
    }

    pub fn buffer<T: Element>(&self, kernel: &str) -> safecl::Result<()> {
        self.pass(kernel, (&Buffer::<T>::zeroed(&self.queue, 1)?,))
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Opaque<const BYTES: usize>([u8; BYTES]);

// SAFETY: it is nothing but bytes.
unsafe impl<const BYTES: usize> safecl::bytemuck::Zeroable for Opaque<BYTES> {}
// SAFETY: as above.
unsafe impl<const BYTES: usize> safecl::bytemuck::Pod for Opaque<BYTES> {}
impl<const BYTES: usize> Element for Opaque<BYTES> {}

fn opencl_name<T: Element>() -> String {
    match T::TYPE.shape() {
        Shape::Scalar(scalar) => scalar.opencl_name().to_owned(),
        Shape::Vector(scalar, lanes) => format!("{}{lanes}", scalar.opencl_name()),
        _ => unreachable!(),
    }
}

/// Copies a value through a kernel that names its type directly and through a typedef.
fn round_trip<T: Element + PartialEq + std::fmt::Debug>(queue: &Queue, program: &Program) {
    let bytes: Vec<u8> = (1..=size_of::<T>()).map(|byte| byte as u8 % 100).collect();
    let value: T = safecl::bytemuck::pod_read_unaligned(&bytes);
    let mut out = Buffer::<T>::zeroed(queue, 2).unwrap();
    let kernel = program.kernel(&format!("copy_{}", opencl_name::<T>())).unwrap();
    // SAFETY: the kernel writes two elements, and the other launches are refused.
    unsafe {
        kernel.launch(queue, 1, (&mut out, value, value, Local::<T>::new(1))).unwrap();
        let wrong = (&mut out, value, [value; 2], Local::<T>::new(1));
        assert_refused(kernel.launch(queue, 1, wrong), &[&format!("expected `{}`", T::TYPE)]);
    }
    assert_eq!(out.to_vec(queue).unwrap(), [value; 2]);
}

macro_rules! round_trips {
    ($($ty:ident)+) => {{
        #[allow(unused_imports)]
        use safecl::*;
        let text = [$(opencl_name::<$ty>()),+].map(|ty| format!(
            "typedef {ty} my_{ty};
             kernel void copy_{ty}(global {ty}* out, {ty} a, my_{ty} b, local my_{ty}* unused) {{
                 out[0] = a; out[1] = b;
             }}"
        ));
        let queue = queue();
        let program = Program::build(queue.context(), &text.join("\n")).unwrap();
        $(round_trip::<$ty>(&queue, &program);)+
    }};
}

#[test]
fn every_scalar_and_vector_fits_its_own_type() {
    round_trips!(
        i8 Char2 Char3 Char4 Char8 Char16 u8 UChar2 UChar3 UChar4 UChar8 UChar16
        i16 Short2 Short3 Short4 Short8 Short16 u16 UShort2 UShort3 UShort4 UShort8 UShort16
        i32 Int2 Int3 Int4 Int8 Int16 u32 UInt2 UInt3 UInt4 UInt8 UInt16
        i64 Long2 Long3 Long4 Long8 Long16 u64 ULong2 ULong3 ULong4 ULong8 ULong16
        f32 Float2 Float3 Float4 Float8 Float16
    );
}

#[test]
fn every_double_type_fits_its_own_type() {
    if !lacks(Capabilities::FP64) {
        round_trips!(f64 Double2 Double3 Double4 Double8 Double16);
    }
}

#[test]
fn wrong_numbers_name_the_kernel_the_parameter_and_both_types() {
    let empty = Empty::new("", &["blur(float sigma)", "fill(global float* x)", "three(float3 v)"]);
    let message = "kernel `blur`, argument 0 (`float sigma`): expected `f32`, found `f64`";
    assert_eq!(empty.pass("blur", (2.5,)).unwrap_err().to_string(), message);
    assert_refused(empty.pass("blur", (1,)), &["expected `f32`, found `i32`"]);
    assert_refused(empty.buffer::<i32>("fill"), &["expected `Buffer<f32>`, found `Buffer<i32>`"]);
    assert_refused(empty.pass("fill", (0u64,)), &["expected `Buffer<f32>`, found `u64`"]);
    assert_refused(empty.pass("three", ([0f32; 3],)), &["expected `Float3`, found `[f32; 3]`"]);
    assert_refused(empty.pass("three", (Float4::splat(0.0),)), &["found `Float4`"]);
}

#[test]
fn typedefs_are_resolved() {
    let empty = Empty::new(
        "typedef float real; typedef const real scalar; typedef global real* reals;
         typedef real row[4]; typedef signed char tiny; typedef float3 point;",
        &[
            "pointer(global real* x)",
            "value(scalar x)",
            "hidden(reals x)",
            "rows(global row* x)",
            "bytes(global tiny* x)",
            "three(point x)",
        ],
    );
    for kernel in ["pointer", "hidden", "rows"] {
        empty.buffer::<f32>(kernel).unwrap();
        assert_refused(empty.buffer::<u8>(kernel), &["expected `Buffer<f32>`, found `Buffer<u8>`"]);
        assert_refused(empty.buffer::<i32>(kernel), &["found `Buffer<i32>`"]);
    }
    empty.buffer::<[f32; 4]>("rows").unwrap();
    empty.pass("value", (1f32,)).unwrap();
    assert_refused(empty.pass("value", (1,)), &["expected `f32`, found `i32`"]);
    empty.buffer::<i8>("bytes").unwrap();
    assert_refused(empty.buffer::<u8>("bytes"), &["expected `Buffer<i8>`"]);
    empty.pass("three", (Float3::splat(0.0),)).unwrap();
    assert_refused(empty.pass("three", ([0f32; 3],)), &["expected `Float3`"]);
}

#[test]
fn later_macros_do_not_change_what_a_name_meant() {
    let queue = queue();
    let text = "typedef float real; kernel void k(real x) {}\n#define real int\n#define float int";
    let strict = source(text).option(safecl::BuildOption::WarningsAsErrors);
    let empty = Empty { program: strict.build(queue.context()).unwrap(), queue };
    empty.pass("k", (1f32,)).unwrap();
    assert_refused(empty.pass("k", (1,)), &["expected `f32`"]);
}

#[test]
fn arrays_fit_where_the_bytes_mean_the_same() {
    let kernels = ["scalars(global float* x)", "vectors(global float4* x)", "vector(float4 x)"];
    let empty = Empty::new("", &[&kernels[..], &["rows(global float (*x)[4])"]].concat());
    empty.buffer::<[f32; 3]>("scalars").unwrap();
    empty.buffer::<[[f32; 4]; 2]>("vectors").unwrap();
    empty.buffer::<[f32; 4]>("rows").unwrap();
    empty.pass("vector", ([0f32; 4],)).unwrap();
    assert_refused(empty.buffer::<[i32; 3]>("scalars"), &["found `Buffer<[i32; 3]>`"]);
    assert_refused(empty.buffer::<[f32; 3]>("vectors"), &["expected `Buffer<Float4>`"]);
    assert_refused(empty.pass("vector", ([0i32; 4],)), &["expected `Float4`"]);
}

#[test]
fn a_buffer_can_be_reinterpreted_on_purpose() {
    let empty = Empty::new("", &["k(global float4* x)"]);
    let buffer = Buffer::<f32>::zeroed(&empty.queue, 8).unwrap();
    assert_refused(empty.pass("k", (&buffer,)), &["expected `Buffer<Float4>`", "`reinterpret`"]);
    empty.pass("k", (buffer.reinterpret::<Float4>().unwrap(),)).unwrap();
}

#[test]
fn void_and_incomplete_types_take_any_buffer_but_no_value() {
    let kernels = ["plain(global void* x)", "named(global Any* x)", "unknown(global struct U* x)"];
    let declarations = "typedef void Any; struct U; typedef int known;";
    let empty = Empty::new(declarations, &[&kernels[..], &["other(known x)"]].concat());
    for kernel in ["plain", "named", "unknown"] {
        empty.buffer::<u8>(kernel).unwrap();
        empty.buffer::<Float3>(kernel).unwrap();
        assert_refused(empty.pass(kernel, (0u64,)), &["found `u64`"]);
    }
    assert_refused(empty.pass("other", (0f32,)), &["expected `i32`"]);
}

#[test]
fn types_that_rust_lacks() {
    let empty = Empty::new(
        "enum Mode { A, B }; typedef enum { DOWN = -1 } Way;",
        &[
            "halves(global half* x)",
            "sizes(global size_t* x)",
            "flags(global bool* x)",
            "mode(enum Mode x)",
            "way(Way x)",
        ],
    );
    empty.buffer::<u16>("halves").unwrap();
    assert_refused(empty.buffer::<f32>("halves"), &["expected `Buffer<f16>`"]);
    assert_eq!(empty.buffer::<u64>("sizes").is_ok(), device().address_bits() == 64);
    assert_eq!(empty.buffer::<u32>("sizes").is_ok(), device().address_bits() == 32);
    empty.buffer::<u8>("flags").unwrap();
    assert_refused(empty.buffer::<u32>("flags"), &["expected `Buffer<u8>`"]);
    for kernel in ["mode", "way"] {
        empty.pass(kernel, (1i32,)).unwrap();
        empty.pass(kernel, (1u32,)).unwrap();
        assert_refused(empty.pass(kernel, (1f32,)), &["expected `i32`"]);
        assert_refused(empty.pass(kernel, (1u8,)), &["expected `i32`"]);
    }
}

#[test]
fn an_opaque_element_is_checked_by_size() {
    let empty = Empty::new("typedef struct { int a, b; } P;", &["p(P x)", "f(global float* x)"]);
    empty.pass("p", (Opaque([0; 8]),)).unwrap();
    assert_refused(empty.pass("p", (Opaque([0; 4]),)), &["4 bytes in Rust and 8 on the device"]);
    empty.buffer::<Opaque<4>>("f").unwrap();
    assert_refused(empty.buffer::<Opaque<3>>("f"), &["an opaque type of 3 bytes"]);
}

#[test]
fn no_number_or_buffer_passes_for_a_sampler_or_an_image() {
    if lacks(Capabilities::IMAGES) {
        return;
    }
    let empty = Empty::new(
        "typedef sampler_t Smooth; typedef image2d_t Picture;",
        &["s(sampler_t x)", "named_s(Smooth x)", "i(image2d_t x)", "named_i(Picture x)"],
    );
    let (sampler, image) = ("expected `sampler_t`", "expected `image2d_t`");
    for (kernel, expected) in
        [("s", sampler), ("named_s", sampler), ("i", image), ("named_i", image)]
    {
        assert_refused(empty.pass(kernel, (0u64,)), &[expected]);
        assert_refused(empty.pass(kernel, (0u32,)), &[expected]);
        assert_refused(empty.pass(kernel, (Opaque([0; 8]),)), &[expected]);
        assert_refused(empty.buffer::<f32>(kernel), &[expected]);
    }
}

#[test]
fn images_and_samplers_are_checked_through_typedefs() {
    use safecl::{Addressing, Coordinates, Filter, Image1d, Image2d, Sampler, pixel::Rgba};

    if lacks(Capabilities::IMAGES) {
        return;
    }
    let empty = Empty::new(
        "typedef sampler_t Smooth; typedef image2d_t Input; typedef write_only image2d_t Output;
         typedef ulong Number;",
        &["sample(Smooth x)", "input(Input x)", "output(Output x)", "number(Number x)"],
    );
    let (queue, edge) = (&empty.queue, Addressing::ClampToEdge);
    let sampler =
        Sampler::new(queue.context(), Coordinates::Pixels, edge, Filter::Nearest).unwrap();
    let mut plane = Image2d::<Rgba<f32>>::zeroed(queue, [2, 2]).unwrap();
    let line = Image1d::<Rgba<f32>>::zeroed(queue, 2).unwrap();

    empty.pass("sample", (&sampler,)).unwrap();
    empty.pass("input", (&plane,)).unwrap();
    empty.pass("output", (&mut plane,)).unwrap();
    assert_refused(empty.pass("output", (&plane,)), &["pass `&mut`"]);
    assert_refused(empty.pass("input", (&line,)), &["expected `image2d_t`"]);
    assert_refused(empty.pass("input", (&sampler,)), &["expected `image2d_t`"]);
    assert_refused(empty.pass("sample", (&plane,)), &["expected `sampler_t`"]);
    assert_refused(empty.pass("number", (&sampler,)), &["expected `u64`"]);
}
