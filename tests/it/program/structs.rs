use safecl::{Buffer, Element, Error, Float3, Float4, Program, Version, element_struct};

use super::{
    source,
    types::{Empty, Opaque},
    write,
};
use crate::support::{assert_refused, queue, skip};

element_struct! {
    #[derive(Debug, PartialEq)]
    struct Point { x: f32, y: f32 }
    struct Builtins { length: f32, step: i32 }
    struct Snake { particle_id: u32, rest_mass: f32 }
    struct Swapped { y: f32, x: f32 }
    struct Whole { x: f32, y: i32 }
    struct Renamed { re: f32, im: f32 }
    struct Tight { a: [f32; 3], b: [f32; 3], c: f32 }
    struct Padded { a: Float3, b: Float3, c: f32, _pad: [u32; 3] }
    struct Loose { v: [f32; 4] }
    #[repr(align(16))]
    struct Aligned { v: [f32; 4] }
    struct Path { count: u32, points: [Point; 2] }
    struct SwappedPath { count: u32, points: [Swapped; 2] }
    struct WholePath { count: u32, points: [Whole; 2] }
    #[repr(packed)]
    struct Packed { r#type: u8, value: u32 }
    struct Item { weight: f32, count: u32 }
    struct SwappedItem { count: u32, weight: f32 }
    struct Tail { a: i32, b: i8, _pad: [u8; 3] }
    struct Nested { inner: Tail, c: i8, _pad: [u8; 3] }
    struct Crossed { y: f32, other: f32 }
    struct Wide { value: f64 }
    struct Node { next: u64, weight: f32, count: u32 }
    struct SwappedNode { next: u64, count: u32, weight: f32 }
    struct Tagged { count: u32, value: f32 }
    struct Mixed { aligned: Aligned, color: Float4, path: Path, packed: Packed, rest: Opaque<7> }
}

const POINT: &str = "typedef struct { float x, y; } Point;";

#[test]
fn a_matching_struct_is_accepted_under_any_name() {
    let empty = Empty::new(
        &format!("{POINT} struct b3Constraint {{ float x; float y; }};"),
        &["p(global Point* p)", "b3(constant struct b3Constraint* p)", "v(Point p)"],
    );
    for kernel in ["p", "b3"] {
        empty.buffer::<Point>(kernel).unwrap();
        empty.buffer::<Renamed>(kernel).unwrap();
        empty.buffer::<[f32; 2]>(kernel).unwrap();
        empty.buffer::<[Point; 3]>(kernel).unwrap();
        assert_refused(empty.buffer::<i32>(kernel), &["4 bytes in Rust and 8 on the device"]);
        assert_refused(empty.buffer::<u64>(kernel), &["found `Buffer<u64>`"]);
    }
    empty.pass("v", (Point { x: 0.0, y: 0.0 },)).unwrap();
    assert_refused(empty.pass("v", (0f32,)), &["4 bytes in Rust and 8 on the device"]);
}

#[test]
fn a_field_may_have_the_name_of_a_built_in_function() {
    let empty = Empty::new("typedef struct { float length, step; } S;", &["k(global S* x)"]);
    assert_refused(empty.buffer::<Builtins>("k"), &["field `step`"]);
}

#[test]
fn a_struct_of_two_floats_fits_float2() {
    let empty = Empty::new("", &["k(global float2* x)"]);
    empty.buffer::<Renamed>("k").unwrap();
    assert_refused(empty.buffer::<Whole>("k"), &["expected `Buffer<Float2>`"]);
}

#[test]
fn a_mismatch_shows_both_layouts() {
    let empty = Empty::new("typedef struct { float3 a, b; float c; } Ray;", &["k(global Ray* r)"]);
    empty.buffer::<Padded>("k").unwrap();
    let expected = "\
kernel `k`, argument 0 (`global Ray* r`): expected a buffer of the kernel's `Ray`, \
found `Buffer<Tight>`: in field `a`, it has 12 bytes in Rust and 16 on the device
  in Rust, 28 bytes aligned to 4:
       0  a: [f32; 3]
      12  b: [f32; 3]
      24  c: f32
  on the device, 48 bytes aligned to 16:
       0  float3 a
      16  float3 b
      32  float c";
    assert_eq!(empty.buffer::<Tight>("k").unwrap_err().to_string(), expected);
}

#[test]
fn offsets_types_and_alignment_are_compared_at_any_depth() {
    let empty = Empty::new(
        &format!(
            "{POINT} typedef struct {{ uint count; Point points[2]; }} Path;
             typedef struct {{ float4 v; }} Color; typedef union {{ int i; float f; }} Either;"
        ),
        &[
            "point(global Point* x)",
            "path(global Path* x)",
            "color(global Color* x)",
            "either(Either x)",
        ],
    );
    assert_refused(empty.buffer::<Swapped>("point"), &["`y` is at byte 0 in Rust and 4 on"]);
    assert_refused(empty.buffer::<Whole>("point"), &["field `y`, it is `i32` in Rust and `float`"]);
    empty.buffer::<Path>("path").unwrap();
    assert_refused(empty.buffer::<WholePath>("path"), &["in field `points`, in field `y`"]);
    empty.buffer::<Aligned>("color").unwrap();
    assert_refused(empty.buffer::<Loose>("color"), &["aligned to 4 bytes in Rust and 16"]);
    empty.pass("either", (1,)).unwrap();
    empty.pass("either", (1f32,)).unwrap();
}

#[test]
fn structs_made_by_macros_and_conditions_are_checked_too() {
    let unused: String = (0..30).map(|index| format!("int unused{index};")).collect();
    let empty = Empty::new(
        &format!(
            "#define PAIR(T, name) typedef struct {{ T x; T y; }} name;
             PAIR(float, Made)
             typedef struct {{
             #ifdef NEVER
                 {unused}
             #endif
                 float x, y;
             }} Chosen;"
        ),
        &["made(global Made* x)", "chosen(global Chosen* x)"],
    );
    for kernel in ["made", "chosen"] {
        empty.buffer::<Point>(kernel).unwrap();
        empty.buffer::<Renamed>(kernel).unwrap();
        assert_refused(empty.buffer::<Whole>(kernel), &["field `y`"]);
        assert_refused(empty.buffer::<Swapped>(kernel), &["field `y`"]);
    }
}

#[test]
fn a_declared_struct_has_rusts_layout_on_the_device() {
    let text = "kernel void k(global Mixed* m, Point p) {
        m[1].path.points[1] = p;
        m[1].packed.type = 7;
        m[1].packed.value = sizeof(Mixed);
    }";
    let queue = queue();
    let builder = source(text).declare::<Point>().declare::<Mixed>();
    let kernel = builder.build(queue.context()).unwrap().kernel("k").unwrap();
    let mut mixed = Buffer::<Mixed>::zeroed(&queue, 2).unwrap();
    let point = Point { x: 1.0, y: 2.0 };
    // SAFETY: the kernel writes to the second of two elements.
    unsafe { kernel.launch(&queue, 1, (&mut mixed, point)) }.unwrap();

    let Mixed { path, packed, .. } = mixed.to_vec(&queue).unwrap()[1];
    assert_eq!((path.points[1], packed.r#type, packed.value), (point, 7, 64));
    assert_eq!(f32::TYPE.opencl_definition(), "");
}

#[test]
fn fields_are_compared_across_naming_styles_and_without_a_namesake() {
    let empty = Empty::new(
        "typedef struct { float restMass; uint particleId; } Camel; typedef struct { int u, v; } Ints;",
        &["camel(global Camel* x)", "ints(global Ints* x)"],
    );
    assert_refused(empty.buffer::<Snake>("camel"), &["`particle_id` is at byte 0 in Rust and 4"]);
    assert_refused(empty.buffer::<Whole>("ints"), &["`x: f32` lies where the device has `int`"]);
}

const PAIR: &str = "#define PAIR(T, N) typedef struct { T re, im; } N;\n";

#[test]
fn a_macro_hides_no_scalar() {
    let empty = Empty::new(
        &format!("{PAIR} PAIR(float, pair) PAIR(int, whole) PAIR(pair, quad) PAIR(uchar2, small)"),
        &["pair_(pair x)", "whole_(whole x)", "quad_(global quad* x)", "small_(global small* x)"],
    );
    assert_refused(empty.pass("pair_", (2.0f64,)), &["found `f64`", "0  2 x float"]);
    assert_refused(empty.pass("pair_", (Wide { value: 2.0 },)), &["the device has `float`"]);
    assert_refused(empty.pass("pair_", ([1i32; 2],)), &["found `[i32; 2]`"]);
    empty.pass("pair_", ([1f32; 2],)).unwrap();
    empty.pass("whole_", ([1i32; 2],)).unwrap();
    assert_refused(empty.pass("whole_", ([1u32; 2],)), &["0  2 x int"]);
    assert_refused(empty.pass("whole_", (1i64,)), &["found `i64`"]);
    empty.buffer::<[f32; 4]>("quad_").unwrap();
    assert_refused(empty.buffer::<[f64; 2]>("quad_"), &["4 x float"]);
    assert_refused(empty.buffer::<u32>("small_"), &["4 x uchar"]);
}

#[test]
fn a_pasted_name_is_checked() {
    let declarations = "#define CAT(a, b) a##b\ntypedef struct { float CAT(i, m), CAT(r, e); } P;";
    let empty = Empty::new(declarations, &["k(P p)"]);
    assert_refused(empty.pass("k", (Renamed { re: 0.0, im: 0.0 },)), &["`re` is at byte 0"]);
}

#[test]
fn a_header_that_a_macro_names_is_checked() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "item.h", "typedef struct { float weight; uint count; } Item;");
    let text =
        "#define STRINGIFY(x) #x\n#include STRINGIFY(item.h)\nkernel void k(global Item* p) {}";
    let queue = queue();
    let program = Program::from_file(queue.context(), write(folder.path(), "k.cl", text)).unwrap();
    let empty = Empty { queue, program };
    assert_refused(empty.buffer::<SwappedItem>("k"), &["`count` is at byte 0 in Rust and 4"]);
    empty.buffer::<Item>("k").unwrap();
}

#[test]
fn large_structs_arrays_of_structs_and_unions_inside_are_checked() {
    let empty = Empty::new(
        &format!(
            "{POINT} typedef Point Line[2]; typedef struct {{ float3 a[127]; float b[3]; int c; }} Large;
             typedef struct {{ float4 a[1 << 16]; }} Huge;
             typedef struct {{ uint count; union {{ int i; float f; }} value; }} Tagged;"
        ),
        &["line(global Line* p)", "large(global Large* p, global Huge* h)", "tagged(Tagged t)"],
    );
    empty.buffer::<[Point; 2]>("line").unwrap();
    assert_refused(empty.buffer::<Swapped>("line"), &["found `Buffer<Swapped>`"]);
    empty.pass("tagged", (Tagged { count: 0, value: 0.0 },)).unwrap();
    let huge = None::<&Buffer<[u8; 1 << 20]>>;
    assert_refused(empty.pass("large", (None::<&Buffer<[f32; 512]>>, huge)), &["2044  int"]);
    empty.pass("large", (None::<&Buffer<[u8; 2048]>>, huge)).unwrap();
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_struct_with_a_pointer_is_checked_by_name() {
    if crate::support::lacks(safecl::Capabilities::SVM) {
        return;
    }
    let node = "typedef struct N { global struct N* next; float weight; uint count; } Node;";
    let empty = Empty::new(node, &["k(global Node* n)"]);
    empty.buffer::<Node>("k").unwrap();
    assert_refused(empty.buffer::<SwappedNode>("k"), &["`count` is at byte 8 in Rust and 12"]);
}

#[test]
fn a_saved_binary_knows_the_scalars_and_the_names_of_members() {
    let empty = Empty::new(
        &format!(
            "{PAIR} {POINT} PAIR(float, pair) struct Path {{ uint count; Point points[2]; }};"
        ),
        &["point(global Point* p)", "pair_(pair p)", "path(global struct Path* p)"],
    );
    let bytes = empty.program.to_binary().unwrap();
    // SAFETY: the bytes are from `to_binary`.
    let program = unsafe { Program::from_binary(empty.queue.context(), &bytes) }.unwrap();
    let empty = Empty { program, ..empty };
    assert_refused(empty.buffer::<Swapped>("point"), &["`y` is at byte 0"]);
    assert_refused(empty.buffer::<SwappedPath>("path"), &["field `points`, field `y` is at"]);
    empty.buffer::<Path>("path").unwrap();
    assert_refused(empty.pass("pair_", (2.0f64,)), &["2 x float"]);
    empty.pass("pair_", (Renamed { re: 0.0, im: 0.0 },)).unwrap();
}

#[test]
fn a_struct_that_ends_in_padding_is_passed_by_value() {
    let text =
        "typedef struct { int a; char b; } Tail; typedef struct { Tail inner; char c; } Nested;
        kernel void tail(global int* out, Tail t, char last) { *out = t.a + t.b + last; }
        kernel void nested(global int* out, Nested n) { *out = n.inner.b + n.c; }";
    let queue = queue();
    let program = Program::build(queue.context(), text).unwrap();
    let mut out = Buffer::<i32>::zeroed(&queue, 1).unwrap();
    let inner = Tail { a: 100, b: 20, _pad: [0; 3] };
    // SAFETY: the kernel writes one element.
    unsafe { program.kernel("tail").unwrap().launch(&queue, 1, (&mut out, inner, 3i8)) }.unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [123]);

    let nested = Nested { inner, c: 4, _pad: [0; 3] };
    // SAFETY: as above.
    match unsafe { program.kernel("nested").unwrap().launch(&queue, 1, (&mut out, nested)) } {
        // Version 22.3 takes 6 bytes, and reads `c` at byte 8.
        Err(Error::Unsupported(_)) => assert_eq!(queue.device().platform().name(), "rusticl"),
        launched => assert_eq!(launched.and_then(|()| out.to_vec(&queue)).unwrap(), [24]),
    }
}

#[test]
fn structs_are_checked_in_every_version_of_the_language() {
    let text = format!("{POINT} kernel void k(global Point* p) {{}}");
    for version in [Version::V1_1, Version::V2_0, Version::V3_0] {
        let queue = queue();
        let Ok(program) = source(&text).language(version).build(queue.context()) else {
            skip(&format!("the compiler lacks OpenCL C {version}"));
            continue;
        };
        let empty = Empty { queue, program };
        assert_refused(empty.buffer::<Crossed>("k"), &["`y` is at byte 0", "0  float\n"]);
    }
}
